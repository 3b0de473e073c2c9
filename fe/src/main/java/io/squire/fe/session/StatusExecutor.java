package io.squire.fe.session;

import com.google.common.collect.ImmutableSortedMap;
import io.squire.fe.audit.QueryLog;
import io.squire.fe.result.Listing;
import io.squire.fe.result.Listing.Field;
import io.squire.fe.sql.Statement;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/** SHOW STATUS: the counters of this frontend that MySQL's tools know. */
final class StatusExecutor implements Handlers.Family {
    private final Collection<Session> sessions;
    private final LongSupplier connections;
    private final LongSupplier statements;
    private final QueryLog log;
    private final Clock clock;
    private final Instant started;

    StatusExecutor(
            Collection<Session> sessions,
            LongSupplier connections,
            LongSupplier statements,
            QueryLog log,
            Clock clock) {
        this.sessions = sessions;
        this.connections = connections;
        this.statements = statements;
        this.log = log;
        this.clock = clock;
        this.started = clock.instant();
    }

    @Override
    public void register(Handlers handlers) {
        handlers.on(
                Statement.ShowStatus.class,
                (statement, run) -> run.show(
                        Listing.of(
                                counters().entrySet(),
                                List.of(
                                        Field.text("Variable_name", Map.Entry::getKey),
                                        Field.text(
                                                "Value",
                                                counter -> counter.getValue().toString()))),
                        statement.filter()));
    }

    private ImmutableSortedMap<String, Long> counters() {
        return ImmutableSortedMap.of(
                "Connections", connections.getAsLong(),
                "Queries", statements.getAsLong(),
                "Questions", statements.getAsLong(),
                "Slow_queries", log.slowCount(),
                "Threads_connected", (long) sessions.size(),
                "Threads_running",
                        sessions.stream()
                                .filter(session -> session.activity().budget().isPresent())
                                .count(),
                "Uptime", Duration.between(started, clock.instant()).toSeconds());
    }
}
