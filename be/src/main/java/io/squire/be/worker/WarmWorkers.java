package io.squire.be.worker;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.UncheckedExecutionException;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.error.BackendException;
import io.squire.common.Messages;
import io.squire.thrift.TStatusCode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts worker processes and keeps the idle ones warm. Thread-safe. */
final class WarmWorkers implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WarmWorkers.class);

    private final WorkerSettings settings;
    private final int maxIdle;
    private final Deque<WorkerProcess> idle = new ArrayDeque<>();
    private final Set<WorkerProcess> all = new HashSet<>();
    /** Its one thread is the parent whose end kills the workers. */
    private final ExecutorService parent = Executors.newSingleThreadExecutor(new ThreadFactoryBuilder()
            .setDaemon(true)
            .setNameFormat("worker-parent")
            .build());

    WarmWorkers(WorkerSettings settings, int maxIdle) {
        this.settings = settings;
        this.maxIdle = maxIdle;
    }

    /** The most recently used worker that is still well, or else a new one. */
    WorkerProcess take() {
        while (true) {
            WorkerProcess worker;
            synchronized (this) {
                worker = idle.pollFirst();
                if (worker == null) {
                    return launch();
                }
            }
            if (worker.isAlive() && !isSilent(worker)) {
                return worker;
            }
            dismiss(worker);
        }
    }

    void giveBack(WorkerProcess worker) {
        synchronized (this) {
            if (idle.size() < maxIdle && !parent.isShutdown()) {
                idle.addFirst(worker);
                return;
            }
        }
        dismiss(worker);
    }

    /** Returns the exit status once the worker is gone. */
    @CanIgnoreReturnValue
    int dismiss(WorkerProcess worker) {
        int status = worker.reap();
        synchronized (this) {
            all.remove(worker);
        }
        return status;
    }

    boolean dismissIdle() {
        List<WorkerProcess> waiting;
        synchronized (this) {
            waiting = List.copyOf(idle);
            idle.clear();
        }
        waiting.forEach(this::dismiss);
        return !waiting.isEmpty();
    }

    synchronized List<Long> pids() {
        return all.stream().map(WorkerProcess::pid).toList();
    }

    /** Starts a worker ahead of need, unless one is idle. */
    synchronized void keepSpare() {
        try {
            if (idle.isEmpty() && !parent.isShutdown()) {
                idle.add(launch());
            }
        } catch (BackendException e) {
            LOG.warn("{}", e.getMessage());
        }
    }

    /** A JVM on a busy host can take long to say its first word, so starting gets a minute more. */
    boolean isSilent(WorkerProcess worker) {
        return worker.silence().compareTo(settings.silence().plusMinutes(worker.hasSpoken() ? 0 : 1)) > 0;
    }

    synchronized boolean isClosed() {
        return parent.isShutdown();
    }

    @Override
    public void close() {
        List<WorkerProcess> workers;
        synchronized (this) {
            parent.shutdown();
            idle.clear();
            workers = List.copyOf(all);
        }
        workers.forEach(WorkerProcess::kill);
        workers.forEach(this::dismiss);
    }

    private WorkerProcess launch() {
        try {
            // A warm-up would take the processor from other workers. Those with debug points belong to tests, which
            // time
            // none.
            boolean practises = all.isEmpty() && settings.debugPoints().isEmpty();
            WorkerProcess worker =
                    requireNonNull(Futures.getUnchecked(parent.submit(() -> WorkerProcess.start(settings, practises))));
            all.add(worker);
            return worker;
        } catch (RejectedExecutionException e) {
            throw WorkerPool.stopping();
        } catch (UncheckedExecutionException e) {
            throw new BackendException(
                    TStatusCode.INTERNAL_ERROR,
                    "No worker could be started (" + Messages.of(e)
                            + "); check the backend's work_dir and process limits");
        }
    }
}
