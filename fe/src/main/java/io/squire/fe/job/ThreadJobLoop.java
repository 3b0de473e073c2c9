package io.squire.fe.job;

import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.common.DebugPoints;
import io.squire.fe.time.Threads;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A {@link JobLoop} on a real thread. Tasks that arrive after it is closed are dropped, as by a crash. */
public final class ThreadJobLoop implements JobLoop, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ThreadJobLoop.class);

    private final ScheduledThreadPoolExecutor thread =
            new ScheduledThreadPoolExecutor(1, Threads.named("jobs"), new ThreadPoolExecutor.DiscardPolicy());
    private final DebugPoints debugPoints;

    public ThreadJobLoop(DebugPoints debugPoints) {
        this.debugPoints = debugPoints;
        thread.setRemoveOnCancelPolicy(true);
    }

    @Override
    public Runnable schedule(long delayMs, Runnable task) {
        Future<?> scheduled = thread.schedule(() -> run(task), delayMs, TimeUnit.MILLISECONDS);
        return () -> scheduled.cancel(false);
    }

    @Override
    public void step(String debugPoint, Runnable task) {
        if (debugPoints == DebugPoints.NONE) {
            task.run();
            return;
        }
        // Held on a thread of its own, so that other jobs and cancellation go on.
        Threads.named("debug-point")
                .newThread(() -> {
                    debugPoints.reach(debugPoint);
                    execute(task);
                })
                .start();
    }

    private static void run(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            LOG.error("A job step failed", e);
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
        if (!Uninterruptibles.awaitTerminationUninterruptibly(thread, Duration.ofSeconds(10))) {
            LOG.warn("A job step is still running");
        }
    }
}
