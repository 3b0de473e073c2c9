package io.squire.regression.bench;

import com.google.common.math.Quantiles;
import io.squire.be.storage.LocalStorage;
import io.squire.regression.lancedb.LanceDbDriver;
import io.squire.regression.lancedb.LanceDbTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Times upkeep beside LanceDB's {@code optimize()}, on two copies of a table that get the same writes from LanceDB. */
final class UpkeepTimes {
    private static final int ROUNDS = 3;
    private static final int WRITTEN_ROWS = 1000;
    private static final int VERSIONS = 300;

    private final WordNet table;
    private final Results results;
    private final Server squire;
    private final List<Path> datasets;
    private final List<LanceDbTable> copies;
    private final Random random = new Random(1);
    private long nextId;

    private UpkeepTimes(WordNet table, Results results, Server squire, LanceDbDriver driver, Path scratch)
            throws IOException {
        this.table = table;
        this.results = results;
        this.squire = squire;
        this.datasets = List.of(squire.warehouse.resolve("t.lance"), scratch.resolve("t.lance"));
        this.copies = List.of(
                driver.open(datasets.get(0)).openHandle(),
                table.indexedByLanceDb(driver, scratch).openHandle());
        this.nextId = table.rows();
    }

    static void run(WordNet table, Results results, Path scratch) throws Exception {
        try (Server squire = new Server(scratch, Optional.empty(), "");
                LanceDbDriver driver = new LanceDbDriver()) {
            table.indexIn(squire);
            new UpkeepTimes(table, results, squire, driver, scratch).measure();
        }
    }

    private void measure() throws Exception {
        List<String> optimize = List.of("OPTIMIZE t");
        rounds("Upkeep after 1,000 upserted rows", optimize, () -> {
            List<Map<String, ?>> rows = rows(random.nextLong(table.rows() - WRITTEN_ROWS), WRITTEN_ROWS);
            write(copy -> copy.upsert(rows));
        });
        rounds("Upkeep after 1,000 appended rows", optimize, () -> append(WRITTEN_ROWS));
        rounds(
                "Indexing one appended row",
                Stream.of("vector", "text", "id", "price")
                        .map("BUILD INDEX by_%s ON t"::formatted)
                        .toList(),
                () -> append(1));
        squire.time("OPTIMIZE t");
        copies.get(1).optimize();
        // A commit that changes no row, so that LanceDB's call has nothing to compact.
        IntStream.range(0, VERSIONS).forEach(version -> write(copy -> copy.delete("id < 0")));
        results.add(
                "Removing " + VERSIONS + " versions",
                "SQL",
                squire.time("VACUUM t RETAIN 0 HOURS FORCE"),
                millis(copies.get(1)::cleanUp),
                "");
    }

    private void rounds(String work, List<String> statements, Runnable writes) throws Exception {
        double[] ours = new double[ROUNDS];
        double[] theirs = new double[ROUNDS];
        long[] before = {bytes(0), bytes(1)};
        for (int round = 0; round < ROUNDS; round++) {
            writes.run();
            for (String statement : statements) {
                ours[round] += squire.time(statement);
            }
            theirs[round] = millis(copies.get(1)::optimize);
        }
        results.add(
                work,
                "SQL",
                Quantiles.median().compute(ours),
                Quantiles.median().compute(theirs),
                "%d MB written a round; LanceDB %d MB"
                        .formatted(
                                (bytes(0) - before[0]) / ROUNDS / 1_000_000,
                                (bytes(1) - before[1]) / ROUNDS / 1_000_000));
    }

    private void append(int count) {
        List<Map<String, ?>> rows = rows(nextId, count);
        nextId += count;
        write(copy -> copy.append(rows));
    }

    private void write(Consumer<LanceDbTable> change) {
        for (LanceDbTable copy : copies) {
            copy.call("checkoutLatest");
            change.accept(copy);
        }
    }

    private List<Map<String, ?>> rows(long firstId, int count) {
        return LongStream.range(firstId, firstId + count)
                .<Map<String, ?>>mapToObj(id -> {
                    WordNet.Question question = table.questions()
                            .get(random.nextInt(table.questions().size()));
                    return Map.of(
                            "id",
                            id,
                            "pos",
                            "noun",
                            "price",
                            random.nextDouble(1000),
                            "added",
                            0,
                            "text",
                            question.sentence(),
                            "vector",
                            question.vector());
                })
                .toList();
    }

    private long bytes(int copy) throws IOException {
        return new LocalStorage(datasets.get(copy))
                .sizes("").values().stream().mapToLong(Long::longValue).sum();
    }

    private static double millis(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e6;
    }
}
