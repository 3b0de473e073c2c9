package io.squire.fe;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Runs statements on a connection of their own. */
record Client(int port, String driver, String login) {
    static Client root(Frontend frontend) {
        return new Client(frontend.queryPort(), "mysql", "user=root");
    }

    /** Gives all cells of all results. */
    @CanIgnoreReturnValue
    List<String> run(String... statements) throws SQLException {
        List<String> cells = new ArrayList<>();
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                ResultSet rows = statement.execute(sql) ? statement.getResultSet() : null;
                while (rows != null && rows.next()) {
                    for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                        cells.add(rows.getString(i));
                    }
                }
            }
        }
        return cells;
    }

    Connection connect() throws SQLException {
        return DriverManager.getConnection("jdbc:" + driver + "://127.0.0.1:" + port + "/?" + login);
    }

    /** The error's number, or 0. */
    int refusal(String... statements) {
        try {
            run(statements);
            return 0;
        } catch (SQLException e) {
            return e.getErrorCode() == 0 ? -1 : e.getErrorCode();
        }
    }
}
