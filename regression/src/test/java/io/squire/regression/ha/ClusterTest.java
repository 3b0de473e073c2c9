package io.squire.regression.ha;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.fe.state.Levelled;
import io.squire.regression.cluster.Deployment;
import io.squire.regression.cluster.Hold;
import io.squire.regression.cluster.Node;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Signals;
import io.squire.regression.cluster.Sql;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.Table;
import io.squire.regression.stub.Behaviour;
import io.squire.regression.stub.StubBackend;
import io.squire.thrift.TLanceIndexMutationRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Three frontends and two backends under load. The tests share them, and the upgrade comes last. */
@EnabledOnOs(OS.LINUX)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Timeout(value = 30, unit = TimeUnit.MINUTES)
class ClusterTest {
    private static final int ROUNDS = Integer.getInteger("squire.failovers", 1);
    private static final Optional<Path> PREVIOUS =
            Optional.ofNullable(System.getProperty("squire.previous")).map(Path::of);
    private static final boolean EVERY_NODE = ROUNDS > 1 || PREVIOUS.isPresent();
    private static final String MUTATE = "lance_index_mutate";

    private static Deployment cluster;
    private static StubBackend stub;
    private static final Multiset<String> sends = ConcurrentHashMultiset.create();

    @BeforeAll
    static void start(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path root) throws Exception {
        cluster = Deployment.start(root, 2, PREVIOUS);
        stub = new StubBackend(cluster.backends().get(0).port());
        stub.on(MUTATE, exchange -> {
            TLanceIndexMutationRequest request = exchange.request(TLanceIndexMutationRequest.class);
            sends.add(request.getDataset_uri() + " " + request.getIndex_name());
            return exchange.forward();
        });
        run("ALTER SYSTEM ADD BACKEND '" + stub.address() + "'");
        cluster.awaitWhole();
    }

    @AfterAll
    static void stop() throws IOException {
        stub.close();
        cluster.close();
    }

    @Test
    @Order(1)
    void ddlOutlivesALeaderThatIsKilledFrozenOrCutOff() throws Exception {
        try (Load load = new Load(cluster, "failover")) {
            load.startDdl();
            for (int round = 0; round < ROUNDS; round++) {
                for (String fault : List.of("killed", "frozen", "cut off")) {
                    int leader = cluster.awaitWhole();
                    Node node = cluster.frontends().get(leader);
                    load.awaitDdl();
                    switch (fault) {
                        case "killed" -> Signals.kill(node.process());
                        case "frozen" -> Signals.freeze(node.process());
                        default -> cluster.network().isolate(leader);
                    }
                    System.out.println("Leader " + fault + ": DDL worked again after "
                            + load.awaitDdl().toMillis() + " ms");
                    switch (fault) {
                        case "killed" -> node.start(PREVIOUS);
                        case "frozen" -> Signals.thaw(node.process());
                        default -> cluster.network().heal();
                    }
                }
            }
            System.out.println(load.verify());
        }
        assertThat(sends).isNotEmpty().doesNotHaveDuplicates();
    }

    @Test
    @Order(2)
    void aCommitThatADeposedLeaderHadBegunNeverLands() throws Exception {
        Table.numbers().create(cluster.dataset("deposed"), 100);
        int leader = cluster.awaitWhole();
        Node node = cluster.frontends().get(leader);
        try (Sql sql = cluster.connect((leader + 1) % 3);
                Hold beforeSend = cluster.hold("fe.commit.journalled")) {
            sql.run("SET lance_index_async = true");
            String job = sql.row("CREATE INDEX i ON deposed (x) USING BTREE").get("JobId");
            assertThat(beforeSend.awaitReached()).isEqualTo(node.process());
            Signals.freeze(node.process());
            beforeSend.release();
            try {
                Waiting.forThe("seal")
                        .until(() -> sql.row("SHOW LANCE INDEX JOB " + job)
                                .get("State")
                                .equals("NOT_COMMITTED"));
            } finally {
                Signals.thaw(node.process());
            }
            cluster.awaitWhole();
            try (Sql woken = cluster.connect(leader)) {
                assertThat(woken.attempt("WAIT LANCE INDEX JOB " + job).code()).isEqualTo(5108);
                woken.run("CREATE INDEX other ON deposed (y) USING BTREE");
            }
        }
        assertThat(Datasets.indexNames(cluster.dataset("deposed"))).containsExactly("other");
    }

    @Test
    @Order(3)
    void aRollingUpgradeFailsNoReadAndReportsNothingFalse() throws Exception {
        stub.on("heartbeat", Behaviour.NAMES_NO_METHODS);
        stub.on("lance_index_stage", Behaviour.LACKS_METHOD);
        stub.on(MUTATE, Behaviour.MUTATE_NOT_IMPLEMENTED);
        try (Load load = new Load(cluster, "upgrade")) {
            // The stub drops the fields that this checkout has retired, and which the reads of an earlier release need.
            if (PREVIOUS.isEmpty()) {
                load.startReads();
            }
            load.startDdl();
            int sent = stub.calls(MUTATE);
            Waiting.forThe("old backend to refuse").until(() -> stub.calls(MUTATE) > sent);

            run("ALTER SYSTEM ADD BACKEND '" + cluster.backends().get(1).address() + "'");
            cluster.awaitWhole();
            load.awaitDdl();
            load.awaitDdl();
            int sentWhileMixed = stub.calls(MUTATE);
            load.awaitDdl();
            load.awaitDdl();
            assertThat(stub.calls(MUTATE)).isEqualTo(sentWhileMixed);

            run("ALTER SYSTEM DECOMMISSION BACKEND '" + stub.address() + "'");
            Waiting.forThe("old backend to go").until(() -> run("SHOW BACKENDS").size() == 1);
            run("ALTER SYSTEM ADD BACKEND '" + cluster.backends().get(0).address() + "'");
            if (PREVIOUS.isPresent()) {
                cluster.awaitWhole();
                load.startReads();
            }
            Iterable<Node> restarted = EVERY_NODE
                    ? Iterables.concat(cluster.backends(), cluster.frontends())
                    : List.of(cluster.backends().get(1), cluster.frontends().get(cluster.awaitWhole()));
            for (Node node : restarted) {
                cluster.awaitWhole();
                // Only upgraded frontends show the level.
                if (PREVIOUS.isPresent() && node == cluster.frontends().get(2)) {
                    List<Long> readable = run("SHOW FRONTENDS").stream()
                            .map(row -> row.number("ReadsLevel"))
                            .sorted()
                            .toList();
                    assertThat(readable.subList(1, 3)).containsOnly((long) Levelled.HIGHEST);
                    Waiting.forThe("level to stay")
                            .during(Duration.ofSeconds(3))
                            .until(() -> run("SHOW FRONTENDS").stream()
                                    .allMatch(row -> row.number("JournalLevel") == readable.get(0)));
                }
                node.stop();
                load.awaitDdl();
                node.start(Optional.empty());
            }
            cluster.awaitWhole();
            Waiting.forThe("level to rise")
                    .until(() -> run("SHOW FRONTENDS").get(0).number("JournalLevel") == Levelled.HIGHEST);
            System.out.println(load.verify());
            assertThat(load.reads()).isPositive();
        }
    }

    @CanIgnoreReturnValue
    private static List<Row> run(String statement) throws SQLException {
        try (Sql sql = cluster.connect(0)) {
            return sql.rows(statement);
        }
    }
}
