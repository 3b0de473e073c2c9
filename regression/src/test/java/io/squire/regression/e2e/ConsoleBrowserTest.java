package io.squire.regression.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Hold;
import io.squire.regression.cluster.Jobs;
import io.squire.regression.cluster.Signals;
import io.squire.regression.cluster.Sql;
import io.squire.regression.data.Column;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** browser/tour.mjs walks through the console in Chromium, and leaves screenshots in target/console. */
@Tag("browser")
class ConsoleBrowserTest {
    private static final String HTML_NAME = "<img src=x onerror=alert(1)>\"'&";

    @Test
    void aUserWatchesAndSteersAndAStrangerSeesNothing(@TempDir Path root) throws Exception {
        try (Cluster cluster = Cluster.start(
                        root,
                        options -> options.frontends(3)
                                .fe("lance_index_auto_settle", "false")
                                .be("lance_index_mutation_worker_max_concurrency", "3"));
                Sql sql = cluster.connect()) {
            OutsideWriter outside =
                    Table.numbers().with(Column.vector("v", 8)).create(cluster.dataset("secrets"), 1000);
            Jobs jobs = new Jobs(cluster, "secrets");
            sql.run("CREATE USER stranger IDENTIFIED BY 'sesame'");
            sql.run("CREATE USER reader");
            sql.run("GRANT SELECT ON lance.*.* TO reader");
            OutsideWriter events = Table.numbers().create(cluster.dataset("events"), 10);
            for (long first = 10; first < 200; first += 10) {
                events.append(first, first + 10);
            }
            sql.run("REFRESH CATALOG lance");
            sql.run("CREATE INDEX by_x ON secrets (x) USING BTREE");
            outside.append(1000, 1050);
            sql.run("CREATE INDEX `" + HTML_NAME
                    + "` ON secrets (v) USING ANN PROPERTIES ('max_lag'='5s', 'target_recall'='0.9')");
            try (Hold hold = cluster.hold("worker.commit.write")) {
                CompletableFuture<Answer> lost = cluster.submit("CREATE INDEX by_y ON secrets (y) USING BITMAP");
                Signals.kill(hold.awaitReached());
                assertThat(lost.get().code()).isEqualTo(5104);
            }
            String unknown = jobs.await("State", "UNKNOWN").get("JobId");

            try (Hold hold = cluster.hold("worker.stage.built")) {
                CompletableFuture<Answer> held = cluster.submit("CREATE INDEX by_id ON secrets (id) USING BTREE");
                hold.awaitReached();
                tour(
                        "held",
                        Map.of(
                                "CONSOLE",
                                cluster.console(),
                                "TABLE",
                                "secrets",
                                "HTML_NAME",
                                HTML_NAME,
                                "UNKNOWN_JOB",
                                unknown,
                                "RUNNING_JOB",
                                jobs.await("State", "RUNNING").get("JobId")));
                assertThat(held.get().code()).isEqualTo(5108);
            }

            assertThat(sql.row("SHOW LANCE INDEX JOB " + unknown).cells())
                    .containsEntry("ForceActor", "root")
                    .containsEntry("ForceNote", "I \"looked\" <b>myself</b>");
            assertThat(cluster.auditLog()).content().contains("CANCEL LANCE INDEX JOB", "FORCE_RELEASE");
            tour("free", Map.of("CONSOLE", cluster.console(), "FRONTENDS", frontends(cluster, sql)));
        }
    }

    private static String frontends(Cluster cluster, Sql sql) throws SQLException {
        Map<String, String> httpPorts = sql.rows("SHOW FRONTENDS").stream()
                .collect(Collectors.toMap(row -> row.get("QueryPort"), row -> row.get("HttpPort")));
        return cluster.frontends().stream()
                .map(node -> "{\"port\":\"%d\",\"pid\":%d,\"console\":\"http://127.0.0.1:%s/\"}"
                        .formatted(node.port(), node.process().pid(), httpPorts.get(String.valueOf(node.port()))))
                .collect(Collectors.joining(",", "[", "]"));
    }

    private static void tour(String part, Map<String, String> environment) throws IOException, InterruptedException {
        ProcessBuilder tour = new ProcessBuilder("node", "browser/tour.mjs", part).redirectErrorStream(true);
        tour.environment().putAll(environment);
        Process browser = tour.start();
        String output = new String(browser.getInputStream().readAllBytes(), UTF_8);
        assertThat(browser.waitFor()).as(output).isZero();
    }
}
