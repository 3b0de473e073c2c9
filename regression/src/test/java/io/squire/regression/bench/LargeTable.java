package io.squire.regression.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.squire.be.guard.ProcessMemory;
import io.squire.regression.bench.ReadKind.Read;
import io.squire.regression.lancedb.LanceDbDriver;
import io.squire.regression.lancedb.LanceDbTable;
import io.squire.regression.lancedb.Timed;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Searches a table whose vectors are four times the backend's memory limit. LanceDB uses the same index and settings. Needs Linux. */
final class LargeTable {
    static final int COPIES = 24;
    private static final Pattern SETTINGS = Pattern.compile("nprobes=(\\d+), refine_factor=(\\d+)");
    private static final int WARM_UP_ROUNDS = 100;
    private static final int ROUNDS = 20;
    private static final int COLD_ROUNDS = 33;
    private static final int TURN = 30;
    private static final String LIMIT = "memory_limit = 1G";

    private LargeTable() {}

    static void run(WordNet table, Results results, Path scratch) throws Exception {
        Random random = new Random(1);
        Supplier<List<Read>> turn = () -> Stream.generate(() -> ReadKind.VECTOR.next(table, random))
                .limit(TURN)
                .toList();
        try (Server squire = new Server(scratch, Optional.empty(), "")) {
            table.copyTo(squire.warehouse, "t");
            squire.sql.run("CREATE INDEX by_vector ON t (vector)");
        }
        Map<String, ?> settings;
        try (Server squire = new Server(scratch, Optional.empty(), LIMIT);
                LanceDbDriver driver = new LanceDbDriver()) {
            MatchResult tuned = SETTINGS.matcher(squire.sql
                            .rows("EXPLAIN " + turn.get().get(0).sql())
                            .toString())
                    .results()
                    .findFirst()
                    .orElseThrow();
            settings = Map.of(
                    "probes", Integer.parseInt(tuned.group(1)), "refineFactor", Integer.parseInt(tuned.group(2)));
            LanceDbTable lanceDb = driver.open(squire.warehouse.resolve("t.lance"));
            long before = backendMemory(squire);
            double loading = squire.time("WARM UP INDEX by_vector ON t");
            assertThat(squire.sql.rows("SHOW WARNINGS")).isEmpty();
            for (int round = 0; round < WARM_UP_ROUNDS; round++) {
                squire.timeSql(Lists.transform(turn.get(), Read::sql), false);
            }
            Timed ours = new Timed(0, List.of());
            Timed theirs = ours;
            for (int round = 0; round < ROUNDS; round++) {
                List<Read> reads = turn.get();
                ours = ours.plus(squire.timeSql(Lists.transform(reads, Read::sql), false));
                theirs = theirs.plus(lanceDb.time(
                        Lists.transform(reads, read -> read.with(settings)), 1, Map.of("options", Map.of())));
            }
            long after = backendMemory(squire);
            List<Read> judged = turn.get();
            List<List<Integer>> nearest = squire.nearest(judged);
            results.add(
                    "Vector, " + table.rows() + " rows under a limit of 1 GB",
                    "SQL",
                    ours.medianMillis(),
                    theirs.medianMillis(),
                    String.format(
                            Locale.ROOT,
                            "With %s, recall %.3f; LanceDB's %.3f. Segments written in %.0f s. The backend held %d MiB before and %d after",
                            tuned.group(),
                            squire.timeSql(Lists.transform(judged, Read::sql), false)
                                    .recall(nearest),
                            lanceDb.time(
                                            Lists.transform(judged, read -> read.with(settings)),
                                            1,
                                            Map.of("options", Map.of()))
                                    .recall(nearest),
                            loading / 1000,
                            before >> 20,
                            after >> 20));
        }
        fromDisk(Stream.generate(turn).limit(COLD_ROUNDS).flatMap(List::stream).toList(), settings, results, scratch);
    }

    /** As after a reboot: each side starts anew, and no file is in the operating system's cache. */
    private static void fromDisk(List<Read> reads, Map<String, ?> settings, Results results, Path scratch)
            throws Exception {
        emptyFileCache(scratch);
        Timed theirs;
        try (LanceDbDriver driver = new LanceDbDriver()) {
            theirs = driver.open(scratch.resolve("warehouse/t.lance"))
                    .time(Lists.transform(reads, read -> read.with(settings)), 1, Map.of("options", Map.of()));
        }
        emptyFileCache(scratch);
        try (Server squire = new Server(scratch, Optional.empty(), LIMIT)) {
            results.add(
                    "The first " + reads.size() + " of them with the file cache emptied",
                    "SQL",
                    1000
                            * squire.timeSql(Lists.transform(reads, Read::sql), false)
                                    .seconds(),
                    1000 * theirs.seconds(),
                    "");
        }
    }

    private static void emptyFileCache(Path directory) throws Exception {
        // Only pages that are on the disk can be dropped.
        assertThat(new ProcessBuilder("sync").start().waitFor()).isZero();
        assertThat(new ProcessBuilder(
                                "find",
                                directory.toString(),
                                "-type",
                                "f",
                                "-size",
                                "+0",
                                "-exec",
                                "dd",
                                "if={}",
                                "iflag=nocache",
                                "count=0",
                                "status=none",
                                ";")
                        .start()
                        .waitFor())
                .isZero();
    }

    private static long backendMemory(Server squire) {
        return squire.nodes
                .process()
                .children()
                .filter(node -> node.info().commandLine().orElse("").contains("Main be "))
                .mapToLong(node -> ProcessMemory.resident(node.pid()))
                .sum();
    }
}
