package io.squire.fe;

import com.google.common.io.Closer;
import io.squire.common.Messages;
import io.squire.common.Release;
import io.squire.common.config.Config;
import io.squire.common.config.ConfigKey;
import io.squire.fe.auth.Logins;
import io.squire.fe.cluster.FrontendInfo;
import io.squire.fe.config.FeConfig;
import io.squire.fe.console.Console;
import io.squire.fe.console.Statements;
import io.squire.fe.console.Visitors;
import io.squire.fe.http.HttpService;
import io.squire.fe.mysql.MysqlServer;
import io.squire.fe.mysql.ServerLimits;
import io.squire.fe.mysql.Tls;
import io.squire.fe.session.Sessions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Clock;

/** A running frontend: the core, and the ports through which clients reach it. */
public final class Frontend implements AutoCloseable {
    private final FeCore core;
    private final FrontendInfo info;
    private final Closer resources;

    @FunctionalInterface
    private interface Listener<T> {
        T on(InetSocketAddress address) throws IOException;
    }

    private Frontend(FeCore core, FrontendInfo info, Closer resources) {
        this.core = core;
        this.info = info;
        this.resources = resources;
    }

    /** The message of a failure names its cause and remedy. */
    public static Frontend start(Config config, Clock clock) throws IOException {
        Closer resources = Closer.create();
        try {
            Tls tls = Tls.of(config);
            FeCore core = FeCore.start(config, clock);
            resources.register(core::close);

            Sessions sessions = new Sessions(core, clock);
            Logins logins = new Logins(core.state().users(), core.leader(), config, core.audit(), clock);
            MysqlServer mysql = listen(
                    config,
                    FeConfig.QUERY_PORT,
                    address -> MysqlServer.start(
                            address,
                            ServerLimits.of(config.get(FeConfig.MAX_CONNECTIONS)),
                            tls,
                            logins,
                            sessions,
                            clock));
            resources.register(mysql::close);
            Console console =
                    new Console(new Visitors(logins, core.state().users(), config, clock), new Statements(sessions));
            // Last, so that a healthy answer means that statements work.
            HttpService http =
                    listen(config, FeConfig.HTTP_PORT, address -> HttpService.start(address, core, console, clock));
            resources.register(http::close);
            FrontendInfo info = new FrontendInfo(mysql.port(), http.port(), clock.millis(), Release.VERSION);
            core.frontends().announce(info);
            return new Frontend(core, info, resources);
        } catch (IOException | RuntimeException e) {
            resources.close();
            throw e;
        }
    }

    public int queryPort() {
        return info.queryPort();
    }

    public int httpPort() {
        return info.httpPort();
    }

    public FeCore core() {
        return core;
    }

    /** Clients go first, so that none is told of a failure that is only the shutdown. */
    @Override
    public void close() {
        try {
            resources.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static <T> T listen(Config config, ConfigKey<Integer> port, Listener<T> listener) throws IOException {
        try {
            return listener.on(new InetSocketAddress(config.get(FeConfig.BIND_ADDRESS), config.get(port)));
        } catch (IOException e) {
            throw new IOException(
                    "Cannot listen on port " + config.get(port) + " (" + Messages.of(e)
                            + "); stop what uses it, or change " + port.name(),
                    e);
        }
    }
}
