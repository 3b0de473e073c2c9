package io.squire.fe;

import com.google.common.io.Closer;
import io.squire.common.DebugPoints;
import io.squire.common.Messages;
import io.squire.common.Release;
import io.squire.common.config.Config;
import io.squire.common.config.ConfigKey;
import io.squire.common.secret.ClusterSecret;
import io.squire.fe.audit.AuditFile;
import io.squire.fe.audit.AuditLog;
import io.squire.fe.audit.QueryLog;
import io.squire.fe.backend.Backends;
import io.squire.fe.catalog.Metadata;
import io.squire.fe.cluster.Frontends;
import io.squire.fe.cluster.LeaderLink;
import io.squire.fe.cluster.Leadership;
import io.squire.fe.cluster.Levels;
import io.squire.fe.config.FeConfig;
import io.squire.fe.http.Console;
import io.squire.fe.http.Exchange;
import io.squire.fe.http.HttpService;
import io.squire.fe.http.Monitoring;
import io.squire.fe.http.Statements;
import io.squire.fe.http.Visitors;
import io.squire.fe.http.WebSessions;
import io.squire.fe.http.lance.LanceApi;
import io.squire.fe.job.Services;
import io.squire.fe.job.ThreadJobLoop;
import io.squire.fe.journal.RaftJournal;
import io.squire.fe.mysql.MysqlServer;
import io.squire.fe.mysql.ServerLimits;
import io.squire.fe.mysql.Tls;
import io.squire.fe.service.Logins;
import io.squire.fe.service.Metrics;
import io.squire.fe.service.RootPassword;
import io.squire.fe.session.Sessions;
import io.squire.fe.state.ClusterState;
import io.squire.fe.state.FrontendInfo;
import io.squire.fe.upkeep.Observations;
import io.squire.fe.upkeep.Watcher;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.time.Clock;
import java.util.List;
import java.util.Optional;

/** A running frontend: the core, and the ports through which clients reach it. */
public final class Frontend implements AutoCloseable {
    private final Services services;
    private final FrontendInfo info;
    private final Closer resources;

    @FunctionalInterface
    private interface Listener<T> {
        T on(InetSocketAddress address) throws IOException;
    }

    private Frontend(Services services, FrontendInfo info, Closer resources) {
        this.services = services;
        this.info = info;
        this.resources = resources;
    }

    /** The message of a failure names its cause and remedy. */
    public static Frontend start(Config config, Clock clock) throws IOException {
        Closer resources = Closer.create();
        try {
            Tls tls = Tls.of(config);
            ClusterState state = new ClusterState();
            Optional<ClusterSecret> secret = ClusterSecret.read(config.get(FeConfig.CLUSTER_SECRET));
            Backends backends = Backends.start(config, state::backends, secret, clock);
            resources.register(backends::close);
            RaftJournal journal = RaftJournal.open(config, secret, state);
            resources.register(journal::close);
            AuditFile auditFile = new AuditFile(config.get(FeConfig.AUDIT_LOG_DIR), "fe.audit.log");
            resources.register(auditFile::close);
            AuditFile slowFile = new AuditFile(config.get(FeConfig.AUDIT_LOG_DIR), "fe.slow.log");
            resources.register(slowFile::close);
            ThreadJobLoop loop = new ThreadJobLoop(DebugPoints.in(config.get(FeConfig.DEBUG_POINT_DIR)));
            resources.register(loop::close);
            Services services = new Services(
                    loop,
                    clock,
                    new SecureRandom(),
                    config,
                    state,
                    journal,
                    backends,
                    new Metadata(state, backends, config, clock),
                    new AuditLog(auditFile, clock));

            Observations observations = new Observations(state);
            Metrics metrics = new Metrics(services, journal.group(), observations);
            backends.awaitFirstHeartbeats();
            Levels levels = new Levels(journal, services);
            // Closed before all of the above, so that no job takes their closing for a fault.
            Leadership leadership = Leadership.start(journal.group(), levels, services, metrics::outcome);
            resources.register(leadership::close);
            Watcher.start(services, leadership, observations);
            LeaderLink leader = new LeaderLink(journal, leadership, clock);
            Frontends frontends = new Frontends(journal, leadership, leader, levels, services);
            RootPassword.ensure(services, leader);

            QueryLog queries = new QueryLog(() -> config.get(FeConfig.SLOW_QUERY), slowFile);
            Sessions sessions = new Sessions(services, leader, frontends, observations, metrics, queries);
            Logins logins = new Logins(services, leader);
            MysqlServer mysql = listen(
                    config,
                    FeConfig.QUERY_PORT,
                    address -> MysqlServer.start(
                            address,
                            ServerLimits.of(config.get(FeConfig.MAX_CONNECTIONS), config.get(FeConfig.CURSOR_SPILL)),
                            tls,
                            logins,
                            sessions,
                            clock));
            resources.register(mysql::close);
            WebSessions web = new WebSessions(sessions);
            List<Exchange.Handler> handlers = List.of(
                    new LanceApi(services, logins, web),
                    new Console(new Visitors(logins, services), new Statements(web, clock, config), config),
                    new Monitoring(services, leader, metrics));
            // Last, so that a healthy answer means that statements work.
            HttpService http = listen(
                    config,
                    FeConfig.HTTP_PORT,
                    address ->
                            HttpService.start(address, config.get(FeConfig.MAX_CONNECTIONS), tls.forJdk(), handlers));
            resources.register(http::close);
            FrontendInfo info = new FrontendInfo(mysql.port(), http.port(), clock.millis(), Release.VERSION);
            frontends.announce(info);
            return new Frontend(services, info, resources);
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

    public Services services() {
        return services;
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
