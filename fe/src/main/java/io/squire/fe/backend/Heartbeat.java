package io.squire.fe.backend;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.common.Messages;
import io.squire.common.Statuses;
import io.squire.thrift.BackendService;
import io.squire.thrift.THeartbeatResult;
import io.squire.thrift.TTaskProgress;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches one backend over a connection of its own. Thread-safe. */
final class Heartbeat implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Heartbeat.class);
    private static final Duration HEALTHY_BEAT = Duration.ofSeconds(1);

    private final Dialer dialer;
    private final HostAndPort address;
    private final Duration timeout;
    private final Clock clock;
    private final Consumer<String> onLost;

    private final Lock beating = new ReentrantLock();

    private volatile BackendStatus status;
    private volatile @Nullable BackendConnection connection;

    /** @param onLost told what happened when the process that was alive is dead or replaced */
    Heartbeat(Dialer dialer, Clock clock, Consumer<String> onLost) {
        this.dialer = dialer;
        this.address = dialer.address();
        this.timeout = dialer.timeout();
        this.clock = clock;
        this.onLost = onLost;
        this.status = BackendStatus.unheard(address.toString());
    }

    BackendStatus status() {
        return status;
    }

    /** Does nothing if a beat is under way for longer than a healthy one takes. */
    void beat() {
        if (Uninterruptibles.tryLockUninterruptibly(beating, HEALTHY_BEAT)) {
            try {
                update();
            } finally {
                beating.unlock();
            }
        }
    }

    private void update() {
        BackendStatus before = status;
        BackendStatus after = probe();
        if (before.alive() && after.alive() && after.epoch() != before.epoch()) {
            LOG.warn("Backend {} was restarted", address);
            onLost.accept("was restarted");
        }
        status = after;
        if (before.alive() && !after.alive()) {
            LOG.warn("Backend {} is dead: {}", address, after.error());
            onLost.accept("stopped answering heartbeats (" + after.error() + ")");
        } else if (!before.alive() && after.alive()) {
            LOG.info("Backend {} is alive, with version {}", address, after.version());
        }
    }

    private BackendStatus probe() {
        BackendConnection current = connection;
        boolean reused = current != null;
        try {
            if (current == null) {
                current = dialer.open();
                connection = current;
            }
            return statusOf(current.call(timeout, BackendService.Iface::heartbeat));
        } catch (IOException | TException | RuntimeException e) {
            close();
            boolean silent = Throwables.getRootCause(e) instanceof SocketTimeoutException;
            // One broken connection does not show that the process is gone.
            return reused && !silent
                    ? probe()
                    : status.dead(silent ? "silent for " + timeout.toSeconds() + " s" : Messages.of(e));
        }
    }

    private BackendStatus statusOf(THeartbeatResult answer) {
        if (!Statuses.isOk(answer.getStatus())) {
            return status.dead(Statuses.message(answer.getStatus()));
        }
        Map<String, TTaskProgress> tasks = new HashMap<>();
        if (answer.isSetTasks()) {
            answer.getTasks().forEach(task -> tasks.put(task.getInvocation_id(), task));
        }
        return new BackendStatus(
                address.toString(),
                true,
                answer.getBe_process_epoch(),
                answer.getVersion(),
                clock.millis(),
                "",
                Map.copyOf(tasks),
                BackendLoad.of(answer));
    }

    @Override
    public void close() {
        BackendConnection current = connection;
        connection = null;
        if (current != null) {
            current.close();
        }
    }
}
