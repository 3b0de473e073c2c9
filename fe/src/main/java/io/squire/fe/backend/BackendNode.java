package io.squire.fe.backend;

import io.squire.fe.time.Threads;
import java.time.Clock;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** One backend of the cluster: its heartbeat, connections and open calls. Thread-safe. */
final class BackendNode implements AutoCloseable {
    final Set<PendingCall<?>> calls = ConcurrentHashMap.newKeySet();
    final ConnectionPool pool;
    final Heartbeat heartbeat;
    /** Completes once it has answered or failed one heartbeat. */
    final CompletableFuture<Void> probed = new CompletableFuture<>();
    // A thread each, so that one frozen backend delays no other's heartbeat.
    private final ScheduledExecutorService beats =
            Executors.newSingleThreadScheduledExecutor(Threads.named("heartbeat"));

    @SuppressWarnings("FutureReturnValueIgnored") // A beat does not throw.
    BackendNode(Dialer dialer, Duration interval, Clock clock) {
        pool = new ConnectionPool(dialer);
        heartbeat = new Heartbeat(dialer, clock, this::lost);
        beats.scheduleWithFixedDelay(
                () -> {
                    heartbeat.beat();
                    probed.complete(null);
                },
                0,
                interval.toMillis(),
                TimeUnit.MILLISECONDS);
    }

    void beatSoon() {
        try {
            beats.execute(heartbeat::beat);
        } catch (RejectedExecutionException e) {
            // It was dropped, or this frontend is stopping.
        }
    }

    @Override
    public void close() {
        beats.shutdownNow();
        heartbeat.close();
        lost("is no longer waited for, because it was dropped or this frontend is stopping");
        pool.close();
        probed.complete(null);
    }

    private void lost(String what) {
        calls.forEach(call -> call.abandon(what));
        pool.disconnect();
    }
}
