package io.squire.fe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.squire.common.secret.ClusterSecret;
import io.squire.fe.journal.Backups;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.ratis.client.RaftClient;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.retry.RetryPolicies;
import org.apache.ratis.thirdparty.io.grpc.StatusRuntimeException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Several frontends in this process, with a cluster secret. Processes that fail are in the regression module. */
class FrontendsTest {
    private static final String CATALOG = "CREATE CATALOG %s PROPERTIES ('type'='lance', 'warehouse'='/nowhere')";

    @TempDir
    Path dir;

    private final List<Integer> ports = new ArrayList<>();
    private final Map<Integer, Frontend> running = new TreeMap<>();

    @BeforeEach
    void choosePorts() throws IOException {
        Files.writeString(dir.resolve("secret"), "a secret of some length\n");
        // Below the range of outgoing connections, which could take a port while its frontend is down.
        for (int port = 10_000 + new Random().nextInt(4000); ports.size() < 4; port++) {
            try (ServerSocket free = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                ports.add(free.getLocalPort());
            } catch (BindException taken) {
                // The next may be free.
            }
        }
    }

    @AfterEach
    void stop() {
        running.values().forEach(Frontend::close);
    }

    @Test
    void aChangeOnOneHoldsOnAllAndMembersComeAndGo() throws Exception {
        for (int k = 0; k < 3; k++) {
            start(k);
        }
        root(0).run(CATALOG.formatted("c"), "CREATE USER ada IDENTIFIED BY 'pw'");
        for (int k = 0; k < 3; k++) {
            Client ada = new Client(running.get(k).queryPort(), "mysql", "user=ada&password=pw");
            try (Connection connection = ada.connect();
                    Statement session = connection.createStatement()) {
                for (int round = 0; round < 3; round++) {
                    root((k + round) % 3).run("GRANT SHOW_PRIV ON c.*.* TO ada");
                    assertThat(session.execute("SHOW CREATE CATALOG c")).isTrue();
                    root((k + round + 1) % 3).run("REVOKE SHOW_PRIV ON c.*.* FROM ada");
                    assertThatThrownBy(() -> session.execute("SELECT * FROM c.db.t"))
                            .hasMessageContaining("Access denied");
                }
            }
        }
        List<CompletableFuture<Integer>> rivals = IntStream.range(0, 6)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> root(i % 3).refusal("GRANT SELECT_PRIV ON c.db.t" + i + " TO ada"),
                        task -> new Thread(task).start()))
                .toList();
        assertThat(rivals.stream().map(CompletableFuture::join)).containsOnly(0);
        assertThat(root(1).run("SHOW GRANTS FOR ada").get(5).split(";", -1)).hasSize(6);
        root(1).run("ADMIN SET FRONTEND CONFIG ('max_failed_logins'='77')");
        assertThat(root(2).run("ADMIN SHOW FRONTEND CONFIG LIKE 'max_failed_logins'"))
                .contains("77");
        assertOnlyHoldersOfTheSecretAreAnswered();

        // The log has long been cut, so the newcomer needs a snapshot.
        start(3);
        root(0).run("ALTER SYSTEM ADD FOLLOWER '" + address(3) + "'");
        assertThat(root(3).run("SHOW ALL GRANTS")).isEqualTo(root(0).run("SHOW ALL GRANTS"));
        List<String> listed = root(3).run("SHOW FRONTENDS");
        int leader = ports.indexOf(Integer.valueOf(listed.get(listed.indexOf("LEADER") - 3)));
        int other = leader == 3 ? 0 : 3;
        root(other).run("ALTER SYSTEM DROP FOLLOWER '" + address(leader) + "'");
        running.remove(leader).close();
        root(other).run(CATALOG.formatted("d"));

        running.remove(other).close();
        start(other);
        assertThat(root(other).run("SHOW CATALOGS")).contains("c", "d");
        assertThat(root(other).run("SHOW FRONTENDS"))
                .containsOnlyOnce("LEADER")
                .doesNotContain(ports.get(leader).toString(), "No answer");

        running.remove(other).close();
        assertThatThrownBy(() -> TestFrontend.start(dir.resolve("fe" + other), Clock.systemUTC(), Map.of()))
                .hasMessageContaining("know this one as " + address(other));
    }

    @Test
    void aBackupRestoresCatalogsAndUsersIntoAnEmptyJournalOnly() throws Exception {
        String[] listings = {"SHOW CATALOGS", "SHOW ALL GRANTS"};
        Path backup;
        List<String> before;
        try (Frontend first = TestFrontend.start(dir.resolve("first"), Clock.systemUTC(), Map.of())) {
            Client root = Client.root(first);
            root.run(CATALOG.formatted("c"), "CREATE USER ada IDENTIFIED BY 'pw'", "GRANT ALL ON c.*.* TO ada");
            before = root.run(listings);
            backup = Path.of(root.run("ADMIN BACKUP JOURNAL").get(0));
            root.run("DROP USER ada");
        }
        assertThatThrownBy(() -> Backups.restore(backup, dir.resolve("first/meta")))
                .hasMessageContaining("exists");
        Path cut =
                Files.writeString(dir.resolve("cut"), Files.readString(backup).substring(0, 80));
        assertThatThrownBy(() -> Backups.restore(cut, dir.resolve("second/meta")))
                .hasMessageContaining("damaged or incomplete");

        Backups.restore(backup, dir.resolve("second/meta"));
        try (Frontend second = TestFrontend.start(dir.resolve("second"), Clock.systemUTC(), Map.of())) {
            assertThat(Client.root(second).run(listings)).isEqualTo(before);
            assertThat(new Client(second.queryPort(), "mysql", "user=ada&password=pw").refusal("SWITCH c"))
                    .isZero();
        }
    }

    @Test
    void theJournalDoesNotListenBeyondLoopbackWithoutTheSecret() {
        // An address kept for documentation, which no machine has.
        assertThatThrownBy(() -> TestFrontend.start(
                        dir, Clock.systemUTC(), Map.of("bind_address", "192.0.2.1", "frontends", "192.0.2.1:9010")))
                .hasMessageContaining("set cluster_secret_file");
    }

    private void assertOnlyHoldersOfTheSecretAreAnswered() throws IOException {
        Path wrong = Files.writeString(dir.resolve("wrong"), "another secret, as long");
        ClusterSecret ours =
                ClusterSecret.read(Optional.of(dir.resolve("secret"))).orElseThrow();
        ClusterSecret theirs = ClusterSecret.read(Optional.of(wrong)).orElseThrow();
        assertThat(isAnswered(new GrpcTlsConfig(ours.keyManager(), ours.trustManager(), true)))
                .isTrue();
        // These trust the server, so it is the server that refuses.
        assertThat(isAnswered(new GrpcTlsConfig(theirs.keyManager(), ours.trustManager(), true)))
                .isFalse();
        assertThat(isAnswered(new GrpcTlsConfig(null, ours.trustManager(), false)))
                .isFalse();
        assertThat(isAnswered(null)).isFalse();
    }

    private boolean isAnswered(GrpcTlsConfig tls) {
        RaftPeer peer = RaftPeer.newBuilder()
                .setId(address(0).replace(':', '_'))
                .setAddress(address(0))
                .build();
        Parameters parameters = new Parameters();
        if (tls != null) {
            GrpcConfigKeys.TLS.setConf(parameters, tls);
        }
        try (RaftClient client = RaftClient.newBuilder()
                .setRaftGroup(RaftGroup.valueOf(RaftGroupId.randomId(), peer))
                .setProperties(new RaftProperties())
                .setParameters(parameters)
                .setRetryPolicy(RetryPolicies.noRetry())
                .build()) {
            return !client.getGroupManagementApi(peer.getId())
                    .list()
                    .getGroupIds()
                    .isEmpty();
        } catch (IOException | StatusRuntimeException e) {
            return false;
        }
    }

    private void start(int k) throws IOException {
        running.put(
                k,
                TestFrontend.start(
                        dir.resolve("fe" + k),
                        Clock.systemUTC(),
                        Map.of(
                                "edit_log_port", ports.get(k).toString(),
                                "frontends", String.join(",", address(0), address(1), address(2)),
                                "cluster_secret_file", dir.resolve("secret").toString(),
                                "edit_log_roll_num", "5")));
    }

    private String address(int k) {
        return "127.0.0.1:" + ports.get(k);
    }

    private Client root(int k) {
        return Client.root(running.get(k));
    }
}
