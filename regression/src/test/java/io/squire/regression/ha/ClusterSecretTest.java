package io.squire.regression.ha;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.squire.be.Backend;
import io.squire.be.BeConfig;
import io.squire.common.config.Config;
import io.squire.common.secret.ClusterSecret;
import io.squire.common.secret.SecretFile;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Sql;
import io.squire.regression.data.Table;
import io.squire.thrift.BackendService;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterSecretTest {
    @TempDir
    Path dir;

    @Test
    void aLocalClusterWorksOverMutualTlsAndACallerWithoutTheSecretGetsNoAnswer() throws Exception {
        Path file = Files.writeString(dir.resolve("secret"), "\uFEFFa secret of some length\r\n");
        ClusterSecret ours = ClusterSecret.read(
                        Optional.of(Files.writeString(dir.resolve("same"), "a secret of some length")))
                .orElseThrow();
        ClusterSecret theirs = ClusterSecret.read(
                        Optional.of(Files.writeString(dir.resolve("other"), "another secret, as long")))
                .orElseThrow();
        try (Cluster cluster = Cluster.start(
                        dir,
                        options -> options.frontends(2)
                                .fe("cluster_secret_file", file.toString())
                                .be("cluster_secret_file", file.toString()));
                Sql sql = cluster.connect()) {
            Table.numbers().create(cluster.dataset("t"), 100);
            sql.run("CREATE INDEX i ON t (x) USING BTREE");
            assertThat(sql.column("id", "SELECT id FROM t WHERE x = 7")).containsExactly("7");
            assertThat(sql.column("Alive", "SHOW FRONTENDS")).containsExactly("true", "true");

            int port = cluster.backends().get(0).port();
            ping(port, plain -> ours.secure(plain, true));
            assertThatThrownBy(() -> ping(port, plain -> plain)).isInstanceOfAny(IOException.class, TException.class);
            // These trust the backend, so it is the backend that refuses.
            for (KeyManager[] keys : List.of(new KeyManager[0], new KeyManager[] {theirs.keyManager()})) {
                SSLContext context = SSLContext.getInstance("TLS");
                context.init(keys, new TrustManager[] {ours.trustManager()}, null);
                assertThatThrownBy(() ->
                                ping(port, plain -> context.getSocketFactory().createSocket(plain, null, port, true)))
                        .isInstanceOfAny(IOException.class, TException.class);
            }
        }
    }

    @Test
    void aLocalClusterIsClosedByDefault() throws Exception {
        try (Cluster cluster = Cluster.start(dir)) {
            Path file = dir.resolve("cluster/cluster.secret");
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                    .isEqualTo("rw-------");
            ClusterSecret ours = ClusterSecret.read(Optional.of(file)).orElseThrow();
            SecretFile.ensure(dir.resolve("other"));
            ClusterSecret theirs =
                    ClusterSecret.read(Optional.of(dir.resolve("other"))).orElseThrow();

            int port = cluster.backends().get(0).port();
            ping(port, plain -> ours.secure(plain, true));
            assertThatThrownBy(() -> ping(port, plain -> plain)).isInstanceOfAny(IOException.class, TException.class);
            assertThatThrownBy(() -> ping(port, plain -> theirs.secure(plain, true)))
                    .hasMessageContaining("give all nodes the same");
        }
    }

    @Test
    void aSecretThatOthersCanReadIsTightenedAndKept() throws IOException {
        Path file = Files.writeString(dir.resolve("secret"), "a secret of some length");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("r--r--r--"));

        assertThat(ClusterSecret.read(Optional.of(file))).isPresent();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("r--r-----");

        SecretFile.ensure(file);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("r--------");
        assertThat(file).hasContent("a secret of some length");
    }

    @Test
    void aBackendDoesNotListenBeyondLoopbackWithoutAGoodSecret() throws IOException {
        // An address kept for documentation, which no machine has.
        Map<String, String> settings = new HashMap<>(Map.of("bind_address", "192.0.2.1", "work_dir", dir.toString()));
        assertThatThrownBy(() -> Backend.start(Config.of(BeConfig.KEYS, settings), Clock.systemUTC()))
                .hasMessageContaining("set cluster_secret_file");
        settings.put(
                "cluster_secret_file",
                Files.writeString(dir.resolve("short"), "hunter2").toString());
        assertThatThrownBy(() -> Backend.start(Config.of(BeConfig.KEYS, settings), Clock.systemUTC()))
                .hasMessageContaining("fewer than 16")
                .hasMessageNotContaining("hunter2");
    }

    private interface Wrapping {
        Socket over(Socket plain) throws IOException;
    }

    private static void ping(int port, Wrapping wrapping) throws IOException, TException {
        try (Socket plain = new Socket(InetAddress.getLoopbackAddress(), port)) {
            new BackendService.Client(new TBinaryProtocol(new TSocket(wrapping.over(plain)))).ping();
        }
    }
}
