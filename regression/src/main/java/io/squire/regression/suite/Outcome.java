package io.squire.regression.suite;

import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * What a statement gave.
 *
 * @param table the header and then the rows; empty without a result
 */
record Outcome(Optional<SQLException> error, List<List<String>> table, List<String> warnings) {
    private static final int SHOWN_ROWS = 20;

    static Outcome of(Connection connection, String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            List<List<String>> table = statement.execute(sql) ? read(statement.getResultSet()) : List.of();
            List<String> warnings = new ArrayList<>();
            for (SQLWarning warning = statement.getWarnings(); warning != null; warning = warning.getNextWarning()) {
                warnings.add(String.valueOf(warning.getMessage()));
            }
            return new Outcome(Optional.empty(), table, warnings);
        } catch (SQLException e) {
            return new Outcome(Optional.of(e), List.of(), List.of());
        }
    }

    List<List<String>> rows() {
        return table.isEmpty() ? table : table.subList(1, table.size());
    }

    @Override
    public String toString() {
        return error.map(e -> "error " + e.getErrorCode() + " " + e.getMessage())
                .orElseGet(() -> (table.isEmpty() ? "ok" : rows().size() + " rows")
                        + table.stream()
                                .limit(SHOWN_ROWS)
                                .map(row -> "\n| " + String.join(" | ", row))
                                .collect(Collectors.joining())
                        + (warnings.isEmpty() ? "" : "\nwarnings " + warnings));
    }

    private static List<List<String>> read(ResultSet result) throws SQLException {
        List<String> header = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
            header.add(result.getMetaData().getColumnLabel(i));
        }
        List<List<String>> table = new ArrayList<>(List.of(header));
        while (result.next()) {
            List<String> row = new ArrayList<>();
            for (int i = 1; i <= header.size(); i++) {
                // The bytes as sent, before the driver can reformat them.
                byte[] cell = result.getBytes(i);
                row.add(cell == null ? "NULL" : new String(cell, StandardCharsets.UTF_8));
            }
            table.add(row);
        }
        return table;
    }
}
