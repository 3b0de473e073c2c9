package io.squire.cli.shell;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import io.squire.common.Messages;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** Runs statements on one connection and prints their results. */
public final class Client implements AutoCloseable {
    private final Server server;
    private final Screen screen;
    private final Connection connection;
    private final long connectionId;
    private volatile boolean interrupted;
    private String place = "";

    private Client(Server server, Screen screen, Connection connection, long connectionId) {
        this.server = server;
        this.screen = screen;
        this.connection = connection;
        this.connectionId = connectionId;
    }

    public static Client connect(Server server, Screen screen) throws IOException {
        // The driver would log each error that is printed here anyway.
        System.setProperty("mariadb.logging.disable", "true");
        Connection connection = server.connect();
        return new Client(server, screen, connection, ((org.mariadb.jdbc.Connection) connection).getThreadId());
    }

    /**
     * Stops at the first error or interrupt, and tells whether all went well. Throws if the connection is lost.
     *
     * @param origin names the script in errors; empty for typed text
     */
    public boolean run(Script script, String origin) throws IOException {
        interrupted = false;
        for (Script.Entry entry : script.entries()) {
            String place = origin.isEmpty() ? "" : origin + ", statement at line " + entry.line() + ": ";
            if (interrupted) {
                screen.complain(place + "Interrupted; the remaining statements were not run");
                return false;
            }
            try {
                execute(entry);
            } catch (SQLException e) {
                if (e.getErrorCode() <= 0) {
                    throw lost(place, e);
                }
                screen.complain(place + Server.describe(e));
                return false;
            }
        }
        return true;
    }

    /** Asks the server to cancel the running statement, whose own answer then tells how it ended. */
    void interrupt() {
        interrupted = true;
        try (Connection side = server.anywhere().connect();
                Statement kill = side.createStatement()) {
            kill.execute("KILL QUERY " + connectionId);
        } catch (IOException | SQLException e) {
            screen.complain("Could not cancel the statement: " + Messages.of(e));
        }
    }

    /** The first column of a listing; none if it cannot be had at once. */
    List<String> names(String listing) {
        List<String> names = new ArrayList<>();
        // On a connection of its own, since a statement would clear the session's warnings.
        try (Connection side = new Server(server.host(), server.port(), server.login(), place).connect();
                Statement statement = side.createStatement()) {
            statement.execute("SET query_timeout = 2");
            try (ResultSet result = statement.executeQuery(listing)) {
                while (result.next()) {
                    names.add(result.getString(1));
                }
            }
        } catch (IOException | SQLException e) {
            // Completion offers less; the statement itself will say what is wrong.
        }
        return names;
    }

    /** Such as {@code lance.default}; empty if the session is nowhere. */
    String location() throws IOException {
        try (Statement statement = connection.createStatement();
                ResultSet result =
                        statement.executeQuery("SELECT concat(current_catalog(), '.', database()) LIMIT 1")) {
            place = result.next() ? Objects.requireNonNullElse(result.getString(1), "") : "";
            return ResultPrinter.printable(place);
        } catch (SQLException e) {
            if (e.getErrorCode() <= 0) {
                throw lost("", e);
            }
            return "";
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            // Every statement has had its answer.
        }
    }

    private void execute(Script.Entry entry) throws SQLException, IOException {
        Stopwatch watch = Stopwatch.createStarted();
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.setFetchSize(ResultPrinter.BLOCK_ROWS);
            boolean hasRows;
            try (ProgressBar bar = new ProgressBar(screen.out())) {
                if (screen.live()) {
                    bar.follow(server, entry.sql());
                }
                hasRows = statement.execute(entry.sql());
            }
            String summary = hasRows ? print(statement.getResultSet(), entry.vertical()) : "OK";
            if (screen.format() == Format.TABLE) {
                screen.out()
                        .println(summary
                                + (screen.live()
                                        ? String.format(
                                                Locale.ROOT,
                                                " (%.2f s)",
                                                watch.elapsed().toMillis() / 1000.0)
                                        : ""));
            }
            screen.out().flush();
            if (!entry.sql().matches("(?is)show\\s+(warnings|errors).*")) {
                for (SQLWarning warning = statement.getWarnings();
                        warning != null;
                        warning = warning.getNextWarning()) {
                    screen.complain("Warning: " + Messages.of(warning));
                }
            }
        }
    }

    private String print(ResultSet result, boolean vertical) throws SQLException, IOException {
        try {
            if (screen.format() == Format.CSV
                    || screen.format() == Format.JSON
                    || (screen.format() == Format.TSV && !vertical)) {
                new DataPrinter(screen.out(), new TextRows(result)).print(screen.format());
                return "";
            }
            long rows = new ResultPrinter(screen.out(), new TextRows(result), screen.live() && !vertical)
                    .print(vertical, screen.width().getAsInt());
            return rows == 1 ? "1 row" : rows + " rows";
        } catch (IOException e) {
            // Closing in good order would read the rest of the result first.
            connection.abort(Runnable::run);
            throw e;
        }
    }

    private static IOException lost(String place, SQLException cause) {
        return new IOException(
                place + "the connection was lost (" + Messages.of(Throwables.getRootCause(cause))
                        + "). A change that was under way may still take effect; check SHOW LANCE INDEX JOBS before you repeat it",
                cause);
    }
}
