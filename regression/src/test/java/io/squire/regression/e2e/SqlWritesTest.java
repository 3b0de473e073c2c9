package io.squire.regression.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.squire.be.manifest.Versions;
import io.squire.be.storage.LocalStorage;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Hold;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lance.Dataset;
import org.lance.Ref;

/** The statements that write. */
class SqlWritesTest extends SharedClusterTest {
    private static final int DUPLICATE = 1062;

    @Test
    void eachStatementChangesAndCountsItsRows() throws Exception {
        run("CREATE TABLE {t} (id BIGINT, s STRING, n INT, PRIMARY KEY (id)) ENGINE = LANCE");

        assertThat(affected("INSERT INTO {t} VALUES (1, 'a', 10), (2, concat('b', 'c'), DEFAULT)"))
                .isEqualTo(2);
        assertThat(affected("REPLACE INTO {t} (id, s) VALUES (1, 'lost'), (3, 'd'), (1, 'e')"))
                .isEqualTo(5);
        assertThat(affected("INSERT IGNORE INTO {t} VALUES (3, 'no', 0), (4, 'f', 40), (4, 'no', 0)"))
                .isEqualTo(1);
        assertThat(affected("UPDATE {t} SET n = id * 2, s = upper(s) WHERE n IS NULL"))
                .isEqualTo(3);
        assertThat(affected("INSERT INTO {t} (id) SELECT max(id) + 1 FROM {t}")).isEqualTo(1);
        assertThat(affected("DELETE FROM {t} ORDER BY id LIMIT 1")).isEqualTo(1);
        assertThat(content()).containsExactly("2 BC 4", "3 D 6", "4 f 40", "5 NULL NULL");

        long version = Datasets.version(dataset);
        assertThat(affected("DELETE FROM {t} WHERE id = 99")).isZero();
        assertThat(Datasets.version(dataset)).isEqualTo(version);
        run("TRUNCATE TABLE {t}");
        assertThat(content()).isEmpty();
        run("RESTORE TABLE {t} TO VERSION AS OF " + version);
        assertThat(content()).hasSize(4);
    }

    @Test
    void noWriteRepeatsAPrimaryKey() throws Exception {
        run("CREATE TABLE {t} (id INT, s STRING, PRIMARY KEY (id, s))");
        run("INSERT INTO {t} VALUES (1, 'a'), (1, 'b'), (2, 'a')");

        for (String write : List.of(
                "INSERT INTO {t} VALUES (3, 'a'), (1, 'b')",
                "INSERT INTO {t} VALUES (3, 'a'), (3, 'a')",
                "INSERT INTO {t} SELECT * FROM {t}",
                "INSERT OVERWRITE {t} VALUES (3, 'a'), (3, 'a')",
                "UPDATE {t} SET id = 1 WHERE id = 2",
                "UPDATE {t} SET s = 'c'")) {
            assertThat(attempt(write).code()).as(write).isEqualTo(DUPLICATE);
        }

        assertThat(affected("UPDATE {t} SET id = id + 1")).isEqualTo(3);
        run("DELETE FROM {t} WHERE s = 'b'");
        run("INSERT INTO {t} VALUES (2, 'b')");
        assertThat(content()).containsExactly("2 a", "2 b", "3 a");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            TINYINT            | 128                        | out of range
            INT UNSIGNED       | -1                         | out of range
            BIGINT             | 1.5                        | decimal places
            BIGINT             | '12abc'                    | not a finite number
            FLOAT              | 1e39                       | out of range
            DECIMAL(4,2)       | 1.234                      | decimal places
            DECIMAL(4,2)       | 100                        | out of range
            BOOLEAN            | 2                          | neither 0 nor 1
            DATE               | '2025-02-30'               | not a date
            DATE               | '2025-02-03 04:05:06'      | time of day
            DATETIME(0)        | '2025-02-03 04:05:06.5'    | decimal places
            STRING             | x'ff'                      | not UTF-8
            BINARY(2)          | 'abc'                      | 3 bytes
            JSON               | '{oops'                    | not JSON
            VECTOR(3)          | [1, 2]                     | 2 elements
            ARRAY<ARRAY<INT>>  | [[0.5]]                    | decimal places
            STRUCT<a: INT>     | '{"b": 1}'                 | member other than a
            INT NOT NULL       | NULL                       | non-nullable
            """)
    void aValueThatDoesNotFitIsAnError(String type, String value, String cause) throws Exception {
        run("CREATE TABLE {t} (id INT, c " + type + ")");

        Answer answer = attempt("INSERT INTO {t} VALUES (1, " + value + ")");

        assertThat(answer.message()).contains("Nothing was written", cause);
        assertThat(Datasets.version(dataset)).isEqualTo(1);
    }

    @Test
    void waitingWritesShareACommitAndABadOneFailsAlone() throws Exception {
        run("CREATE TABLE {t} (id INT PRIMARY KEY, n INT)");
        List<CompletableFuture<Answer>> answers = new ArrayList<>();

        try (Hold hold = cluster.hold("be.write.staged")) {
            answers.add(cluster.submit(named("INSERT INTO {t} VALUES (0, 0)")));
            hold.awaitReached();
            for (String write : List.of(
                    "INSERT INTO {t} VALUES (1, 1)",
                    "INSERT INTO {t} VALUES (1, 1)",
                    "INSERT INTO {t} VALUES (2, 'bad')",
                    "REPLACE INTO {t} VALUES (3, 3)",
                    "REPLACE INTO {t} VALUES (3, 3)",
                    "INSERT INTO {t} VALUES (4, 4)",
                    "UPDATE {t} SET n = n + 1 WHERE id = 0",
                    "UPDATE {t} SET n = n + 1 WHERE id = 0")) {
                answers.add(cluster.submit(named(write)));
            }
            Waiting.forThe("writes to reach the backend").until(() -> openCalls() >= answers.size());
        }

        assertThat(answers.stream().map(answer -> answer.join().code()))
                .containsExactlyInAnyOrder(0, 0, 0, 0, 0, 0, 0, DUPLICATE, 1105);
        assertThat(content()).containsExactly("0 2", "1 1", "3 3", "4 4");
        // The table, the first insert, one for each update, and at most one for all the rest.
        assertThat(Datasets.version(dataset)).isLessThanOrEqualTo(5);
    }

    @Test
    void aWriteThatLosesItsVersionRunsOnWhatTheWinnerLeft() throws Exception {
        Table.numbers().create(dataset, 3);

        CompletableFuture<Answer> update;
        try (Hold hold = cluster.hold("be.write.checked")) {
            update = cluster.submit(named("UPDATE {t} SET x = -1"));
            hold.awaitReached();
            try (Dataset outside = Datasets.open(dataset)) {
                outside.delete("id = 1");
            }
        }

        assertSucceeded(update.get());
        assertThat(ids("x = -1")).containsExactly("0", "2");
        assertThat(ids("true")).hasSize(2);
        assertThat(new LocalStorage(dataset).list("data")).hasSize(2);
    }

    @Test
    void aRollbackAfterAWriteSaysThatItUndidNothing() throws Exception {
        run("CREATE TABLE {t} (id INT)");
        run("COMMIT");
        run("ROLLBACK");

        run("BEGIN");
        run("INSERT INTO {t} VALUES (1)");

        assertThat(attempt("ROLLBACK").code()).isEqualTo(1196);
        assertThat(content()).containsExactly("1");
        // The driver would refuse a plain DELETE by itself.
        run("PREPARE p FROM 'DELETE FROM {t}'");
        run("SET TRANSACTION READ ONLY");
        assertThat(attempt("EXECUTE p").code()).isEqualTo(1792);
    }

    @Test
    void theLogsNameAWriteButNoneOfItsValues() throws Exception {
        run("CREATE TABLE {t} (id STRING PRIMARY KEY, n INT)");
        run("INSERT INTO {t} VALUES ('private1', 1)");
        assertThat(attempt("INSERT INTO {t} VALUES ('private1', 2)").message()).doesNotContain("private");
        assertThat(attempt("UPDATE {t} SET n = 'private2' WHERE id = 'private1'")
                        .message())
                .contains("does not fit")
                .doesNotContain("private");

        assertThat(Files.readString(cluster.auditLog()))
                .contains("INSERT INTO lance.default." + table, "UPDATE lance.default." + table)
                .doesNotContain("private1", "private2");
    }

    @Test
    void tablesAndDatabasesAreListedAtOnceAndADroppedTableLeavesNothing() throws Exception {
        assertThat(sql.column("Database", "SHOW DATABASES")).doesNotContain(table);
        run("CREATE DATABASE {t}");
        assertThat(sql.column("Database", "SHOW DATABASES")).contains(table);
        assertThat(attempt("CREATE TABLE absent.a (id INT)").code()).isEqualTo(1049);
        run("CREATE TABLE {t}.a AS SELECT 1 AS id");
        run("CREATE TABLE IF NOT EXISTS {t}.a (other INT)");
        run("RENAME TABLE {t}.a TO {t}.b");
        assertThat(sql.column("Tables_in_" + table, "SHOW TABLES FROM " + table))
                .containsExactly("b");
        run("CREATE INDEX i ON {t}.b (id) USING BTREE PROPERTIES ('max_lag'='1h')");
        assertThat(attempt("DROP DATABASE {t}").message()).contains("drop its tables");

        run("DROP TABLE {t}.b");

        run("CREATE TABLE {t}.b (id INT)");
        assertThat(sql.rows(named("SELECT * FROM information_schema.lance_indexes WHERE TABLE_SCHEMA = '{t}'")))
                .isEmpty();
        run("DROP TABLE {t}.b");
        assertThat(attempt("INSERT INTO {t}.b VALUES (1)").code()).isEqualTo(1051);
        assertThat(attempt("CREATE TABLE {t}.c (id INT NOT NULL) AS SELECT NULL")
                        .code())
                .isEqualTo(1105);
        assertThat(new LocalStorage(cluster.warehouse()).list(table)).containsExactly(".squire-database");
        run("DROP TABLE IF EXISTS {t}.b");
        run("DROP DATABASE {t}");
        assertThat(sql.column("Database", "SHOW DATABASES")).doesNotContain(table);
        for (String name : List.of("`../out`", "`.hidden`", "`a%2Fb`")) {
            assertThat(attempt("CREATE TABLE " + name + " (id INT)").message()).contains("choose another");
        }
    }

    @Test
    void aTableIsNotDroppedUnderAJobOrAClone() throws Exception {
        Table.numbers().create(dataset, 10);
        CompletableFuture<Answer> build;
        try (Hold hold = cluster.hold("worker.stage.built")) {
            build = cluster.submit(btree("CREATE"));
            hold.awaitReached();
            assertThat(attempt("DROP TABLE {t}").code()).isEqualTo(5106);
        }
        assertSucceeded(build.get());
        try (Dataset source = Datasets.open(dataset)) {
            source.shallowClone(cluster.dataset(table + "_clone").toString(), Ref.ofMain())
                    .close();
        }

        assertThat(attempt("DROP TABLE {t}").message()).contains(table + "_clone.lance uses the table's files");

        run("DROP TABLE {t}_clone");
        assertThat(ids("true")).hasSize(10);
        run("DROP TABLE {t}");
        assertThat(dataset).doesNotExist();
    }

    @Test
    void itsOwnSmallFragmentsAreCompactedUnlessAPolicySaysNo() throws Exception {
        for (String name : List.of("{t}_left", "{t}")) {
            run("CREATE TABLE " + name + " (id INT)");
        }
        run("ALTER TABLE {t}_left SET UPKEEP ('compact'='false')");
        for (int id = 0; id < 40; id++) {
            run("INSERT INTO {t}_left VALUES (" + id + ")");
            run("INSERT INTO {t} VALUES (" + id + ")");
        }

        Waiting.forThe("compaction").until(() -> fragments(dataset) < 40);

        assertThat(ids("true")).hasSize(40);
        assertThat(fragments(cluster.dataset(table + "_left"))).isEqualTo(40);
    }

    private static int fragments(Path table) throws IOException {
        return new Versions(new LocalStorage(table)).latest().fragments().size();
    }

    private long openCalls() throws IOException {
        try (InputStream page =
                URI.create(cluster.console()).resolve("/metrics").toURL().openStream()) {
            return new String(page.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> line.startsWith("squire_backend_open_calls"))
                    .mapToLong(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                    .sum();
        }
    }

    private List<String> content() throws SQLException {
        return sql.rows("SELECT * FROM " + table).stream()
                .map(row -> String.join(" ", row.cells().values()))
                .sorted()
                .toList();
    }

    private long affected(String statement) throws SQLException {
        try (Statement update = sql.connection().createStatement()) {
            return update.executeLargeUpdate(named(statement));
        }
    }

    private void run(String statement) throws SQLException {
        sql.run(named(statement));
    }

    private Answer attempt(String statement) {
        return sql.attempt(named(statement));
    }

    private String named(String statement) {
        return statement.replace("{t}", table);
    }
}
