package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.fe.sql.SqlText;
import io.squire.fe.sql.Statement;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Sql;
import io.squire.regression.data.Column;
import io.squire.regression.data.Table;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every kind of statement against every privilege, at every level. */
class PrivilegesTest extends SharedClusterTest {
    private static final List<String> LEVELS = List.of("*.*.*", "{c}.*.*", "{c}.db.*", "{c}.db.t");
    private static final int GLOBAL = 0;
    private static final int CATALOG = 1;
    private static final int DATABASE = 2;
    private static final int TABLE = 3;
    private static final Set<Integer> DENIALS = Set.of(1044, 1095, 1142, 1227);
    private static final String SEARCH = "vector_search('table'='{c}.db.t', 'column'='v', 'query_vector'='[0,0]')";

    @TempDir
    Path warehouse;

    /**
     * A statement, and who may run it.
     *
     * @param privilege the least that allows it: empty if anyone may
     * @param level the narrowest level at which that privilege is enough
     * @param allowed its error number when it is allowed, which keeps it from changing anything
     */
    private record Case(String sql, String privilege, int level, int allowed) {
        boolean permits(String held, int heldLevel) {
            return privilege.isEmpty()
                    || (!held.isEmpty()
                            && heldLevel <= level
                            && (held.equals("ADMIN") || privilege.equals("SHOW") || privilege.equals(held)));
        }
    }

    private static final List<Case> CASES = List.of(
            new Case(
                    "CREATE CATALOG IF NOT EXISTS {c} PROPERTIES ('type'='lance', 'warehouse'='/nowhere')",
                    "ADMIN",
                    GLOBAL,
                    0),
            new Case("ALTER CATALOG {c} SET PROPERTIES ('no_such_key'='1')", "ADMIN", GLOBAL, 1105),
            new Case("DROP CATALOG IF EXISTS absent", "ADMIN", GLOBAL, 0),
            new Case("SHOW CATALOGS", "", TABLE, 0),
            new Case("SET PROPERTY FOR absent 'query_timeout' = '5'", "ADMIN", GLOBAL, 1396),
            new Case("SHOW PROPERTY", "", TABLE, 0),
            new Case("SHOW STATUS", "", TABLE, 0),
            new Case("SHOW ENGINES", "", TABLE, 0),
            new Case("SHOW TABLE STATUS FROM {c}.db", "SHOW", TABLE, 0),
            new Case("SHOW CREATE DATABASE `{c}.db`", "SHOW", TABLE, 0),
            new Case("SHOW PROPERTY FOR root", "ADMIN", GLOBAL, 0),
            new Case("SHOW CREATE CATALOG {c}", "SHOW", CATALOG, 0),
            new Case("SWITCH {c}", "SHOW", TABLE, 0),
            new Case("USE {c}.db", "SHOW", TABLE, 0),
            new Case("SHOW DATABASES FROM {c}", "SHOW", TABLE, 0),
            new Case("SHOW TABLES FROM {c}.db", "SHOW", TABLE, 0),
            new Case("DESC {c}.db.t", "SHOW", TABLE, 0),
            new Case("DESC {c}.db.absent", "SHOW", DATABASE, 1051),
            new Case("DESC {c}.absent.t", "SHOW", CATALOG, 1049),
            new Case("DESC absent.db.t", "SHOW", GLOBAL, 1105),
            new Case("SHOW CREATE TABLE {c}.db.t", "SHOW", TABLE, 0),
            new Case("REFRESH CATALOG {c}", "SHOW", CATALOG, 0),
            new Case("REFRESH DATABASE {c}.db", "SHOW", DATABASE, 0),
            new Case("REFRESH TABLE {c}.db.t", "SHOW", TABLE, 0),
            new Case("CREATE INDEX IF NOT EXISTS i ON {c}.db.t (x) USING BTREE", "ALTER", TABLE, 0),
            new Case("DROP INDEX IF EXISTS absent ON {c}.db.t", "ALTER", TABLE, 0),
            new Case("CREATE INDEX r ON ALL TABLES IN CATALOG {c} (x, y)", "ALTER", CATALOG, 5100),
            new Case("DROP INDEX IF EXISTS r ON ALL TABLES IN DATABASE {c}.db", "ALTER", DATABASE, 0),
            new Case("BUILD INDEX i ON {c}.db.t", "ALTER", TABLE, 0),
            new Case("ALTER INDEX i ON {c}.db.t SET PROPERTIES ('max_lag'='')", "ALTER", TABLE, 0),
            new Case("OPTIMIZE {c}.db.t", "ALTER", TABLE, 0),
            new Case("VACUUM {c}.db.t", "ALTER", TABLE, 0),
            new Case("VACUUM {c}.db.t DRY RUN", "ALTER", TABLE, 0),
            new Case("ALTER TABLE {c}.db.t SET UPKEEP ('compact'='false')", "ALTER", TABLE, 0),
            new Case("ALTER DATABASE {c}.db UNSET UPKEEP", "ALTER", TABLE - 1, 0),
            new Case("ALTER CATALOG {c} UNSET UPKEEP", "ALTER", GLOBAL + 1, 0),
            new Case(
                    "CREATE INDEX IF NOT EXISTS i ON {c}.db.t (x) USING BTREE PROPERTIES ('query_table'='t2')",
                    "ADMIN",
                    DATABASE,
                    5100),
            new Case("WARM UP INDEX i ON {c}.db.t", "SELECT", TABLE, 0),
            new Case(
                    "SELECT * FROM (SELECT [0, 0] AS v) q, LATERAL vector_search('table'='{c}.db.t', 'column'='v', 'query_vector'=q.v) s",
                    "SELECT",
                    TABLE,
                    0),
            new Case(
                    "SELECT * FROM vector_search('table'='{c}.db.t', 'column'='v', 'query_vector'=(SELECT [0, count(*)] FROM {c}.db.t2))",
                    "SELECT",
                    DATABASE,
                    0),
            new Case(
                    "SELECT count(*) FROM {c}.db.t2 q, LATERAL vector_search('table'='{c}.db.t', 'column'='v', 'query_vector'=[0, q.id]) s",
                    "SELECT",
                    DATABASE,
                    0),
            new Case("CHECK INDEX absent ON {c}.db.t", "SELECT", TABLE, 5100),
            new Case("SHOW INDEX FROM {c}.db.t", "SHOW", TABLE, 0),
            new Case("SELECT * FROM lance_index_entries('table'='{c}.db.t')", "SHOW", TABLE, 0),
            new Case("SHOW LANCE INDEX JOBS", "", TABLE, 0),
            new Case("SHOW LANCE INDEX JOB {job}", "SHOW", TABLE, 0),
            new Case("WAIT LANCE INDEX JOB {job}", "SHOW", TABLE, 0),
            new Case("CANCEL LANCE INDEX JOB {job}", "ALTER", TABLE, 5110),
            new Case("RESOLVE LANCE INDEX JOB {job} AS FORCE_RELEASE COMMENT 'why'", "ALTER", TABLE, 5110),
            new Case("SHOW BACKENDS", "ADMIN", GLOBAL, 0),
            new Case("ALTER SYSTEM DROP BACKEND '127.0.0.1:1'", "ADMIN", GLOBAL, 1105),
            new Case("ALTER SYSTEM DROP FOLLOWER '127.0.0.1:1'", "ADMIN", GLOBAL, 1105),
            new Case("ADMIN BACKUP JOURNAL", "ADMIN", GLOBAL, 0),
            new Case("SHOW FRONTENDS", "ADMIN", GLOBAL, 0),
            new Case("ADMIN SET FRONTEND CONFIG ('no_such_key'='1')", "ADMIN", GLOBAL, 1105),
            new Case("ADMIN SHOW FRONTEND CONFIG", "ADMIN", GLOBAL, 0),
            new Case("SHOW PROCESSLIST", "", TABLE, 0),
            new Case("KILL QUERY {root}", "ADMIN", GLOBAL, 0),
            new Case("CREATE USER IF NOT EXISTS root", "ADMIN", GLOBAL, 0),
            new Case("SET PASSWORD = PASSWORD('')", "", TABLE, 0),
            new Case("ALTER USER IF EXISTS absent IDENTIFIED BY ''", "ADMIN", GLOBAL, 0),
            new Case("DROP USER IF EXISTS absent", "ADMIN", GLOBAL, 0),
            new Case("GRANT SELECT_PRIV ON {c}.db.t TO absent", "ADMIN", TABLE, 1396),
            new Case("GRANT SELECT_PRIV ON {c}.*.* TO absent", "ADMIN", CATALOG, 1396),
            new Case("REVOKE ALL ON {c}.db.* FROM absent", "ADMIN", DATABASE, 1396),
            new Case("REVOKE ADMIN_PRIV ON *.*.* FROM root", "ADMIN", GLOBAL, 1396),
            new Case("CREATE API KEY k FOR absent", "ADMIN", GLOBAL, 1396),
            new Case("DROP API KEY IF EXISTS absent", "", TABLE, 0),
            new Case("SHOW API KEYS", "", TABLE, 0),
            new Case("SHOW GRANTS", "", TABLE, 0),
            new Case("SHOW GRANTS FOR root", "ADMIN", GLOBAL, 0),
            new Case("SHOW ALL GRANTS", "ADMIN", GLOBAL, 0),
            new Case("SET query_timeout = 600", "", TABLE, 0),
            new Case("SHOW VARIABLES", "", TABLE, 0),
            new Case("SHOW COLLATION", "", TABLE, 0),
            new Case("SHOW WARNINGS", "", TABLE, 0),
            new Case("PREPARE p FROM 'SELECT x FROM {c}.db.t WHERE x = ?'", "", TABLE, 0),
            new Case("EXECUTE p USING 1", "SELECT", TABLE, 0),
            new Case("DEALLOCATE PREPARE p", "", TABLE, 0),
            new Case("COMMIT", "", TABLE, 0),
            new Case(";", "", TABLE, 0),
            new Case("INSERT INTO {c}.db.t (absent) VALUES (1)", "LOAD", TABLE, 1105),
            new Case("REPLACE INTO {c}.db.t (absent) VALUES (1)", "LOAD", TABLE, 1105),
            new Case("RESTORE {c}.db.t TO VERSION AS OF 99", "LOAD", TABLE, 1105),
            new Case("ALTER TABLE {c}.db.t DROP TAG absent", "LOAD", TABLE, 1105),
            new Case("CREATE TABLE {c}.db.t (id INT)", "CREATE", TABLE, 1050),
            new Case("CREATE DATABASE {c}.db", "CREATE", DATABASE, 1007),
            new Case("DROP TABLE {c}.db.absent", "DROP", DATABASE, 1051),
            new Case("DROP DATABASE {c}.db", "DROP", DATABASE, 1105),
            // Each of these needs two privileges, so no single one but ADMIN allows it.
            new Case("DELETE FROM {c}.db.t WHERE id < 0", "ADMIN", TABLE, 0),
            new Case("UPDATE {c}.db.t SET x = 1 WHERE id < 0", "ADMIN", TABLE, 0),
            new Case("INSERT INTO {c}.db.t SELECT * FROM {c}.db.t WHERE id < 0", "ADMIN", TABLE, 0),
            new Case("ALTER TABLE {c}.db.t DROP COLUMN absent", "ADMIN", TABLE, 1105),
            new Case("CREATE OR REPLACE TABLE {c}.db.t (_rowid INT)", "ADMIN", TABLE, 1105),
            new Case("RENAME TABLE {c}.db.t TO {c}.db.t2", "ADMIN", DATABASE, 1050),
            new Case("SELECT 1", "", TABLE, 0),
            new Case("SELECT x FROM {c}.db.t", "SELECT", TABLE, 0),
            new Case("SELECT x FROM {c}.db.t FOR VERSION AS OF 1", "SELECT", TABLE, 0),
            new Case("SELECT x FROM " + SEARCH, "SELECT", TABLE, 0),
            new Case(
                    "SELECT * FROM full_text_search('table'='{c}.db.t', 'column'='x', 'query'='a')",
                    "SELECT",
                    TABLE,
                    1105),
            new Case("SELECT 1 FROM {c}.db.t a JOIN {c}.db.t2 b USING (id)", "SELECT", DATABASE, 0),
            new Case(
                    "WITH w AS (SELECT x FROM {c}.db.t) SELECT (SELECT max(x) FROM {c}.other.t) FROM w",
                    "SELECT",
                    CATALOG,
                    0),
            new Case("SELECT 1 UNION SELECT 2 WHERE EXISTS (SELECT 1 FROM " + SEARCH + ")", "SELECT", TABLE, 0),
            new Case("EXPLAIN SELECT x FROM {c}.db.t", "SELECT", TABLE, 0),
            new Case("WITH w AS (SELECT x FROM {c}.db.t) SELECT max(x) FROM w", "SELECT", TABLE, 0),
            new Case("SELECT 1 UNION SELECT (SELECT max(x) FROM " + SEARCH + ")", "SELECT", TABLE, 0),
            new Case("SELECT * FROM {c}.information_schema.columns", "SHOW", TABLE, 0));

    private String catalog;
    private String user;
    private String job;

    @BeforeEach
    void makeCatalog() throws Exception {
        catalog = "c_" + table;
        user = "u_" + table;
        Table shape = Table.numbers().with(Column.vector("v", 2));
        for (String path : List.of("db/t", "db/t2", "other/t")) {
            shape.create(warehouse.resolve(path + ".lance"), 4);
        }
        createCatalog();
        sql.run(fill("CREATE INDEX i ON {c}.db.t (x) USING BTREE"));
        job = sql.row(fill("SHOW LANCE INDEX JOBS FROM {c}.db")).get("JobId");
        sql.run("CREATE USER " + user);
    }

    @Test
    void eachStatementIsAllowedExactlyToThoseWhoHoldItsPrivilege() throws Exception {
        assertThat(CASES.stream()
                        .<Class<?>>map(one -> SqlText.statement(fill(one.sql()).replace("{root}", "1"))
                                .getClass()))
                .contains(Statement.class.getPermittedSubclasses());
        try (Sql session = cluster.connect(user, "")) {
            check(session, "", GLOBAL);
            for (String privilege : List.of("SHOW", "SELECT", "ALTER", "LOAD", "CREATE", "DROP", "ADMIN")) {
                for (int level = GLOBAL; level <= TABLE; level++) {
                    String grant = privilege + "_PRIV ON " + fill(LEVELS.get(level));
                    sql.run("GRANT " + grant + " TO " + user);
                    check(session, privilege, level);
                    sql.run("REVOKE " + grant + " FROM " + user);
                }
            }
            sql.run("GRANT ADMIN_PRIV ON lance.*.* TO " + user);
            check(session, "", GLOBAL);
            sql.run("GRANT ADMIN_PRIV ON *.*.* TO " + user);
            assertThat(session.attempt("SET PASSWORD FOR root = PASSWORD('')").code())
                    .isEqualTo(1227);
        }
    }

    @Test
    void listsHoldOnlyWhatTheUserMaySeeAndGrantsEndWithTheirCatalogOrUser() throws Exception {
        sql.run(fill("GRANT SELECT_PRIV ON {c}.db.t2 TO " + user));
        sql.run(fill("GRANT SELECT_PRIV ON {c}.db.tt TO " + user));
        try (Sql session = cluster.connect(user, "")) {
            assertThat(session.row("SHOW CATALOGS").get("CatalogName")).isEqualTo(catalog);
            assertThat(session.column("Database", "SHOW DATABASES")).containsExactly("db");
            assertThat(session.column("Tables_in_db", "SHOW TABLES FROM db")).containsExactly("t2");
            assertThat(session.column("SCHEMA_NAME", "SELECT * FROM information_schema.schemata"))
                    .containsExactly("db");
            for (String system : List.of("tables", "columns")) {
                assertThat(session.column("TABLE_NAME", "SELECT * FROM information_schema." + system))
                        .containsOnly("t2");
                assertThat(session.rows(
                                "SELECT * FROM information_schema." + system + " WHERE table_schema = 'lance.default'"))
                        .isEmpty();
            }
            assertThat(session.rows("SELECT * FROM information_schema.statistics"))
                    .isEmpty();
            assertThat(session.rows("SELECT * FROM information_schema.lance_indexes"))
                    .isEmpty();
            assertThat(session.rows("SHOW LANCE INDEX JOBS")).isEmpty();
            assertThat(session.column("User", "SHOW PROCESSLIST")).containsExactly(user);
            assertThat(session.attempt("DESC db.tt").message()).endsWith("(see SHOW TABLES)");
            assertThat(sql.attempt(fill("DESC {c}.db.tt")).message()).doesNotEndWith("(see SHOW TABLES)");

            sql.run(fill("DROP CATALOG {c}"));
            createCatalog();
            assertThat(session.attempt("SELECT x FROM db.t2").code()).isEqualTo(1142);
            assertThat(Files.readAllLines(cluster.auditLog()))
                    .anyMatch(line -> line.contains("\"denied\"") && line.contains(user));

            sql.run("DROP USER " + user);
            assertThat(session.attempt("SELECT 1").code()).isIn(Answer.CONNECTION_LOST, 1045);
        }
    }

    private void check(Sql session, String privilege, int level) throws SQLException {
        String root = sql.row("SELECT connection_id() AS id").get("id");
        for (Case one : CASES) {
            Answer answer = session.attempt(fill(one.sql()).replace("{root}", root));
            String about = "%s with %s on %s: %s".formatted(one.sql(), privilege, LEVELS.get(level), answer);
            if (one.permits(privilege, level)) {
                assertThat(answer.code()).as(about).isEqualTo(one.allowed());
                assertThat(answer.message()).as(about).doesNotContain("Access denied");
            } else if (one.sql().contains("{job}") && privilege.isEmpty()) {
                assertThat(answer.code()).as(about).isEqualTo(5109);
            } else if (one.sql().contains("lance_index_entries")) {
                assertThat(answer.message()).as(about).startsWith("Access denied");
            } else {
                assertThat(answer.code()).as(about).isIn(DENIALS);
            }
        }
    }

    private void createCatalog() throws SQLException {
        sql.run(fill("CREATE CATALOG {c} PROPERTIES ('type'='lance', 'warehouse'=")
                + SqlText.quoteString(warehouse.toString()) + ")");
    }

    private String fill(String text) {
        return text.replace("{c}", catalog).replace("{job}", String.valueOf(job));
    }
}
