package io.squire.regression.bench;

import com.google.common.base.Stopwatch;
import com.google.common.math.Quantiles;
import com.google.common.util.concurrent.RateLimiter;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.lancedb.LanceDbDriver;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Many small tables under one index rule and one policy, with default settings. */
final class Fleet {
    private static final Duration MAX_LAG = Duration.ofSeconds(10);
    private static final int ROUNDS = 5;
    private static final int ROWS = 1000;

    private final Server squire;
    private final LanceDbDriver driver;
    private final Policies writer;
    private final int tables;

    private Fleet(Server squire, LanceDbDriver driver, int tables) {
        this.squire = squire;
        this.driver = driver;
        this.writer = new Policies(squire.warehouse, squire.sql, driver);
        this.tables = tables;
    }

    static void run(Path scratch) throws Exception {
        System.out.println(
                "| Tables | First indexes | Idle, share of a core | Writes a second | Median lag | Longest lag |\n|---|---|---|---|---|---|");
        for (int tables : List.of(100, 1000)) {
            try (Server squire = new Server(scratch.resolve("fleet" + tables), Optional.empty(), "");
                    LanceDbDriver driver = new LanceDbDriver()) {
                new Fleet(squire, driver, tables).measure();
            }
        }
    }

    private void measure() throws Exception {
        writer.indexed("t0", ROWS, 0, "");
        for (int table = 1; table < tables; table++) {
            Copies.linked(dataset(0), dataset(table));
        }
        Stopwatch indexing = Stopwatch.createStarted();
        squire.sql.run("REFRESH CATALOG lance");
        squire.sql.run("CREATE INDEX i ON ALL TABLES IN CATALOG lance (x) USING BTREE");
        squire.sql.run("ALTER CATALOG lance SET UPKEEP ('compact'='true', 'retain'='7d', 'max_lag'='%ds')"
                .formatted(MAX_LAG.toSeconds()));
        await("SELECT PENDING_TABLES + %d - INDEXED_TABLES AS n FROM information_schema.lance_index_rules"
                .formatted(tables));
        indexing.stop();

        double writesPerSecond = write();
        Thread.sleep(MAX_LAG.multipliedBy(2).toMillis());
        await("SELECT sum(UNINDEXED_ROWS) AS n FROM information_schema.lance_indexes");
        // Each table has had one append, and its last version is the refresh that followed.
        List<Long> lags = squire
                .sql
                .rows(
                        "SELECT max(TIME_MS) - max(CASE WHEN OPERATION = 'append' THEN TIME_MS END) AS ms FROM information_schema.lance_versions GROUP BY TABLE_NAME")
                .stream()
                .map(row -> row.number("ms"))
                .toList();

        System.out.printf(
                Locale.ROOT,
                "| %d | %.1f s | %.1f%% | %.1f | %.1f s | %.1f s |%n",
                tables,
                indexing.elapsed().toMillis() / 1e3,
                100 * idleShare(),
                writesPerSecond,
                Quantiles.median().compute(lags) / 1e3,
                Collections.max(lags) / 1e3);
    }

    /** Another fifth of the tables gets an append in each period of max_lag. */
    private double write() {
        RateLimiter pace = RateLimiter.create((double) tables / ROUNDS / (double) MAX_LAG.toSeconds());
        Stopwatch writing = Stopwatch.createStarted();
        for (int table = 0; table < tables; table++) {
            pace.acquire();
            driver.open(dataset(table)).append(writer.rows(ROWS, 10));
        }
        return 1e3 * tables / (double) writing.elapsed().toMillis();
    }

    private double idleShare() throws InterruptedException {
        Duration period = Duration.ofSeconds(30);
        // A table counts as idle two minutes after its last change. Until then it is looked at more often.
        Thread.sleep(Duration.ofSeconds(105).toMillis());
        Duration before = processorTime();
        Thread.sleep(period.toMillis());
        return (double) processorTime().minus(before).toMillis() / (double) period.toMillis();
    }

    private void await(String zero) {
        Waiting.forThe("indexes")
                .atMost(Duration.ofMinutes(10))
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> squire.sql.row(zero).number("n") == 0);
    }

    private Duration processorTime() {
        return squire.nodes
                .process()
                .descendants()
                .flatMap(process -> process.info().totalCpuDuration().stream())
                .reduce(Duration.ZERO, Duration::plus);
    }

    private Path dataset(int table) {
        return squire.warehouse.resolve("t" + table + ".lance");
    }
}
