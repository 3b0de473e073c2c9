package io.squire.regression.bench;

import com.google.common.base.Stopwatch;
import com.google.common.collect.TreeMultiset;
import com.google.common.math.Quantiles;
import com.google.common.util.concurrent.RateLimiter;
import io.squire.be.guard.ProcessMemory;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Sql;
import io.squire.regression.lancedb.Writers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** LanceDB's clients write through Squire, and to a folder. */
final class WriteTimes {
    private static final int SAMPLE_SECONDS = 10;

    private WriteTimes() {}

    static void run(WordNet table, Results results, Path scratch) throws Exception {
        try (Server server = new Server(scratch, Optional.empty(), "")) {
            Writers squire = server.writers();
            Writers lanceDb = new Writers(Map.of(
                    "address", Files.createDirectory(scratch.resolve("direct")).toString()));
            Writers.compare(squire, lanceDb, Duration.ofSeconds(10));
            for (String turn : List.of("first", "second")) {
                results.add(
                        "A bulk load, the " + turn,
                        "`db://`",
                        squire.copy(table.dataset(), turn),
                        lanceDb.copy(table.dataset(), turn),
                        "");
            }
        }
    }

    /** Sixteen clients append and upsert under a policy, beside one that searches. It prints a line of figures every ten seconds. */
    static void soak(Path scratch, Duration length) throws Exception {
        ExecutorService background = Executors.newSingleThreadExecutor();
        try (Server server = new Server(scratch, Optional.empty(), "")) {
            Sql sql = server.sql;
            server.writers().create("t");
            sql.run("CREATE INDEX ON t (vector)");
            sql.run("CREATE INDEX ON t (text) USING INVERTED");
            sql.run("ALTER TABLE t SET UPKEEP ('retain'='30s', 'max_lag'='20s') FORCE");
            Future<Writers.Outcome> writes =
                    background.submit(() -> server.writers().write("t", "mixed", 16, length));
            Random random = new Random(1);
            RateLimiter pace = RateLimiter.create(2);
            Stopwatch time = Stopwatch.createStarted();
            System.out.println("second,rows,fragments,versions,disk_megabytes,memory_megabytes,vector_ms,text_ms");
            while (!writes.isDone()) {
                List<Double> vector = new ArrayList<>();
                List<Double> text = new ArrayList<>();
                for (long end = time.elapsed().toSeconds() + SAMPLE_SECONDS;
                        time.elapsed().toSeconds() < end;
                        pace.acquire()) {
                    vector.add(server.time("SELECT id FROM vector_search('table'='t', 'query_vector'='%s')"
                            .formatted(random.doubles(384, -0.5, 0.5).boxed().toList())));
                    text.add(server.time(
                            "SELECT id FROM full_text_search('table'='t', 'column'='text', 'query'='word%d')"
                                    .formatted(10 + random.nextInt(490))));
                }
                Row state = sql.row("SELECT * FROM information_schema.lance_tables");
                System.out.printf(
                        Locale.ROOT,
                        "%d,%s,%s,%s,%.0f,%.0f,%.0f,%.0f%n",
                        time.elapsed().toSeconds(),
                        sql.row("SELECT count(*) AS n FROM t").get("n"),
                        state.get("FRAGMENTS"),
                        state.get("VERSIONS"),
                        state.number("SIZE_BYTES") / 1e6,
                        server.nodes
                                        .process()
                                        .descendants()
                                        .mapToLong(node -> ProcessMemory.resident(node.pid()))
                                        .sum()
                                / 1e6,
                        Quantiles.median().compute(vector),
                        Quantiles.median().compute(text));
            }
            System.out.println(writes.get());
            System.out.println(TreeMultiset.create(sql.rows("SHOW LANCE INDEX JOBS").stream()
                    .map(job -> job.get("Operation") + " " + job.get("State") + " "
                            + job.get("Message").replaceAll("\\d+", "N"))
                    .toList()));
        } finally {
            background.shutdownNow();
        }
    }
}
