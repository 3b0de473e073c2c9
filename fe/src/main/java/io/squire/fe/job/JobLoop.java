package io.squire.fe.job;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** The one thread on which all job logic runs. A simulation replaces it to control order and time. */
public interface JobLoop extends Executor {
    /** Returns the means to call the task off. */
    @CanIgnoreReturnValue
    Runnable schedule(long delayMs, Runnable task);

    /** Runs the task on the loop, unless a fault test holds the named step. */
    void step(String debugPoint, Runnable task);

    /** For a future that never fails. */
    @SuppressWarnings("FutureReturnValueIgnored")
    default <T> void when(CompletableFuture<T> future, Consumer<T> next) {
        future.thenAccept(value -> execute(() -> next.accept(value)));
    }

    @Override
    default void execute(Runnable task) {
        schedule(0, task);
    }
}
