package io.squire.fe.backend;

import io.squire.common.config.Config;
import io.squire.common.secret.ClusterSecret;
import io.squire.fe.time.Threads;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The cluster's backends, over real sockets. Thread-safe. */
public final class Backends implements BackendLink, AutoCloseable {
    private static final int MAX_CALLS = 2048;

    private final Clock clock;
    private final Roster roster;
    private final ScheduledThreadPoolExecutor deadlines =
            new ScheduledThreadPoolExecutor(1, Threads.named("rpc-deadline"));
    private final ExecutorService callers =
            new ThreadPoolExecutor(0, MAX_CALLS, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), Threads.named("rpc"));

    private Backends(Roster roster, Clock clock) {
        this.roster = roster;
        this.clock = clock;
        deadlines.setRemoveOnCancelPolicy(true);
    }

    public static Backends start(
            Config config,
            Supplier<? extends Map<String, BackendRole>> journalled,
            Optional<ClusterSecret> secret,
            Clock clock) {
        Roster roster = new Roster(config, journalled, secret, clock);
        roster.update(Duration.ZERO);
        return new Backends(roster, clock);
    }

    /** Waits until every backend has answered or failed one heartbeat. */
    public void awaitFirstHeartbeats() {
        Roster.probed(roster.members()).join();
    }

    @Override
    public List<BackendStatus> statuses() {
        return roster.statuses();
    }

    @Override
    public <T> CompletableFuture<Delivery<T>> send(
            String backend, long deadlineMs, BooleanSupplier permit, BackendCall<T> call) {
        return dispatch(backend, deadlineMs, permit, Optional.empty(), call);
    }

    @Override
    public <T> CompletableFuture<Delivery<T>> read(
            String backend, long deadlineMs, WaitingThread caller, BackendCall<T> call) {
        return dispatch(backend, deadlineMs, () -> true, Optional.of(caller), call);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback does not throw.
    private <T> CompletableFuture<Delivery<T>> dispatch(
            String backend,
            long deadlineMs,
            BooleanSupplier permit,
            Optional<WaitingThread> reader,
            BackendCall<T> call) {
        PendingCall<T> pending =
                new PendingCall<>(backend, () -> clock.millis() < deadlineMs && permit.getAsBoolean(), call);
        BackendNode member = roster.members().get(backend);
        if (member == null) {
            pending.abandon("is not configured");
            return pending.result();
        }
        // Registered before the check, so that a death in between is not missed.
        member.calls.add(pending);
        pending.result().whenComplete((delivery, cancelled) -> {
            member.calls.remove(pending);
            if (cancelled != null) {
                pending.abandon("is no longer waited for");
            }
        });
        if (!member.heartbeat.status().alive()) {
            pending.abandon("is not alive");
            return pending.result();
        }
        long waitMs = Math.max(0, deadlineMs - clock.millis());
        try {
            Future<?> timer =
                    deadlines.schedule(() -> pending.abandon("did not answer in time"), waitMs, TimeUnit.MILLISECONDS);
            pending.result().whenComplete((delivery, cancelled) -> timer.cancel(false));
            // Only a call can be abandoned; connecting and proving a connection must block another thread.
            Optional<BackendConnection> ready =
                    reader.filter(WaitingThread::isFree).flatMap(free -> member.pool.borrowIfReady());
            if (ready.isPresent()) {
                reader.orElseThrow().take(() -> pending.run(member.pool, ready.get(), member::beatSoon));
            } else {
                callers.execute(() -> pending.run(member.pool, Duration.ofMillis(waitMs), member.heartbeat::beat));
            }
        } catch (RejectedExecutionException e) {
            pending.abandon("was not called, because this frontend is stopping or has " + MAX_CALLS + " calls open");
        }
        return pending.result();
    }

    @Override
    public void close() {
        callers.shutdown();
        deadlines.shutdownNow();
        roster.close();
    }
}
