package io.squire.be.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.be.arrow.ForwardingRows;
import io.squire.be.arrow.Rows;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The threads of one DuckDB database. DuckDB cannot pause a query, so one that should give way to other users gets a low
 * priority instead: on its own thread, and on DuckDB's workers, which all queries share. Thread-safe.
 */
final class EngineThreads {
    /** DuckDB plans by recursion, and an overflow of the native stack would end the process. */
    private static final long STACK_BYTES = 64 << 20;

    /** DuckDB's workers inherit it from the thread that opens the database, and are found by it. */
    private final String workerName =
            "duckdb-" + Integer.toHexString(ThreadLocalRandom.current().nextInt());

    private final ExecutorService normal = Executors.newCachedThreadPool(named("engine"));

    /** Starts the threads of that pool, which would inherit a low priority from the thread that needs one. */
    private final ExecutorService starter = Executors.newSingleThreadExecutor(named("engine-starter"));

    private final AtomicInteger directReads = new AtomicInteger();
    private volatile boolean lowering;
    private boolean workersLowered;

    /** Runs the call that opens the database. */
    <T> T opening(Callable<T> open) throws IOException {
        // This also starts the starter, while no thread has a low priority.
        FutureTask<T> task = new FutureTask<>(open);
        starter.execute(() -> named(workerName).newThread(task).start());
        return await(task);
    }

    /** One thread, which serves no other query, since its priority may be lowered. */
    ExecutorService forQuery() {
        return Executors.newSingleThreadExecutor(named("engine-query"));
    }

    /** Runs a call on a thread with a large stack and the normal priority. */
    <T> T call(Callable<T> call) throws IOException {
        FutureTask<T> task = new FutureTask<>(call);
        starter.execute(() -> normal.execute(task));
        return await(task);
    }

    /** Keeps Lance off threads with a low priority: it shares locks with searches, and starts threads that later serve them. */
    Rows input(Rows rows) {
        return new ForwardingRows(rows, () -> {
            directReads.incrementAndGet();
            try {
                if (!lowering) {
                    return rows.next();
                }
            } finally {
                directReads.decrementAndGet();
            }
            return call(rows::next);
        });
    }

    /** Lowers a query's thread and DuckDB's workers. False if one of them may be reading an input; ask again soon. */
    synchronized boolean lower(int queryThread) {
        lowering = true;
        if (directReads.get() > 0) {
            return false;
        }
        ThreadPriority.lower(queryThread);
        if (!workersLowered) {
            workersLowered = true;
            workers().forEach(ThreadPriority::lower);
        }
        return true;
    }

    List<Integer> workers() {
        return ThreadPriority.threadsNamed(workerName);
    }

    /** Then only a new database has workers with the normal priority again. */
    boolean isLowered() {
        return lowering;
    }

    /** For when no query is open. */
    void close() {
        starter.shutdown();
        normal.shutdown();
    }

    private static <T> T await(Future<T> task) throws IOException {
        try {
            return requireNonNull(Uninterruptibles.getUninterruptibly(task));
        } catch (ExecutionException e) {
            Throwable cause = requireNonNull(e.getCause());
            Throwables.throwIfUnchecked(cause);
            throw cause instanceof IOException failure ? failure : new IOException(cause);
        }
    }

    private static ThreadFactory named(String name) {
        return task -> {
            Thread thread = new Thread(null, task, name, STACK_BYTES);
            thread.setDaemon(true);
            return thread;
        };
    }
}
