package io.squire.fe.backend;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** The way to the backends. Its futures never fail, and complete by their deadline or when their backend dies. */
public interface BackendLink {
    String NONE_ALIVE = "No backend is alive; see SHOW BACKENDS";

    /** Every configured backend, in a fixed order. */
    List<BackendStatus> statuses();

    /**
     * Sends a request at most once. Cancelling the future abandons the call.
     *
     * @param permit asked once, with the connection in hand, just before the send
     */
    <T> CompletableFuture<Delivery<T>> send(
            String backend, long deadlineMs, BooleanSupplier permit, BackendCall<T> call);

    default <T> CompletableFuture<Delivery<T>> send(String backend, long deadlineMs, BackendCall<T> call) {
        return send(backend, deadlineMs, () -> true, call);
    }

    default List<BackendStatus> alive() {
        return statuses().stream().filter(BackendStatus::alive).toList();
    }

    /**
     * Tries the live backends in turn until one answers. Only for calls that are safe to repeat.
     *
     * @param affinity equal values start at the same backend, whose caches are then warm
     */
    default <T> CompletableFuture<Delivery<T>> sendToAny(int affinity, long deadlineMs, BackendCall<T> call) {
        List<BackendStatus> order = new ArrayList<>(alive());
        Collections.rotate(order, affinity);
        CompletableFuture<Delivery<T>> result = new CompletableFuture<>();
        tryEach(order.iterator(), new Delivery.NotSent<>(NONE_ALIVE), deadlineMs, call, result);
        return result;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Neither callback throws.
    private <T> void tryEach(
            Iterator<BackendStatus> rest,
            Delivery<T> last,
            long deadlineMs,
            BackendCall<T> call,
            CompletableFuture<Delivery<T>> result) {
        if (last instanceof Delivery.Answered || !rest.hasNext() || result.isDone()) {
            result.complete(last);
            return;
        }
        CompletableFuture<Delivery<T>> attempt = send(rest.next().address(), deadlineMs, call);
        result.whenComplete((done, abandoned) -> attempt.cancel(false));
        attempt.thenAccept(delivery -> tryEach(rest, delivery, deadlineMs, call, result));
    }
}
