package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Sql;
import io.squire.regression.cluster.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class UserLimitsTest extends TenantTest {
    private static final int LIMIT_REACHED = 1226;
    private static final int TOO_MANY_REQUESTS = 429;

    @Test
    void onlyAnAdministratorSetsLimitsAndABadOneChangesNothing() throws SQLException {
        limit("'max_user_connections' = '8', 'max_query_instances' = '2', 'query_timeout' = '500'");
        sql.run("GRANT ALTER ON " + table + " TO " + user);

        assertThat(tenant.attempt("SET PROPERTY 'query_timeout' = '900'").code())
                .isEqualTo(1227);
        assertThat(tenant.attempt("SHOW PROPERTY FOR root").code()).isEqualTo(1227);
        assertThat(sql.attempt("SET PROPERTY 'query_timeout' = '9'").message()).contains("root cannot be limited");
        assertThatThrownBy(() -> limit("'query_timeout' = '9', 'max_query_instances' = 'many'"))
                .hasMessageContaining("whole number");
        assertThatThrownBy(() -> limit("'query_timeot' = '9'")).hasMessageContaining("query_timeout");
        assertThat(tenant.column("Value", "SHOW PROPERTY")).containsExactly("2", "8", "500");

        limit("'query_timeout' = '-1'");
        assertThat(sql.column("Value", "SHOW PROPERTY FOR '" + user + "'@'%' LIKE '%timeout'"))
                .containsExactly("-1");
    }

    @Test
    void aSessionCanLowerItsTimeoutButNotRaiseIt() throws SQLException {
        limit("'query_timeout' = '7200'");
        assertThat(tenant.row("SELECT @@query_timeout t").get("t")).isEqualTo("7200");
        tenant.run("SET query_timeout = 60");
        assertThat(tenant.row("SELECT @@query_timeout t").get("t")).isEqualTo("60");

        limit("'query_timeout' = '1'");
        tenant.run("SET query_timeout = 600");
        assertThat(tenant.row("SHOW WARNINGS").get("Message")).contains("limited to a query_timeout of 1 s");
        Answer answer = tenant.attempt(endless());
        assertThat(answer.code()).isEqualTo(3024);
        assertThat(answer.message()).contains("SET PROPERTY");
    }

    @Test
    void connectionsAndHttpRequestsShareOneLimit() throws Exception {
        limit("'max_user_connections' = '1'");

        assertThatThrownBy(() -> cluster.connect(user, ""))
                .isInstanceOfSatisfying(
                        SQLException.class, e -> assertThat(e.getErrorCode()).isEqualTo(LIMIT_REACHED));
        assertThat(post("count_rows", "{}").statusCode()).isEqualTo(TOO_MANY_REQUESTS);

        tenant.close();
        Waiting.forThe("connection's end")
                .until(() -> post("count_rows", "{}").body().equals(String.valueOf(ROWS)));
        Waiting.forThe("request's end")
                .until(() -> post("count_rows", "{}").body().equals(String.valueOf(ROWS)));
    }

    @Test
    void aUserAtTheLimitOfQueriesCanStillConnectAndKillThem() throws Exception {
        limit("'max_query_instances' = '1'");
        String id = tenant.row("SELECT connection_id() id").get("id");
        String count = "SELECT count(*) FROM " + table;
        CompletableFuture<Answer> running = CompletableFuture.supplyAsync(() -> {
            Answer answer;
            do {
                answer = tenant.attempt(endless());
            } while (answer.code() == LIMIT_REACHED);
            return answer;
        });

        try (Sql second = cluster.connect(user, "")) {
            Waiting.forThe("limit").until(() -> second.attempt(count).code() == LIMIT_REACHED);
            assertThat(second.attempt("DELETE FROM " + table).code()).isEqualTo(LIMIT_REACHED);
            assertThat(post("count_rows", "{}").statusCode()).isEqualTo(TOO_MANY_REQUESTS);
            assertSucceeded(sql.attempt(count));

            second.run("KILL QUERY " + id);
            assertThat(running.get().code()).isEqualTo(1317);
            assertSucceeded(second.attempt(count));
        }
    }

    /** The backend runs in this process. */
    @Test
    @EnabledOnOs(OS.LINUX)
    void withoutLimitsALongJoinStillGivesWayToAnotherUser() throws Exception {
        String id = tenant.row("SELECT connection_id() id").get("id");
        CompletableFuture<Answer> running = CompletableFuture.supplyAsync(() -> tenant.attempt(endless()));

        Waiting.forThe("low priority of the join").until(() -> ids("id = 1").size() == 1 && hasIdleQueryThread());

        sql.run("KILL QUERY " + id);
        assertThat(running.get().code()).isEqualTo(1317);
        assertThat(tenant.row("SELECT count(DISTINCT id) n FROM " + table).get("n"))
                .isEqualTo(String.valueOf(ROWS));
    }

    private static boolean hasIdleQueryThread() throws IOException {
        try (Stream<Path> threads = Files.list(Path.of("/proc/self/task"))) {
            for (Path thread : threads.toList()) {
                try {
                    // The 39th field after the name is the scheduling policy, and 5 is SCHED_IDLE.
                    if (Files.readString(thread.resolve("stat"))
                            .matches("(?s)\\d+ \\(engine-query\\)( \\S+){38} 5 .*")) {
                        return true;
                    }
                } catch (IOException ended) {
                    // It was another thread.
                }
            }
        }
        return false;
    }

    private void limit(String properties) throws SQLException {
        sql.run("SET PROPERTY FOR '" + user + "' " + properties);
    }
}
