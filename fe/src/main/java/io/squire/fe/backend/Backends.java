package io.squire.fe.backend;

import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.common.config.Config;
import io.squire.fe.config.FeConfig;
import io.squire.fe.time.Threads;
import java.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** The configured backends, over real sockets. Thread-safe. */
public final class Backends implements BackendLink, AutoCloseable {
    private static final int MAX_CALLS = 2048;

    private final Clock clock;
    private final Map<String, Member> members = new LinkedHashMap<>();
    private final ScheduledThreadPoolExecutor deadlines =
            new ScheduledThreadPoolExecutor(1, Threads.named("rpc-deadline"));
    private final ExecutorService callers =
            new ThreadPoolExecutor(0, MAX_CALLS, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), Threads.named("rpc"));
    private final ScheduledExecutorService beats;
    private final CountDownLatch firstRound;

    private Backends(Config config, Clock clock) {
        this.clock = clock;
        List<HostAndPort> addresses = config.get(FeConfig.BACKENDS);
        addresses.forEach(address ->
                members.put(address.toString(), new Member(address, config.get(FeConfig.HEARTBEAT_TIMEOUT), clock)));
        deadlines.setRemoveOnCancelPolicy(true);
        // A thread each, so that one frozen backend delays no other's heartbeat.
        beats = Executors.newScheduledThreadPool(addresses.size(), Threads.named("heartbeat"));
        firstRound = new CountDownLatch(addresses.size());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A beat does not throw.
    public static Backends start(Config config, Clock clock) {
        Backends backends = new Backends(config, clock);
        long interval = config.get(FeConfig.HEARTBEAT_INTERVAL).toMillis();
        for (Member member : backends.members.values()) {
            backends.beats.execute(() -> {
                member.heartbeat.beat();
                backends.firstRound.countDown();
                backends.beats.scheduleWithFixedDelay(
                        member.heartbeat::beat, interval, interval, TimeUnit.MILLISECONDS);
            });
        }
        return backends;
    }

    /** Waits until every backend has answered or failed one heartbeat. */
    public void awaitFirstHeartbeats() {
        Uninterruptibles.awaitUninterruptibly(firstRound);
    }

    @Override
    public List<BackendStatus> statuses() {
        return members.values().stream()
                .map(member -> member.heartbeat.status())
                .toList();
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
        Member member = members.get(backend);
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
                reader.orElseThrow().take(() -> pending.run(member.pool, ready.get(), () -> beatSoon(member)));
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
        beats.shutdownNow();
        callers.shutdown();
        deadlines.shutdownNow();
        for (Member member : members.values()) {
            member.heartbeat.close();
            member.lost("is no longer waited for, because this frontend is stopping");
            member.pool.close();
        }
    }

    private void beatSoon(Member member) {
        try {
            beats.execute(member.heartbeat::beat);
        } catch (RejectedExecutionException e) {
            // This frontend is stopping.
        }
    }

    private static final class Member {
        final Set<PendingCall<?>> calls = ConcurrentHashMap.newKeySet();
        final ConnectionPool pool;
        final Heartbeat heartbeat;

        Member(HostAndPort address, Duration timeout, Clock clock) {
            pool = new ConnectionPool(address, timeout);
            heartbeat = new Heartbeat(address, timeout, clock, this::lost);
        }

        void lost(String what) {
            calls.forEach(call -> call.abandon(what));
            pool.disconnect();
        }
    }
}
