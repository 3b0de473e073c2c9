package io.squire.fe.backend;

import io.squire.fe.error.SqlException;
import io.squire.fe.time.Budget;
import java.util.concurrent.CompletableFuture;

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
        return answer(link.readFromAny(affinity.hashCode(), Math.min(deadlineMs, budget.deadlineMs()), call), budget);
    }

    public <T> T on(String backend, Budget budget, BackendCall<T> call) {
        return answer(link.read(backend, budget.deadlineMs(), call), budget).value();
    }

    private static <T> Delivery.Answered<T> answer(CompletableFuture<Delivery<T>> pending, Budget budget) {
        try {
            Delivery<T> delivery = budget.await(pending);
            if (delivery instanceof Delivery.Failed<T> failed) {
                budget.check();
                throw SqlException.generic(failed.reason());
            }
            return (Delivery.Answered<T>) delivery;
        } finally {
            pending.cancel(false);
        }
    }
}
