package io.squire.fe.backend;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import io.squire.fe.error.SqlException;
import io.squire.fe.time.Budget;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Blocking reads for statement threads. A call without an answer throws {@link SqlException}. */
public final class BackendRpc {
    private final BackendLink link;
    private final Multiset<String> searching = ConcurrentHashMultiset.create();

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

    /** For a search of one table. */
    public <T> Delivery.Answered<T> search(String uri, Budget budget, BackendCall<T> call) {
        return search(uri, Optional.empty(), budget, call);
    }

    /** The same, but a preferred backend is asked first if it is alive. */
    public <T> Delivery.Answered<T> search(String uri, Optional<String> preferred, Budget budget, BackendCall<T> call) {
        List<BackendStatus> alive = link.alive();
        List<BackendStatus> order =
                alive.size() > 1 ? Routing.forSearch(alive, uri, preferred, searching::count) : alive;
        String first = order.isEmpty() ? "" : order.get(0).address();
        searching.add(first);
        try {
            return answer(caller -> link.readFromFirst(order, budget.deadlineMs(), caller, call), budget);
        } finally {
            searching.remove(first);
        }
    }

    /** The backends among which a table is split, in the order of their shares. */
    public List<String> sharers(String uri) {
        return Routing.byAffinity(link.alive(), uri.hashCode()).stream()
                .filter(backend ->
                        !backend.load().draining() && backend.load().methods().contains("lance_warm_up"))
                .map(BackendStatus::address)
                .toList();
    }

    /** Makes a call to each backend at once. Empty for one that did not answer. */
    public <T> List<Optional<T>> each(List<String> backends, Budget budget, IntFunction<BackendCall<T>> calls) {
        WaitingThread caller = new WaitingThread();
        List<CompletableFuture<Delivery<T>>> pending = IntStream.range(0, backends.size())
                .mapToObj(i -> link.read(backends.get(i), budget.deadlineMs(), caller, calls.apply(i)))
                .toList();
        try {
            pending.forEach(budget::cancelWith);
            caller.run();
            return pending.stream()
                    .map(call -> budget.await(call) instanceof Delivery.Answered<T> answer
                            ? Optional.of(answer.value())
                            : Optional.<T>empty())
                    .toList();
        } catch (CancellationException e) {
            budget.check();
            throw e;
        } finally {
            pending.forEach(call -> call.cancel(false));
        }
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
                throw SqlException.fault(failed.reason());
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
