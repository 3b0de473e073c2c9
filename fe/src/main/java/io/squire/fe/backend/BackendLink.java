package io.squire.fe.backend;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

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

    /** As {@link #send}, for a call that changes nothing, so that its connection need not be proven by a round trip. */
    default <T> CompletableFuture<Delivery<T>> read(
            String backend, long deadlineMs, WaitingThread caller, BackendCall<T> call) {
        return send(backend, deadlineMs, call);
    }

    default List<BackendStatus> alive() {
        return statuses().stream().filter(BackendStatus::alive).toList();
    }

    /** The live backends that should get a call. One that does not name the method, or drains, is only a last resort. */
    default List<BackendStatus> availableFor(String method) {
        return preferring(
                preferring(alive(), backend -> backend.load().methods().contains(method)),
                backend -> !backend.load().draining());
    }

    /** The order in which a table's writes are offered, which is the same on every frontend. */
    default List<BackendStatus> writersOf(String uri) {
        return Routing.byAffinity(alive(), uri.hashCode());
    }

    private static List<BackendStatus> preferring(List<BackendStatus> backends, Predicate<BackendStatus> better) {
        return backends.stream().anyMatch(better)
                ? backends.stream().filter(better).toList()
                : backends;
    }

    /**
     * Tries the live backends in turn until one answers. Only for calls that are safe to repeat.
     *
     * @param affinity equal values start at the same backend, whose caches are then warm
     */
    default <T> CompletableFuture<Delivery<T>> sendToAny(int affinity, long deadlineMs, BackendCall<T> call) {
        return Failover.start(
                Routing.byAffinity(alive(), affinity), Integer.MAX_VALUE, backend -> send(backend, deadlineMs, call));
    }

    /**
     * The same for a {@link #read}, which at most two backends may receive and lose: the read itself may be what ended
     * them, as a panic in Lance does.
     */
    default <T> CompletableFuture<Delivery<T>> readFromAny(
            int affinity, long deadlineMs, WaitingThread caller, BackendCall<T> call) {
        return readFromFirst(Routing.byAffinity(alive(), affinity), deadlineMs, caller, call);
    }

    default <T> CompletableFuture<Delivery<T>> readFromFirst(
            List<BackendStatus> order, long deadlineMs, WaitingThread caller, BackendCall<T> call) {
        return Failover.start(order, 2, backend -> read(backend, deadlineMs, caller, call));
    }
}
