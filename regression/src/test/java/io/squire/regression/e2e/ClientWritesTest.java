package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each client creates a table with every type. It inserts the same values as literals (row 1), bound (2) and in a batch (3 and
 * 4), then NULLs (5), and reads them back.
 */
class ClientWritesTest extends SharedClusterTest {
    private static final LocalDateTime TIME = LocalDateTime.parse("2024-02-29T23:59:58.123");
    private static final String NINES = "9".repeat(45) + ".5";
    private static final String MISFIT = "does not fit column tiny of type int8: it is out of range";

    private static final ImmutableList<Typed> COLUMNS = ImmutableList.of(
            new Typed("flag", "BOOLEAN", "TRUE", true, "2"),
            new Typed("tiny", "TINYINT", "-128", (byte) -128, "128"),
            new Typed("small", "SMALLINT UNSIGNED", "65535", 65_535, "-1"),
            new Typed("medium", "INT", "-2147483648", Integer.MIN_VALUE, "1.5"),
            new Typed("big", "BIGINT", "9223372036854775807", Long.MAX_VALUE, "9223372036854775808"),
            new Typed(
                    "huge",
                    "BIGINT UNSIGNED",
                    "18446744073709551615",
                    new BigDecimal("18446744073709551615"),
                    "18446744073709551616"),
            new Typed("narrow", "FLOAT", "1.5", 1.5f, "1e39"),
            new Typed("wide", "DOUBLE", "0.1", 0.1, "'x'"),
            new Typed("price", "DECIMAL(10, 2)", "-12345678.9", new BigDecimal("-12345678.90"), "0.001"),
            new Typed("vast", "DECIMAL(50, 1)", NINES, new BigDecimal(NINES), "1e49"),
            new Typed("words", "STRING", "'it''s \\\\ 😀'", "it's \\ 😀", "x'ff'"),
            new Typed("bytes", "VARBINARY", "x'00c3a927'", "\0é'".getBytes(StandardCharsets.UTF_8), ""),
            new Typed("pair", "BINARY(2)", "x'ff27'", new byte[] {-1, '\''}, "x'01'"),
            new Typed("doc", "JSON", "'{\"a\": [1, null]}'", "{\"a\":[1,null]}", "'{'"),
            new Typed("born", "DATE", "'2024-02-29'", LocalDate.from(TIME), "'2023-02-29'"),
            new Typed("clock", "TIME", "'23:59:58.123'", LocalTime.from(TIME), "'24:00:01'"),
            new Typed("naive", "DATETIME(3)", "'2024-02-29 23:59:58.123'", TIME, "'2024-02-29 23:59:58.1234'"),
            new Typed("zoned", "TIMESTAMP", "'2024-03-01 00:59:58.123+01:00'", TIME, "'0000-00-00'"),
            new Typed("v", "VECTOR(2)", "[0.5, -2]", "[0.5, -2]", "[1]"),
            new Typed("tags", "ARRAY<STRING>", "['a', NULL]", "[\"a\", null]", "'a'"),
            new Typed(
                    "point",
                    "STRUCT<a: INT, b: STRING>",
                    "'{\"b\": \"x\", \"a\": 1}'",
                    "{\"a\":1, \"b\":\"x\"}",
                    "'{\"c\": 1}'"),
            new Typed("counts", "MAP<STRING, INT>", "'{\"k\": 2}'", "{\"k\":2}", "'{\"k\": \"x\"}'"));

    /** @param misfit a literal that the type cannot hold, or empty if there is none */
    private record Typed(String name, String type, String literal, Object value, String misfit) {}

    @ParameterizedTest
    @CsvSource({"true, false", "false, false", "true, true", "false, true"})
    void connectorJ(boolean serverPrepares, boolean rewritesBatches) throws SQLException {
        String url =
                "jdbc:mysql://127.0.0.1:%d/lance.default?useServerPrepStmts=%s&rewriteBatchedStatements=%s&emulateUnsupportedPstmts=false&connectionTimeZone=+00:00&forceConnectionTimeZoneToSession=true"
                        .formatted(cluster.port(), serverPrepares, rewritesBatches)
                        .replace("+", "%2B");
        try (Connection connection = DriverManager.getConnection(url, "root", "");
                Statement statement = connection.createStatement()) {
            statement.execute(create());
            assertThat(statement.executeUpdate(insert())).isOne();
            try (PreparedStatement insert = connection.prepareStatement(
                            "INSERT INTO " + table + " VALUES (?" + ", ?".repeat(COLUMNS.size()) + ")");
                    PreparedStatement select =
                            connection.prepareStatement("SELECT * FROM " + table + " WHERE id < 5")) {
                bind(insert, 2);
                assertThat(insert.executeUpdate()).isOne();
                for (int id = 3; id <= 5; id++) {
                    bind(insert, id);
                    insert.addBatch();
                }
                assertThat(insert.executeBatch()).hasSize(3).doesNotContain(Statement.EXECUTE_FAILED);
                for (ResultSet rows = select.executeQuery(); rows.next(); ) {
                    for (Typed column : COLUMNS) {
                        assertThat((Object) rows.getObject(
                                        column.name(), column.value().getClass()))
                                .as(column.name())
                                .isEqualTo(column.value());
                    }
                }
                bind(insert, 6);
                insert.setInt(3, 128);
                assertThatThrownBy(insert::executeUpdate).hasMessageContaining(MISFIT);
            }
        }
        assertRows();
    }

    @Tag("clients")
    @ParameterizedTest
    @ValueSource(strings = {"node clients/writes.mjs", "clients/python/bin/python clients/writes.py"})
    void otherLanguages(String command) throws Exception {
        ProcessBuilder builder = new ProcessBuilder(Splitter.on(' ').splitToList(command)).redirectErrorStream(true);
        // The environment of a child may not carry other characters than ASCII.
        builder.environment()
                .putAll(Map.of(
                        "PORT",
                        String.valueOf(cluster.port()),
                        "TABLE",
                        table,
                        "CREATE",
                        create(),
                        "INSERT",
                        insert().replace("'it''s \\\\ 😀'", "x'69742773205c20f09f9880'")));
        Process client = builder.start();
        assertThat(client.inputReader(StandardCharsets.UTF_8).lines())
                .singleElement()
                .asString()
                .contains(MISFIT);
        assertThat(client.waitFor()).isZero();
        assertRows();
    }

    @Test
    void aValueThatDoesNotFitIsAnError() throws SQLException {
        sql.run(create());
        for (Typed column : COLUMNS) {
            if (!column.misfit().isEmpty()) {
                assertThat(sql.attempt("INSERT INTO %s (id, %s) VALUES (1, %s), (2, %s)"
                                        .formatted(table, column.name(), column.literal(), column.misfit()))
                                .message())
                        .contains("Row 2 does not fit column " + column.name());
            }
        }
        assertThat(ids("TRUE")).isEmpty();
    }

    private String create() {
        return COLUMNS.stream()
                .map(column -> column.name() + " " + column.type())
                .collect(Collectors.joining(", ", "CREATE TABLE " + table + " (id INT NOT NULL, ", ")"));
    }

    private String insert() {
        return COLUMNS.stream()
                .map(Typed::literal)
                .collect(Collectors.joining(", ", "INSERT INTO " + table + " VALUES (1, ", ")"));
    }

    private static void bind(PreparedStatement insert, int id) throws SQLException {
        insert.setInt(1, id);
        for (int i = 0; i < COLUMNS.size(); i++) {
            insert.setObject(i + 2, id == 5 ? null : COLUMNS.get(i).value());
        }
    }

    private void assertRows() throws SQLException {
        assertThat(ids("TRUE")).containsExactly("1", "2", "3", "4", "5");
        for (Typed column : COLUMNS) {
            String select = "SELECT " + column.name() + " FROM " + table + " ORDER BY id";
            String first = sql.column(column.name(), select).get(0);
            assertThat(first).isNotEqualTo("NULL");
            assertThat(sql.column(column.name(), select))
                    .as(column.name())
                    .containsExactly(first, first, first, first, "NULL");
        }
    }
}
