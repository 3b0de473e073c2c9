package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

class QueryLogTest extends TenantTest {
    private static final String LOG = "information_schema.lance_queries";

    @Test
    void statementsOfBothProtocolsAreListedWithTheirOutcome() throws Exception {
        tenant.run("SELECT id FROM " + table + " WHERE id < 3");
        tenant.run("DELETE FROM " + table + " WHERE id < 2");
        tenant.attempt("SELECT absent FROM " + table);
        tenant.run("SET query_timeout = 1");
        tenant.attempt(endless());
        post("count_rows", "{}");
        post("count_rows", "{\"predicate\": \"id <\"}");

        assertThat(sql.column(
                        "line",
                        "SELECT concat_ws(' ', PROTOCOL, STATE, ERROR_CODE, ROWS_RETURNED, ROWS_AFFECTED, TABLES) line FROM "
                                + LOG + " WHERE USER = '" + user + "' AND STATEMENT LIKE '%" + table
                                + "%' AND START_TIME > NOW() - INTERVAL 1 HOUR ORDER BY QUERY_ID"))
                .map(line -> line.replace("lance.default." + table, "t").strip())
                .containsExactly(
                        "MYSQL FINISHED 0 3 0 t",
                        "MYSQL FINISHED 0 0 2 t",
                        "MYSQL FAILED 1105 0 0 t",
                        "MYSQL TIMED_OUT 3024 0 0 t",
                        "HTTP FINISHED 0 1 0 t",
                        "HTTP FAILED 1105 0 0");
        assertThat(tenant.column(
                        "TABLE_NAME",
                        "SELECT TABLE_NAME FROM " + LOG + " WHERE IS_SLOW GROUP BY 1 HAVING sum(DURATION_MS) > 900"))
                .contains(table);
        assertThat(slowLog()).anySatisfy(line -> assertThat(line).contains(user, "TIMED_OUT", endless()));
    }

    @Test
    void aUserSeesNeitherOthersStatementsNorThoseOfADroppedNamesake() throws SQLException {
        tenant.run("SELECT s FROM " + table);
        assertThat(tenant.column("USER", "SELECT DISTINCT USER FROM " + LOG)).containsExactly(user);

        sql.run("DROP USER " + user);
        sql.run("CREATE USER " + user);
        sql.run("GRANT SELECT ON " + table + " TO " + user);
        try (Sql namesake = cluster.connect(user, "")) {
            assertThat(namesake.rows("SELECT * FROM " + LOG + " WHERE TABLE_NAME = '" + table + "'"))
                    .isEmpty();
        }
    }

    @Test
    void noPasswordKeyOrValueIsKeptOrLogged() throws Exception {
        sql.run("ADMIN SET FRONTEND CONFIG ('qe_slow_log_ms' = '1')");
        try {
            for (String statement : List.of(
                    "SET PASSWORD = PASSWORD('hush')",
                    "ALTER USER u IDENTIFIED BY hush",
                    "CREATE CATALOG c PROPERTIES ('s3.secret_key' = 'hush')",
                    "INSERT INTO %s VALUES (1, 'hush')",
                    "INSERT INTO %s VALUES ('hush', 'a')",
                    "INSERT INTO %s VALUES (1, 'hush",
                    "UPDATE %s SET s = 'hush' WHERE id = 5 -- hush",
                    "SELECT CAST(s AS BIGINT) FROM %s WHERE s = 'hush'",
                    "SET @v = 'hush'",
                    "PREPARE p FROM 'UPDATE %s SET s = concat(?, ''hush'') WHERE id = 6'",
                    "EXECUTE p USING 'hush'")) {
                tenant.attempt(statement.formatted(table));
            }
            post("update", "{\"predicate\": \"s = 'hush'\", \"updates\": [[\"s\", \"'hush'\"]]}");
        } finally {
            sql.run("ADMIN SET FRONTEND CONFIG ('qe_slow_log_ms' = '1000')");
        }

        assertThat(sql.rows("SELECT * FROM " + LOG).toString())
                .contains("UPDATE " + table + " SET s = concat(?, ...) WHERE id = ?", "HTTP table/*/update " + table)
                .doesNotContain("hush", key);
        assertThat(String.join("\n", slowLog()))
                .contains("INSERT INTO " + table)
                .doesNotContain("hush", key);
    }

    private List<String> slowLog() throws IOException {
        return Files.readAllLines(cluster.auditLog().resolveSibling("fe.slow.log"));
    }
}
