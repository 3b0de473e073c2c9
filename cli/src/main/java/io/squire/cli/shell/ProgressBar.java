package io.squire.cli.shell;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.SqlText;
import io.squire.fe.sql.Statement;
import io.squire.fe.time.Threads;
import java.io.IOException;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;

/** Shows the job of a running statement on one line of a terminal, asking for it on a connection of its own. */
final class ProgressBar implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofMillis(250);
    private static final int CELLS = 30;
    private static final String CLEAR_LINE = "\r\u001b[K";

    private final PrintWriter out;
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Stopwatch watch = Stopwatch.createStarted();
    private boolean drawn;

    ProgressBar(PrintWriter out) {
        this.out = out;
    }

    /** Does nothing for a statement that waits for no job. */
    void follow(Server server, String sql) {
        jobQuery(sql)
                .ifPresent(query -> Threads.named("progress")
                        .newThread(() -> poll(server, query))
                        .start());
    }

    @Override
    public synchronized void close() {
        closed.countDown();
        if (drawn) {
            out.print(CLEAR_LINE);
            out.flush();
        }
    }

    static Optional<String> jobQuery(String sql) {
        Statement statement;
        try {
            statement = SqlText.statement(sql);
        } catch (SqlException e) {
            return Optional.empty();
        }
        if (statement instanceof Statement.WaitJob wait) {
            return Optional.of("SHOW LANCE INDEX JOB " + wait.id());
        }
        if (statement instanceof Statement.CreateIndex create) {
            return Optional.of("SHOW LANCE INDEX JOBS WHERE Phase != '' AND TableName = "
                    + SqlText.quoteString(create.table().last()) + " AND IndexName = "
                    + SqlText.quoteString(create.index()) + " ORDER BY JobId DESC LIMIT 1");
        }
        return Optional.empty();
    }

    static String line(String job, String phase, String progress) {
        int percent = progress.matches("\\d{1,3}%") ? Math.min(100, Integer.parseInt(progress.replace("%", ""))) : 0;
        int filled = percent * CELLS / 100;
        return ResultPrinter.printable(
                "Job %s [%s%s] %4s %s".formatted(job, "#".repeat(filled), ".".repeat(CELLS - filled), progress, phase));
    }

    private void poll(Server server, String query) {
        // A quick statement needs no bar, and no second connection.
        if (Uninterruptibles.awaitUninterruptibly(closed, INTERVAL)) {
            return;
        }
        try (Connection connection = server.anywhere().connect();
                var statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            do {
                try (ResultSet job = statement.executeQuery(query)) {
                    if (job.next()) {
                        draw(line(job.getString("JobId"), job.getString("Phase"), job.getString("Progress")) + ", "
                                + watch.elapsed().toSeconds() + " s");
                    }
                }
            } while (!Uninterruptibles.awaitUninterruptibly(closed, INTERVAL));
        } catch (IOException | SQLException e) {
            draw("No progress to show; the statement goes on");
        }
    }

    private synchronized void draw(String line) {
        if (closed.getCount() > 0) {
            drawn = true;
            out.print(CLEAR_LINE + line);
            out.flush();
        }
    }
}
