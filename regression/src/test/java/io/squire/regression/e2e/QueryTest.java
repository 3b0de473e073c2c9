package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Hold;
import io.squire.regression.cluster.Sql;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Column;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.Test;

class QueryTest extends SharedClusterTest {
    /** As text, far more than socket buffers hold. */
    private static final int LARGE_ROWS = 60_000;

    @Test
    void theFirstQueryAfterAnOutsideChangeSeesTheNewSchema() throws Exception {
        OutsideWriter outside = Table.numbers().create(dataset, 1);
        assertThat(header()).containsExactly("id", "x", "y");

        outside.dropColumn("x");
        assertThat(header()).containsExactly("id", "y");

        outside.recreate(Table.of(Column.text("id", row -> "first"), Column.text("z", row -> "new")), 0, 1);
        assertThat(sql.column("z", "SELECT z FROM " + table + " WHERE id = 'first'"))
                .containsExactly("new");

        MoreFiles.deleteRecursively(dataset, RecursiveDeleteOption.ALLOW_INSECURE);
        assertThat(sql.attempt("SELECT z FROM " + table).code()).isEqualTo(1051);
    }

    @Test
    void aResultThatWaitsForItsClientEndsOnKillTimeoutAndDisconnect() throws Exception {
        Table.of(Column.vector("v", 128)).create(dataset, LARGE_ROWS);
        try (Sql reader = cluster.connect()) {
            String id = reader.row("SELECT connection_id() AS id").get("id");

            ResultSet killed = openStream(reader);
            sql.run("KILL QUERY " + id);
            assertEndsWith(killed, 1317);

            reader.run("SET query_timeout = 3");
            assertThatThrownBy(() -> {
                        ResultSet late = openStream(reader);
                        Waiting.forThe("timeout").until(() -> commands(id).equals(List.of("Sleep")));
                        drain(late);
                    })
                    .isInstanceOfSatisfying(
                            SQLException.class,
                            e -> assertThat(e.getErrorCode()).isEqualTo(3024));

            reader.run("SET query_timeout = DEFAULT");
            assertThat(drain(openStream(reader))).isEqualTo(LARGE_ROWS);

            openStream(reader);
            assertThat(commands(id)).containsExactly("Query");
            reader.abort();
            Waiting.forThe("end of the query").until(() -> commands(id).isEmpty());
        }
    }

    @Test
    void aBuildWhoseClientHasLeftStaysListedAndCanBeKilled() throws Exception {
        Table.numbers().create(dataset, 10);
        try (Hold hold = cluster.hold("worker.stage.begin");
                Sql builder = cluster.connect()) {
            String id = builder.row("SELECT connection_id() AS id").get("id");
            CompletableFuture<Answer> answer = CompletableFuture.supplyAsync(() -> builder.attempt(btree("CREATE")));
            hold.awaitReached();
            builder.abort();
            assertThat(answer.join().code()).isEqualTo(Answer.CONNECTION_LOST);
            assertThat(commands(id)).containsExactly("Query");

            sql.run("KILL QUERY " + id);
            Waiting.forThe("end of the statement").until(() -> commands(id).isEmpty());
        }
        assertThat(sql.column("State", "SHOW LANCE INDEX JOBS WHERE TableName = '" + table + "'"))
                .containsExactly("NOT_COMMITTED");
    }

    @Test
    void aJsonColumnIsFilteredSortedAndGroupedByItsValues() throws Exception {
        List<String> values = List.of("10", "\"x\"", "9", "{\"a\": 1, \"b\": \"ü\"}", "9.0");
        FieldType json =
                new FieldType(true, ArrowType.Utf8.INSTANCE, null, Map.of("ARROW:extension:name", "arrow.json"));
        Table.of(
                        Column.bigint("id", row -> row),
                        new Column(new Field("j", json, List.of()), row -> values.get((int) row)))
                .create(dataset, values.size());

        assertThat(ids("j = 'x'")).containsExactly("1");
        assertThat(ids("j IN (9, 'y')")).containsExactly("2", "4");
        assertThat(ids("j BETWEEN 9.5 AND 10")).containsExactly("0");
        assertThat(ids("json_extract(j, '$.b') = 'ü'")).containsExactly("3");
        assertThat(sql.column("id", "SELECT id FROM " + table + " ORDER BY j, id"))
                .containsExactly("2", "4", "0", "1", "3");
        assertThat(sql.column("n", "SELECT count(*) n FROM " + table + " GROUP BY j ORDER BY j"))
                .containsExactly("2", "1", "1", "1");
        assertThat(sql.rows("EXPLAIN SELECT a.id FROM %s a JOIN %1$s b USING (j)".formatted(table))
                        .toString())
                .contains("HASH_JOIN");
    }

    /** A scan gets JSON from Lance as text, and every other read in its stored form. */
    @Test
    void jsonIsTheSameTextHoweverItsRowIsRead() throws Exception {
        List<String> values = List.of(
                "null",
                "true",
                "[]",
                "{}",
                "\"\"",
                "\"é\\n\\u001f\\\"/😀\"",
                "[0, -1, 200, -129, 70000, 9223372036854775807, -9223372036854775808, 18446744073709551615]",
                "[0.0, -0.0, 1.0, 1.5, 0.1, 0.00001, 0.000001, 1.25e-7, 12345678.5, 1e15, 1e16, -1.5e300, 1e30, 123456789012345678901234567890]",
                "{\"b\": [1, {\"x\": null, \"\": false}], \"a\": {\"ü\": \"v\"}}");
        FieldType json =
                new FieldType(true, ArrowType.Utf8.INSTANCE, null, Map.of("ARROW:extension:name", "arrow.json"));
        Table.of(
                        Column.bigint("id", row -> row),
                        Column.vector("v", 2),
                        new Column(new Field("j", json, List.of()), row -> values.get((int) row)))
                .create(dataset, values.size());
        List<String> scanned = sql.column("j", "SELECT j FROM " + table);
        assertThat(scanned).hasSameSizeAs(values).contains("true", "[]");

        String search = "vector_search('table'='" + table + "', 'query_vector'=[0, 0])";
        for (String query :
                List.of("SELECT j FROM %s", "SELECT j FROM %s ORDER BY id", "SELECT j FROM %s WHERE md5(id) != ''")) {
            assertThat(sql.column("j", query.formatted(search))).as(query).containsExactlyInAnyOrderElementsOf(scanned);
        }
    }

    private Set<String> header() throws SQLException {
        return sql.row("SELECT * FROM " + table).cells().keySet();
    }

    private List<String> commands(String id) throws SQLException {
        return sql.rows("SHOW PROCESSLIST").stream()
                .filter(row -> row.get("Id").equals(id))
                .map(row -> row.get("Command"))
                .toList();
    }

    @CanIgnoreReturnValue
    private ResultSet openStream(Sql reader) throws SQLException {
        Statement statement = reader.connection().createStatement();
        statement.setFetchSize(Integer.MIN_VALUE);
        return statement.executeQuery("SELECT v FROM " + table);
    }

    private static void assertEndsWith(ResultSet rows, int code) {
        assertThatThrownBy(() -> drain(rows))
                .isInstanceOfSatisfying(
                        SQLException.class, e -> assertThat(e.getErrorCode()).isEqualTo(code));
    }

    @CanIgnoreReturnValue
    private static int drain(ResultSet rows) throws SQLException {
        int count = 0;
        try (rows) {
            while (rows.next()) {
                count++;
            }
        }
        return count;
    }
}
