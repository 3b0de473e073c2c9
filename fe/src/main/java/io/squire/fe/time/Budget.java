package io.squire.fe.time;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The time that a statement has left, and the means to cancel it. Bounds every wait. Thread-safe. */
public final class Budget {
    private final Clock clock;
    private final long startMs;
    private final long deadlineMs;
    private final CompletableFuture<Void> cancelled;

    private Budget(Clock clock, long startMs, long deadlineMs, CompletableFuture<Void> cancelled) {
        this.clock = clock;
        this.startMs = startMs;
        this.deadlineMs = deadlineMs;
        this.cancelled = cancelled;
    }

    /** Starts now. */
    public static Budget start(Clock clock, Duration length) {
        long now = clock.millis();
        return new Budget(clock, now, now + length.toMillis(), new CompletableFuture<>());
    }

    /** The same budget, ending at most {@code cap} after its start. Cancelling either cancels both. */
    public Budget cappedAt(Duration cap) {
        return new Budget(clock, startMs, Math.min(deadlineMs, startMs + cap.toMillis()), cancelled);
    }

    /** The same budget, ending at most {@code wait} from now. */
    public Budget endingWithin(Duration wait) {
        return cappedAt(wait.plusMillis(clock.millis() - startMs));
    }

    public long deadlineMs() {
        return deadlineMs;
    }

    public long remainingMs() {
        return Math.max(0, deadlineMs - clock.millis());
    }

    /** What KILL QUERY does. */
    public void cancel() {
        cancelled.complete(null);
    }

    public boolean isCancelled() {
        return cancelled.isDone();
    }

    /** Cancels the future if the statement is cancelled first. */
    @SuppressWarnings("FutureReturnValueIgnored") // Cancelling does not throw.
    public void cancelWith(CompletableFuture<?> future) {
        CompletableFuture.anyOf(future, cancelled).thenRun(() -> future.cancel(false));
    }

    /** Throws 1317 if cancelled and 3024 if the time is up. */
    public void check() {
        if (isCancelled()) {
            throw new SqlException(ErrorCode.QUERY_INTERRUPTED, "The statement was cancelled");
        }
        if (remainingMs() == 0) {
            throw timeout();
        }
    }

    /** Waits until the future is done, the time is up or the statement is cancelled, and tells whether it is done. */
    @CanIgnoreReturnValue
    public boolean waitFor(CompletableFuture<?> future) {
        CompletableFuture<Object> first = CompletableFuture.anyOf(future, cancelled);
        try {
            // The wait and the clock may differ by a moment; callers rely on the clock.
            while (!first.isDone() && remainingMs() > 0) {
                waitOnce(first);
            }
        } finally {
            // Unhooks this wait from futures that live on.
            first.complete(this);
        }
        return future.isDone();
    }

    private void waitOnce(CompletableFuture<?> first) {
        try {
            first.get(remainingMs(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            cancel();
        } catch (ExecutionException | TimeoutException | CancellationException expected) {
            // The future itself tells which.
        }
    }

    /** The future's value or its unchecked failure; or the error of {@link #check} if the budget ends first. */
    public <T> T await(CompletableFuture<T> future) {
        if (!waitFor(future)) {
            check();
            throw timeout();
        }
        try {
            return future.join();
        } catch (CompletionException e) {
            Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
            throw e;
        }
    }

    private SqlException timeout() {
        return new SqlException(
                ErrorCode.QUERY_TIMEOUT,
                "The statement used up its " + (deadlineMs - startMs) / 1000 + " s; raise query_timeout to allow more");
    }
}
