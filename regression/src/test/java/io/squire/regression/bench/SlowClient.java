package io.squire.regression.bench;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.RateLimiter;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.cli.local.LocalCluster;
import io.squire.regression.cluster.Sql;
import io.squire.regression.data.Column;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Reads a large table more slowly than it can be sent, with one long pause, and checks every row. */
final class SlowClient {
    private static final int ROWS_A_SECOND = 200_000;
    private static final int STEP = 1000;
    private static final String PADDING = "-".repeat(80);

    private SlowClient() {}

    /** Gives a row of the result table. */
    static String stream(LocalCluster cluster, Path warehouse, long rows, Duration pause)
            throws IOException, SQLException {
        Table.of(Column.bigint("id", row -> row), Column.text("text", row -> row + PADDING))
                .create(warehouse.resolve("large.lance"), rows);
        List<ProcessHandle> nodes =
                List.of(cluster.frontend().process(), cluster.backends().get(0).process());
        RateLimiter pace = RateLimiter.create(ROWS_A_SECOND);
        Stopwatch watch = Stopwatch.createStarted();
        long read = 0;
        long bytes = 0;
        try (Sql sql = Sql.connect(LocalCluster.HOST, cluster.queryPort());
                Statement statement = sql.connection().createStatement()) {
            statement.setFetchSize(Integer.MIN_VALUE);
            try (ResultSet result = statement.executeQuery("SELECT id, text FROM lance.`default`.large")) {
                for (; result.next(); read++) {
                    String text = result.getString(2);
                    if (result.getLong(1) != read || !text.equals(read + PADDING)) {
                        throw new IllegalStateException("row " + read + " is wrong");
                    }
                    bytes += text.length();
                    if (read % STEP == 0) {
                        pace.acquire(STEP);
                    }
                    if (read == rows / 10) {
                        Uninterruptibles.sleepUninterruptibly(pause);
                    }
                }
            }
        }
        if (read != rows || !nodes.stream().allMatch(ProcessHandle::isAlive)) {
            throw new IllegalStateException(read + " of " + rows + " rows arrived, or a node died");
        }
        return String.format(
                Locale.ROOT,
                "| %,d | %,d MB | %d s | %s | %s |",
                read,
                bytes / 1_000_000,
                watch.elapsed().toSeconds(),
                peakMemory(nodes.get(0)),
                peakMemory(nodes.get(1)));
    }

    private static String peakMemory(ProcessHandle process) throws IOException {
        Path status = Path.of("/proc/" + process.pid() + "/status");
        return (Files.exists(status) ? Files.readAllLines(status) : List.<String>of())
                .stream()
                        .filter(line -> line.startsWith("VmHWM:"))
                        .map(line -> Long.parseLong(line.replaceAll("\\D", "")) * 1024 / 1_000_000 + " MB")
                        .findFirst()
                        .orElse("unknown");
    }
}
