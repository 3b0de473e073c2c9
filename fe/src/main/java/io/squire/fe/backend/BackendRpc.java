package io.squire.fe.backend;

import io.squire.fe.error.SqlException;
import io.squire.fe.time.Budget;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Blocking reads for statement threads. A call without an answer throws {@link SqlException}. */
public final class BackendRpc {
    private final BackendLink link;

    public BackendRpc(BackendLink link) {
        this.link = link;
    }

    /**
     * Asks the live backends in turn, and tells which one answered.
     *
     * @param affinity calls with equal text start at the same backend; pass the dataset's URI
     */
    public <T> Delivery.Answered<T> any(String affinity, Budget budget, BackendCall<T> call) {
        return any(affinity, budget, budget.deadlineMs(), call);
    }

    /** The same, for a call with a deadline of its own. */
    public <T> Delivery.Answered<T> any(String affinity, Budget budget, long deadlineMs, BackendCall<T> call) {
        long deadline = Math.min(deadlineMs, budget.deadlineMs());
        return answer(caller -> link.readFromAny(affinity.hashCode(), deadline, caller, call), budget);
    }

    public <T> T on(String backend, Budget budget, BackendCall<T> call) {
        return answer((WaitingThread caller) -> link.read(backend, budget.deadlineMs(), caller, call), budget)
                .value();
    }

    private static <T> Delivery.Answered<T> answer(
            Function<WaitingThread, CompletableFuture<Delivery<T>>> start, Budget budget) {
        WaitingThread caller = new WaitingThread();
        CompletableFuture<Delivery<T>> pending = start.apply(caller);
        try {
            budget.cancelWith(pending);
            caller.run();
            Delivery<T> delivery = budget.await(pending);
            if (delivery instanceof Delivery.Failed<T> failed) {
                budget.check();
                throw SqlException.generic(failed.reason());
            }
            return (Delivery.Answered<T>) delivery;
        } catch (CancellationException e) {
            budget.check();
            throw e;
        } finally {
            pending.cancel(false);
        }
    }
}
