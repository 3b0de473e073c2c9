package io.squire.regression.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Hold;
import io.squire.regression.cluster.Jobs;
import io.squire.regression.cluster.Signals;
import io.squire.regression.cluster.Sql;
import io.squire.regression.data.Column;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lance.Dataset;

/** browser/tour.mjs walks through the console in Chromium, and leaves screenshots in target/console. */
@Tag("browser")
class ConsoleBrowserTest {
    private static final String HTML_NAME = "<img src=x onerror=alert(1)>\"'&";

    private static final String HTML_TEXT =
            "<img src=x onerror=alert(1)> a \"garden\" hose's <mark>&amp;</mark> re\u0301sume\u0301 </td>";

    /** It begins like the name of another table. */
    private static final String LONG_NAME =
            "secrets_of_a_tenant_with_a_name_that_is_far_too_long_for_one_line_of_a_phone";

    @Test
    void aUserWatchesAndSteersAndAStrangerSeesNothing(@TempDir Path root) throws Exception {
        try (Cluster cluster = Cluster.start(
                        root,
                        options -> options.frontends(3)
                                .fe("lance_index_auto_settle", "false")
                                .fe("heartbeat_timeout_second", "4")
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
            addTablesToManage(cluster, sql);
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
            addDamagedTables(cluster, sql);
            String backend = String.valueOf(cluster.backends().get(0).process().pid());
            tour(
                    "free",
                    Map.of(
                            "CONSOLE",
                            cluster.console(),
                            "FRONTENDS",
                            frontends(cluster, sql),
                            "BACKEND_PID",
                            backend,
                            "HTML_TEXT",
                            HTML_TEXT,
                            "LONG_NAME",
                            LONG_NAME));
        }
    }

    /** A table whose name is a keyword has six versions, the first of them tagged. Another is one row ahead of its index. */
    private static void addTablesToManage(Cluster cluster, Sql sql) throws IOException, SQLException {
        OutsideWriter order = Table.numbers()
                .with(Column.text("body", row -> row == 7 ? HTML_TEXT : "an oak chair, number " + row))
                .with(Column.vector("v", 2))
                .create(cluster.dataset("order"), 10);
        for (long first = 10; first < 60; first += 10) {
            order.append(first, first + 10);
        }
        try (Dataset latest = Datasets.open(cluster.dataset("order"))) {
            latest.tags().create("first", 1);
        }
        OutsideWriter behind = Table.numbers().create(cluster.dataset(LONG_NAME), 10);
        sql.run("CREATE INDEX ON " + LONG_NAME + " (x)");
        behind.append(10, 11);
        sql.run("ADMIN SET FRONTEND CONFIG ('qe_slow_log_ms'='1')");
        assertThat(sql.rows("SELECT count(*) FROM events a JOIN events b ON a.id < b.id WHERE a.x != 4242"))
                .hasSize(1);
        sql.run("ADMIN SET FRONTEND CONFIG ('qe_slow_log_ms'='1000')");
    }

    private static void addDamagedTables(Cluster cluster, Sql sql) throws IOException, SQLException {
        Table.numbers().create(cluster.dataset("deleted"), 10);
        sql.run("CREATE INDEX orphan ON deleted (x)");
        MoreFiles.deleteRecursively(cluster.dataset("deleted"), RecursiveDeleteOption.ALLOW_INSECURE);
        Table.numbers().create(cluster.dataset("truncated"), 10);
        try (DirectoryStream<Path> manifests =
                Files.newDirectoryStream(cluster.dataset("truncated").resolve("_versions"), "*.manifest")) {
            for (Path manifest : manifests) {
                Files.write(manifest, Arrays.copyOf(Files.readAllBytes(manifest), 40));
            }
        }
        sql.run("REFRESH CATALOG lance");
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
