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
import java.util.Set;
import java.util.concurrent.CompletableFuture;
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
