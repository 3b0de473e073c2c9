package io.squire.fe.backend;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import com.google.common.net.HostAndPort;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.common.config.Config;
import io.squire.common.secret.ClusterSecret;
import io.squire.fe.config.FeConfig;
import io.squire.fe.time.Budget;
import java.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The backends of fe.conf, as ALTER SYSTEM has amended them. Thread-safe. */
final class Roster implements AutoCloseable {
    /** A backend that was just added is given this long to answer, so that the next statement can use it. */
    private static final Duration FIRST_BEAT = Duration.ofSeconds(1);

    private final Config config;
    private final Supplier<? extends Map<String, BackendRole>> journalled;
    private final Optional<ClusterSecret> secret;
    private final Clock clock;
    private volatile View view = new View(Optional.empty(), Map.of());
    private volatile boolean closed;

    private record View(Optional<Map<String, BackendRole>> roles, Map<String, BackendNode> members) {}

    Roster(
            Config config,
            Supplier<? extends Map<String, BackendRole>> journalled,
            Optional<ClusterSecret> secret,
            Clock clock) {
        this.config = config;
        this.journalled = journalled;
        this.secret = secret;
        this.clock = clock;
    }

    /** In a fixed order. */
    Map<String, BackendNode> members() {
        View now = view;
        return now.roles().equals(Optional.of(journalled.get())) ? now.members() : update(FIRST_BEAT);
    }

    List<BackendStatus> statuses() {
        return members().values().stream()
                .map(member -> member.heartbeat.status())
                .map(status -> journalled.get().get(status.address()) == BackendRole.DECOMMISSIONED
                        ? status.draining()
                        : status)
                .toList();
    }

    @CanIgnoreReturnValue
    synchronized Map<String, BackendNode> update(Duration wait) {
        Map<String, BackendRole> roles = journalled.get();
        Map<String, BackendNode> old = view.members();
        if (closed) {
            return old;
        }
        Map<String, BackendNode> next = new LinkedHashMap<>();
        Stream.concat(config.get(FeConfig.BACKENDS).stream().map(HostAndPort::toString), roles.keySet().stream())
                .filter(address -> roles.get(address) != BackendRole.DROPPED)
                .forEach(address ->
                        next.computeIfAbsent(address, key -> old.containsKey(key) ? old.get(key) : start(key)));
        Budget.start(clock, wait).waitFor(probed(next));
        view = new View(Optional.of(roles), next);
        Sets.difference(old.keySet(), next.keySet())
                .forEach(address -> requireNonNull(old.get(address)).close());
        return next;
    }

    static CompletableFuture<Void> probed(Map<String, BackendNode> members) {
        return CompletableFuture.allOf(
                members.values().stream().map(member -> member.probed).toArray(CompletableFuture[]::new));
    }

    @Override
    public synchronized void close() {
        closed = true;
        view.members().values().forEach(BackendNode::close);
    }

    private BackendNode start(String address) {
        return new BackendNode(
                new Dialer(HostAndPort.fromString(address), config.get(FeConfig.HEARTBEAT_TIMEOUT), secret),
                config.get(FeConfig.HEARTBEAT_INTERVAL),
                clock);
    }
}
