package io.squire.fe.mysql;

import static io.squire.fe.mysql.EchoServer.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Uninterruptibles;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.util.SelfSignedCertificate;
import io.squire.fe.service.Authenticator;
import io.squire.fe.session.ClientSession;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MysqlServerTest {
    private static final Duration LONG = Duration.ofMinutes(5);

    private EchoServer server;

    @AfterEach
    void stop() {
        server.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "mariadb"})
    void driversSendAndReceivePacketsOfSeveralFrames(String driver) throws Exception {
        start();
        try (Connection connection = server.connect(driver, "");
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

    @Test
    void anUnknownMethodIsSwitchedAndAnUnknownDatabaseEndsTheLogin() throws IOException {
        start();
        try (RawClient client = new RawClient(server.port())) {
            assertThat(client.read()).contains(ClientSession.VERSION);
            client.send(1, RawClient.response(Capabilities.OFFERED, "root", "other", "sha256_password"));
            assertThat(client.read()).startsWith("\u00fecaching_sha2_password\0");
            client.send(3, new byte[0]);
            assertThat(client.error()).isEqualTo(1049);
            assertThatThrownBy(client::read).isInstanceOf(EOFException.class);
        }
    }

    @Test
    void aTlsHandshakeThatArrivesWhileTheServerStillGreetsIsAnswered() throws Exception {
        CountDownLatch sent = new CountDownLatch(1);
        SelfSignedCertificate own = new SelfSignedCertificate();
        Tls tls = new Tls(
                Optional.of(SslContextBuilder.forServer(own.key(), own.cert()).build()), false);
        own.delete();
        server = new EchoServer(ServerLimits.of(4, 0), tls, new Authenticator() {
            @Override
            public void catchUp() {
                Uninterruptibles.awaitUninterruptibly(sent);
            }

            @Override
            public long authenticate(Attempt attempt) {
                return 0;
            }
        });
        SSLEngine engine = SSLContext.getDefault().createSSLEngine();
        engine.setUseClientMode(true);
        ByteBuffer hello = ByteBuffer.allocate(engine.getSession().getPacketBufferSize());
        engine.wrap(ByteBuffer.allocate(0), hello);
        try (RawClient client = new RawClient(server.port())) {
            client.send(1, Arrays.copyOf(RawClient.response(Capabilities.OFFERED | Capabilities.SSL, "", "", ""), 32));
            client.sendUnframed(ByteBufUtil.getBytes(Unpooled.wrappedBuffer(hello.flip())));
            sent.countDown();
            assertThat(client.read()).contains(ClientSession.VERSION);
            assertThat(client.readByte())
                    .as("the type of a TLS handshake record")
                    .isEqualTo(22);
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

    @Test
    void eofPacketsEndTheColumnsAndTheRows() throws IOException {
        start();
        try (RawClient client = RawClient.loggedIn(server.port(), Capabilities.OFFERED)) {
            client.command(0x03, "echo a");
            assertThat(client.read()).isEqualTo("\2");
            assertThat(client.read() + client.read()).contains("text", "nothing");
            assertThat(client.read()).isEqualTo("\u00fe\0\0\2\0");
            assertThat(client.read()).isEqualTo("\1a\u00fb");
            assertThat(client.read()).isEqualTo("\u00fe\0\0\2\0");
        }
    }

    @Test
    void pipelinedCommandsAreAnsweredInOrderAndRefusalsKeepTheConnection() throws IOException {
        start(new ServerLimits(4, 100, LONG, LONG, 0));
        try (RawClient client = RawClient.loggedIn(server.port(), Capabilities.OFFERED)) {
            client.command(0x17, "\1\0\0\0");
            client.command(0x19, "\1\0\0\0");
            client.command(0x63, "");
            client.command(0x03, "x".repeat(100));
            client.command(0x03, "echo \u00ff");
            client.command(0x02, "other");
            client.command(0x02, "known");
            client.command(0x1f, "");
            for (int expected : List.of(1243, 1047, 1153, 1105, 1049, 0, 0)) {
                assertThat(client.error()).isEqualTo(expected);
            }
            assertThat(server.sessions.get(0).resets).hasValue(1);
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
        start(ServerLimits.of(1, 0));
        try (RawClient first = RawClient.loggedIn(server.port(), Capabilities.OFFERED)) {
            assertThat(greetingError()).isEqualTo(1040);
        }
        await().atMost(LONG).until(() -> greetingError() == 0);
    }

    @Test
    void aClientThatNeverLogsInIsDropped() throws IOException {
        start(new ServerLimits(4, 100, Duration.ofMillis(50), LONG, 0));
        try (RawClient client = new RawClient(server.port())) {
            client.read();
            assertThatThrownBy(client::read).isInstanceOf(EOFException.class);
        }
    }

    @Test
    void anIdleClientIsDropped() throws IOException {
        start(new ServerLimits(4, 100, LONG, Duration.ofMillis(50), 0));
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
                CompletableFuture<Void> flush = server.sessions.get(0).lastFlush.get();
                return flush == seen.getAndSet(flush) && !flush.isDone();
            });
            try (RawClient other = RawClient.loggedIn(server.port(), Capabilities.OFFERED)) {
                other.command(0x0e, "");
                assertThat(other.error()).isZero();
            }
        }
        await().atMost(LONG)
                .until(() -> server.sessions.get(0).closed.isDone()
                        && server.sessions.get(0).lastFlush.get().isDone());
    }

    private void start() throws IOException {
        start(ServerLimits.of(4, 0));
    }

    private void start(ServerLimits limits) throws IOException {
        server = new EchoServer(limits, Tls.OFF, EchoServer.ANYONE);
    }

    private int greetingError() throws IOException {
        try (RawClient client = new RawClient(server.port())) {
            return client.error();
        }
    }
}
