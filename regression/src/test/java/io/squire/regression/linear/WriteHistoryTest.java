package io.squire.regression.linear;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.cli.local.LocalCluster;
import io.squire.cli.local.LocalNode;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Hold;
import io.squire.regression.cluster.Signals;
import io.squire.regression.cluster.Sql;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.s3.S3Server;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Concurrent reads and writes must be linearizable: none that was acknowledged is lost, and none that was refused appears. */
class WriteHistoryTest {
    private static final List<String> STEPS =
            List.of("be.write.staged", "be.write.checked", "be.write.written", "be.write.reply");

    @TempDir
    Path root;

    @Test
    void theCheckTellsALostOrRefusedWriteFromOneWithAnUnknownOutcome() {
        Call written = new Call(Call.Kind.REPLACE, 0, 1, true, 0, 10);
        Call unknown = new Call(Call.Kind.REPLACE, 0, 2, true, 11, Call.NEVER);

        assertThat(Linearizability.holds(List.of(written, read(Call.ABSENT, 5), read(1, 20))))
                .isTrue();
        assertThat(Linearizability.holds(List.of(written, read(Call.ABSENT, 20))))
                .isFalse();
        assertThat(Linearizability.holds(List.of(written, read(2, 20)))).isFalse();
        assertThat(Linearizability.holds(List.of(written, unknown, read(1, 20), read(2, 30))))
                .isTrue();
        assertThat(Linearizability.holds(List.of(written, unknown, read(2, 20), read(1, 30))))
                .isFalse();
        assertThat(Linearizability.holds(List.of(written, new Call(Call.Kind.INSERT, 0, 2, true, 20, 30))))
                .isFalse();
    }

    @Test
    void onOneBackendTheyAreAndStaleReadsAreCaught() throws Exception {
        try (Cluster cluster = Cluster.inProcess(root);
                Sql sql = cluster.connect()) {
            assertThat(unexplained(sql, cluster, "t", "", 500)).isEmpty();
            assertThat(unexplained(sql, cluster, "stale", " FOR VERSION AS OF 1", 100))
                    .isNotEmpty();
        }
    }

    /** The journal has three members, so that it survives the loss of its leader. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @EnabledIfSystemProperty(named = "squire.write.faults", matches = "\\d+")
    void theyAreThroughKillsFreezesAndFailovers(boolean onS3) throws Exception {
        try (S3Server store = new S3Server();
                Cluster cluster = Cluster.start(
                        root, options -> options.frontends(3).backends(2).fe("heartbeat_timeout_second", "2"))) {
            String table = (onS3 ? "s3" : "lance") + ".`default`.t";
            try (Sql sql = cluster.connect()) {
                sql.run("CREATE CATALOG s3 PROPERTIES ('type'='lance', 'warehouse'='%s', %s)"
                        .formatted(store.directory("w").uri(), store.properties()));
            }
            listsAtOnceEverywhere(cluster, table);
            try (Clients clients = new Clients(table, Lists.transform(cluster.frontends(), LocalNode::port), "")) {
                Random random = new Random(1);
                for (int fault = 0; fault < Integer.getInteger("squire.write.faults"); fault++) {
                    awaitMore(clients, 40);
                    strike(cluster, fault, random);
                    cluster.awaitHealthy();
                }
                awaitMore(clients, 40);
                try (Sql sql = cluster.connect()) {
                    assertThat(clients.finish(sql)).isEmpty();
                }
                System.out.println((onS3 ? "On S3: " : "On a disk: ") + clients.endings());
            }
        }
    }

    private static void listsAtOnceEverywhere(Cluster cluster, String table) throws SQLException {
        String show = "SHOW TABLES FROM " + table.substring(0, table.lastIndexOf('.'));
        try (Sql first = cluster.connect();
                Sql second = Sql.connect(
                        LocalCluster.HOST, cluster.frontends().get(1).port())) {
            first.run("CREATE TABLE " + table + "0 (id INT)");
            assertThat(second.rows(show)).hasSize(1);
            first.run(creation(table));
            assertThat(second.rows(show)).hasSize(2);
            first.run("DROP TABLE " + table + "0");
            assertThat(second.rows(show)).hasSize(1);
        }
    }

    /** Kills or freezes the backend that is at some step of a write, or the leading frontend. */
    private static void strike(Cluster cluster, int fault, Random random) throws Exception {
        boolean kills = fault % 2 == 0;
        ProcessHandle victim;
        if (fault % 6 < 4) {
            try (Hold hold = cluster.hold(STEPS.get(random.nextInt(STEPS.size())))) {
                victim = hold.awaitReached();
                Signals.send(kills ? "KILL" : "STOP", victim);
            }
        } else {
            victim = Waiting.forThe("leader")
                    .ignoreExceptions()
                    .until(() -> leader(cluster), Objects::nonNull)
                    .process();
            Signals.send(kills ? "KILL" : "STOP", victim);
        }
        // Long enough for another node to take over, and for a frozen one to wake up behind the others.
        Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(5));
        Signals.thaw(victim);
    }

    private static LocalNode leader(Cluster cluster) throws SQLException {
        try (Sql sql = cluster.connect()) {
            long port = sql.rows("SHOW FRONTENDS").stream()
                    .filter(row -> row.get("IsMaster").equals("true"))
                    .findFirst()
                    .orElseThrow()
                    .number("QueryPort");
            return cluster.frontends().stream()
                    .filter(node -> node.port() == port)
                    .findFirst()
                    .orElseThrow();
        }
    }

    private static List<Integer> unexplained(Sql sql, Cluster cluster, String name, String readSuffix, int writes)
            throws Exception {
        String table = "lance.`default`." + name;
        sql.run(creation(table));
        try (Clients clients = new Clients(table, List.of(cluster.port()), readSuffix)) {
            awaitMore(clients, writes);
            return clients.finish(sql);
        }
    }

    private static void awaitMore(Clients clients, int writes) {
        int goal = clients.acknowledged() + writes;
        Waiting.forThe("writes").until(() -> clients.acknowledged() >= goal);
    }

    private static String creation(String table) {
        return "CREATE TABLE " + table + " (id INT PRIMARY KEY, v BIGINT)";
    }

    private static Call read(long value, long start) {
        return new Call(Call.Kind.READ, value, 0, true, start, start + 1);
    }
}
