package io.squire.regression.cluster;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One Connector/J connection. */
public final class Sql implements AutoCloseable {
    private final Connection connection;

    private Sql(Connection connection) {
        this.connection = connection;
    }

    public static Sql connect(String host, int port) throws SQLException {
        return connect(host, port, "root", "");
    }

    public static Sql connect(String host, int port, String user, String password) throws SQLException {
        return new Sql(DriverManager.getConnection(
                "jdbc:mysql://%s:%d/?sslMode=DISABLED&connectTimeout=60000&socketTimeout=240000".formatted(host, port),
                user,
                password));
    }

    public Connection connection() {
        return connection;
    }

    public void run(String text) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(text);
        }
    }

    /** Runs a statement that may fail. */
    public Answer attempt(String text) {
        try {
            run(text);
            return new Answer(Answer.OK, "");
        } catch (SQLException e) {
            return Answer.of(e);
        }
    }

    public List<Row> rows(String text) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            // executeQuery refuses ADMIN and CREATE statements, though some give rows.
            if (!statement.execute(text)) {
                return List.of();
            }
            ResultSet result = statement.getResultSet();
            ResultSetMetaData columns = result.getMetaData();
            List<Row> rows = new ArrayList<>();
            while (result.next()) {
                Map<String, String> cells = new LinkedHashMap<>();
                for (int i = 1; i <= columns.getColumnCount(); i++) {
                    cells.put(columns.getColumnLabel(i), Objects.requireNonNullElse(result.getString(i), "NULL"));
                }
                rows.add(new Row(cells));
            }
            return rows;
        }
    }

    public Row row(String text) throws SQLException {
        return requireNonNull(Iterables.getOnlyElement(rows(text)));
    }

    public List<String> column(String label, String text) throws SQLException {
        return rows(text).stream().map(row -> row.get(label)).toList();
    }

    /** Drops the connection without a goodbye, as a client that crashes does. */
    public void abort() throws SQLException {
        connection.abort(Runnable::run);
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
