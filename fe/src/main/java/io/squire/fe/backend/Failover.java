package io.squire.fe.backend;

import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Offers one call to backends in turn, until one answers. */
final class Failover<T> {
    private final Iterator<BackendStatus> rest;
    private final Function<String, CompletableFuture<Delivery<T>>> send;
    private final CompletableFuture<Delivery<T>> result = new CompletableFuture<>();

    private Failover(Iterator<BackendStatus> rest, Function<String, CompletableFuture<Delivery<T>>> send) {
        this.rest = rest;
        this.send = send;
    }

    /** @param maxLosses how many backends may receive the call without answering */
    static <T> CompletableFuture<Delivery<T>> start(
            List<BackendStatus> order, int maxLosses, Function<String, CompletableFuture<Delivery<T>>> send) {

        Failover<T> failover = new Failover<>(order.iterator(), send);
        failover.after(new Delivery.NotSent<>(BackendLink.NONE_ALIVE), maxLosses);
        return failover.result;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Neither callback throws.
    private void after(Delivery<T> last, int lossesLeft) {
        if (last instanceof Delivery.Answered || !rest.hasNext() || lossesLeft == 0 || result.isDone()) {
            result.complete(last);
            return;
        }
        CompletableFuture<Delivery<T>> attempt = send.apply(rest.next().address());
        result.whenComplete((done, abandoned) -> attempt.cancel(false));
        attempt.thenAccept(delivery -> after(delivery, lossesLeft - (delivery instanceof Delivery.Lost ? 1 : 0)));
    }
}
