package io.squire.regression.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.math.Quantiles;
import com.google.common.math.Stats;
import io.squire.regression.lancedb.LanceDbDriver;
import io.squire.regression.lancedb.LanceDbTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Times upkeep beside LanceDB's {@code optimize()}, on two copies of a table that get the same writes from LanceDB. */
final class UpkeepTimes {
    private static final int ROUNDS = 30;
    private static final int SEARCHES = 200;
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
        // Each side first settles the table as it likes.
        squire.time("OPTIMIZE t");
        copies.get(1).optimize();
        rounds("Upkeep after 1,000 appended or upserted rows", ROUNDS, List.of("OPTIMIZE t"), round -> {
            if (round % 2 == 0) {
                append(WRITTEN_ROWS);
            } else {
                List<Map<String, ?>> rows = rows(random.nextLong(table.rows() - WRITTEN_ROWS), WRITTEN_ROWS);
                write(copy -> copy.upsert(rows));
            }
        });
        assertThat(squire.sql.column("UNINDEXED_ROWS", "SELECT UNINDEXED_ROWS FROM information_schema.lance_indexes"))
                .containsExactly("0", "0", "0", "0");
        searches();
        rounds(
                "Indexing one appended row",
                5,
                Stream.of("vector", "text", "id", "price")
                        .map("BUILD INDEX by_%s ON t"::formatted)
                        .toList(),
                round -> append(1));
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

    /** The mean counts, since some rounds do far more than others. */
    private void rounds(String work, int rounds, List<String> statements, IntConsumer writes) throws Exception {
        double[] ours = new double[rounds];
        double[] theirs = new double[rounds];
        long[] written = new long[datasets.size()];
        for (int round = 0; round < rounds; round++) {
            writes.accept(round);
            long[] before = {bytes(0), bytes(1)};
            for (String statement : statements) {
                ours[round] += squire.time(statement);
            }
            theirs[round] = millis(copies.get(1)::optimize);
            written[0] += bytes(0) - before[0];
            written[1] += bytes(1) - before[1];
        }
        results.add(
                work,
                "SQL",
                Stats.meanOf(ours),
                Stats.meanOf(theirs),
                String.format(
                        Locale.ROOT,
                        "Medians %.0f ms and %.0f ms. %.1f MB written a round; LanceDB %.1f MB",
                        Quantiles.median().compute(ours),
                        Quantiles.median().compute(theirs),
                        (double) written[0] / rounds / 1e6,
                        (double) written[1] / rounds / 1e6));
    }

    /** LanceDB searches both copies, with the same settings. */
    private void searches() {
        for (ReadKind kind : List.of(ReadKind.VECTOR, ReadKind.TEXT, ReadKind.KEY)) {
            List<Map<String, ?>> reads = Stream.<Map<String, ?>>generate(
                            () -> kind.next(table, random).request())
                    .limit(SEARCHES)
                    .toList();
            double[] millis = new double[copies.size()];
            for (int turn = 0; turn < 2 * copies.size(); turn++) {
                millis[turn % 2] = copies.get(turn % 2)
                        .time(reads, 1, Map.of("options", Map.of()))
                        .medianMillis();
            }
            results.add(
                    "Afterwards, in the table that each has kept: " + kind.label, "LanceDB", millis[0], millis[1], "");
        }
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

    /** A file with several names counts once. */
    private long bytes(int copy) throws IOException {
        Map<Object, Long> sizes = new HashMap<>();
        for (Path file : MoreFiles.fileTraverser().depthFirstPreOrder(datasets.get(copy))) {
            BasicFileAttributes facts = Files.readAttributes(file, BasicFileAttributes.class);
            sizes.put(facts.fileKey(), facts.isDirectory() ? 0 : facts.size());
        }
        return sizes.values().stream().mapToLong(Long::longValue).sum();
    }

    private static double millis(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e6;
    }
}
