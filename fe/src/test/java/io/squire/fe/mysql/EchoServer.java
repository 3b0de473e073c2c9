package io.squire.fe.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.squire.fe.service.Authenticator;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A server of {@link EchoSession}s on a free loopback port. */
final class EchoServer implements AutoCloseable {
    static final Authenticator ANYONE = attempt -> 0;

    final List<EchoSession> sessions = new CopyOnWriteArrayList<>();
    private final MysqlServer server;

    EchoServer(ServerLimits limits, Tls tls, Authenticator authenticator) throws IOException {
        server = MysqlServer.start(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                limits,
                tls,
                authenticator,
                client -> {
                    EchoSession session = new EchoSession(true);
                    sessions.add(session);
                    return session;
                },
                Clock.systemUTC());
    }

    int port() {
        return server.port();
    }

    Connection connect(String driver, String options) throws SQLException {
        return DriverManager.getConnection("jdbc:" + driver + "://127.0.0.1:" + port() + "/?user=root&" + options);
    }

    static void assertRefused(ThrowingCallable action, int code) {
        assertThatThrownBy(action)
                .isInstanceOfSatisfying(
                        SQLException.class,
                        e -> assertThat(e.getErrorCode()).as(e.getMessage()).isEqualTo(code));
    }

    @Override
    public void close() {
        server.close();
    }
}
