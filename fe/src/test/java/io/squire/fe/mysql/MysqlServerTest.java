package io.squire.fe.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MysqlServerTest {
    private static final Duration LONG = Duration.ofMinutes(5);

    private final List<EchoSession> sessions = new CopyOnWriteArrayList<>();
    private MysqlServer server;

    @AfterEach
    void stop() {
        server.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "mariadb"})
    void driversSendAndReceivePacketsOfSeveralFrames(String driver) throws Exception {
        start();
        try (Connection connection = connect(driver, "root", "");
                var statement = connection.createStatement()) {
            for (String text :
                    List.of("", "größe 😀", "x".repeat(Packet.FULL_FRAME - 6), "y".repeat(Packet.FULL_FRAME + 9))) {
                statement.execute("echo " + text + ".");
                ResultSet result = statement.getResultSet();
                assertThat(result.next()).isTrue();
                assertThat(result.getString("text").equals(text + ".")).isTrue();
                assertThat(result.getObject("nothing")).isNull();
                assertThat(result.next()).isFalse();
            }
            assertRefused(() -> statement.execute("fail late"), 1317);
            assertRefused(() -> statement.execute("bug"), 1105);
            assertThat(connection.isValid(60)).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "mariadb"})
    void onlyRootWithoutAPasswordGetsIn(String driver) throws IOException {
        start();
        assertRefused(() -> connect(driver, "root", "guess").close(), 1045);
        assertRefused(() -> connect(driver, "ada", "").close(), 1045);
        assertThat(sessions).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"mysql, CACHING_SHA2_PASSWORD", "mariadb, MYSQL_NATIVE_PASSWORD"})
    void anAuthenticatorIsGivenWhatItNeedsToCheckAPassword(String driver, Authenticator.Method expected)
            throws Exception {
        start(
                ServerLimits.of(4),
                (user, method, nonce, proof) ->
                        method == expected && Arrays.equals(proof, scramble(method, nonce, "sesame")));
        try (Connection connection = connect(driver, "ada", "sesame")) {
            assertThat(connection.isValid(60)).isTrue();
        }
        assertRefused(() -> connect(driver, "ada", "barley").close(), 1045);
    }

    @Test
    void anUnknownMethodIsSwitchedAndAnUnknownDatabaseEndsTheLogin() throws IOException {
        start();
        try (RawClient client = new RawClient(server.port())) {
            assertThat(client.read()).contains(MysqlServer.VERSION);
            client.send(1, RawClient.response(Capabilities.OFFERED, "root", "other", "sha256_password"));
            assertThat(client.read()).startsWith("\u00fecaching_sha2_password\0");
            client.send(3, new byte[0]);
            assertThat(client.error()).isEqualTo(1049);
            assertThatThrownBy(client::read).isInstanceOf(EOFException.class);
        }
    }

    @Test
    void aRequestForTlsIsRefusedByName() throws IOException {
        start();
        try (RawClient client = new RawClient(server.port())) {
            client.read();
            client.send(1, Arrays.copyOf(RawClient.response(Capabilities.OFFERED | Capabilities.SSL, "", "", ""), 32));
            assertThat(client.read()).contains("does not offer TLS");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void eofPacketsAreSentOnlyToClientsThatExpectThem(boolean deprecated) throws IOException {
        start();
        try (RawClient client = RawClient.loggedIn(
                server.port(), Capabilities.OFFERED & ~(deprecated ? 0 : Capabilities.DEPRECATE_EOF))) {
            client.command(0x03, "echo a");
            assertThat(client.read()).isEqualTo("\2");
            assertThat(client.read() + client.read()).contains("text", "nothing");
            if (!deprecated) {
                assertThat(client.read()).isEqualTo("\u00fe\0\0\2\0");
            }
            assertThat(client.read()).isEqualTo("\1a\u00fb");
            assertThat(client.read()).isEqualTo(deprecated ? "\u00fe\0\0\2\0\0\0" : "\u00fe\0\0\2\0");
        }
    }

    @Test
    void pipelinedCommandsAreAnsweredInOrderAndRefusalsKeepTheConnection() throws IOException {
        start(new ServerLimits(4, 100, LONG, LONG), Authenticator.ROOT_WITHOUT_PASSWORD);
        try (RawClient client = RawClient.loggedIn(server.port(), Capabilities.OFFERED)) {
            client.command(0x16, "SELECT ?");
            client.command(0x19, "\1\0\0\0");
            client.command(0x63, "");
            client.command(0x03, "x".repeat(100));
            client.command(0x03, "echo \u00ff");
            client.command(0x02, "other");
            client.command(0x02, "known");
            client.command(0x1f, "");
            for (int expected : List.of(1295, 1047, 1153, 1105, 1049, 0, 0)) {
                assertThat(client.error()).isEqualTo(expected);
            }
            assertThat(sessions.get(0).resets).hasValue(1);
            for (int i = 0; i < 500; i++) {
                client.command(0x0e, "");
            }
            for (int i = 0; i < 500; i++) {
                assertThat(client.error()).isZero();
            }
            client.command(0x04, "t\0");
            assertThat(client.read()).contains("t_id");
            assertThat(client.read()).startsWith("\u00fe");
            client.command(0x09, "");
            assertThat(client.read()).contains("Threads: 1");
            client.command(0x01, "");
            assertThatThrownBy(client::read).isInstanceOf(EOFException.class);
        }
    }

    @Test
    void aConnectionBeyondTheLimitIsRefusedUntilOneEnds() throws IOException {
        start(ServerLimits.of(1), Authenticator.ROOT_WITHOUT_PASSWORD);
        try (RawClient first = RawClient.loggedIn(server.port(), Capabilities.OFFERED)) {
            assertThat(greetingError()).isEqualTo(1040);
        }
        await().atMost(LONG).until(() -> greetingError() == 0);
    }

    @Test
    void aClientThatNeverLogsInIsDropped() throws IOException {
        start(new ServerLimits(4, 100, Duration.ofMillis(50), LONG), Authenticator.ROOT_WITHOUT_PASSWORD);
        try (RawClient client = new RawClient(server.port())) {
            client.read();
            assertThatThrownBy(client::read).isInstanceOf(EOFException.class);
        }
    }

    @Test
    void anIdleClientIsDropped() throws IOException {
        start(new ServerLimits(4, 100, LONG, Duration.ofMillis(50)), Authenticator.ROOT_WITHOUT_PASSWORD);
        try (RawClient client = RawClient.loggedIn(server.port(), Capabilities.OFFERED)) {
            assertThatThrownBy(client::read).isInstanceOf(EOFException.class);
        }
    }

    @Test
    void aClientThatDoesNotReadHoldsUpOnlyItsOwnStatementAndItsLeavingIsNoticed() throws IOException {
        start();
        try (RawClient slow = RawClient.loggedIn(server.port(), Capabilities.OFFERED)) {
            slow.command(0x03, "flood");
            AtomicReference<CompletableFuture<Void>> seen = new AtomicReference<>();
            await().atMost(LONG).until(() -> {
                CompletableFuture<Void> flush = sessions.get(0).lastFlush.get();
                return flush == seen.getAndSet(flush) && !flush.isDone();
            });
            try (RawClient other = RawClient.loggedIn(server.port(), Capabilities.OFFERED)) {
                other.command(0x0e, "");
                assertThat(other.error()).isZero();
            }
        }
        await().atMost(LONG)
                .until(() -> sessions.get(0).closed.isDone()
                        && sessions.get(0).lastFlush.get().isDone());
    }

    private void start() throws IOException {
        start(ServerLimits.of(4), Authenticator.ROOT_WITHOUT_PASSWORD);
    }

    private void start(ServerLimits limits, Authenticator authenticator) throws IOException {
        server = MysqlServer.start(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                limits,
                authenticator,
                client -> {
                    EchoSession session = new EchoSession();
                    sessions.add(session);
                    return session;
                },
                Clock.systemUTC());
    }

    private int greetingError() throws IOException {
        try (RawClient client = new RawClient(server.port())) {
            return client.error();
        }
    }

    private Connection connect(String driver, String user, String password) throws SQLException {
        return DriverManager.getConnection("jdbc:" + driver + "://127.0.0.1:" + server.port() + "/", user, password);
    }

    private static void assertRefused(ThrowingCallable action, int code) {
        assertThatThrownBy(action)
                .isInstanceOfSatisfying(
                        SQLException.class, e -> assertThat(e.getErrorCode()).isEqualTo(code));
    }

    @SuppressWarnings("deprecation") // The older method is defined on SHA-1.
    private static byte[] scramble(Authenticator.Method method, byte[] nonce, String password) {
        boolean sha2 = method == Authenticator.Method.CACHING_SHA2_PASSWORD;
        HashFunction hash = sha2 ? Hashing.sha256() : Hashing.sha1();
        byte[] once = hash.hashString(password, StandardCharsets.UTF_8).asBytes();
        byte[] twice = hash.hashBytes(once).asBytes();
        byte[] mask = hash.hashBytes(sha2 ? Bytes.concat(twice, nonce) : Bytes.concat(nonce, twice))
                .asBytes();
        for (int i = 0; i < once.length; i++) {
            once[i] ^= mask[i];
        }
        return once;
    }
}
