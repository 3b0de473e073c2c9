package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Hold;
import io.squire.regression.cluster.Signals;
import io.squire.regression.cluster.Waiting;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** A backend dies at each step of a write. */
class WriteCrashTest extends SharedClusterTest {
    private static final int UNKNOWN = 5104;

    @Override
    boolean killsNodes() {
        return true;
    }

    @Test
    void theOutcomeIsUnknownAndARepeatAfterTheRestartRunsOnce() throws Exception {
        sql.run("CREATE TABLE " + table + " AS SELECT CAST(1 AS BIGINT) AS id");
        WriteRoutes routes = WriteRoutes.of(cluster, sql, table);

        try (Hold hold = cluster.hold("be.write.checked")) {
            CompletableFuture<Answer> insert = cluster.submit("INSERT INTO " + table + " VALUES (100)");
            Signals.kill(hold.awaitReached());
            assertThat(insert.get().code()).isEqualTo(UNKNOWN);
        }
        awaitWrites();
        assertThat(ids("true")).containsExactly("1");

        try (Hold hold = cluster.hold("be.write.written")) {
            FutureTask<String> update = new FutureTask<>(() -> routes.increment("once"));
            new Thread(update).start();
            Signals.kill(hold.awaitReached());
            // No status that LanceDB's client answers with a new attempt.
            assertThat(update.get()).startsWith("422").contains("may or may not");
        }
        awaitWrites();
        assertThat(routes.increment("once")).startsWith("200").contains("\"rows_updated\":1");
        assertThat(ids("true")).containsExactly("2");
    }

    private void awaitWrites() {
        Waiting.forThe("backend to be back")
                .until(() ->
                        sql.attempt("DELETE FROM " + table + " WHERE id < 0").code() == Answer.OK);
    }
}
