package io.squire.fe.backend;

import io.squire.common.Messages;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/** One RPC on its way. Sending and abandoning exclude each other, so "not sent" is never a guess. Thread-safe. */
final class PendingCall<T> {
    private final String backend;
    private final BooleanSupplier permit;
    private final BackendCall<T> call;
    private final CompletableFuture<Delivery<T>> result = new CompletableFuture<>();

    private boolean abandoned;
    private boolean sent;
    private @Nullable BackendConnection waitingOn;

    PendingCall(String backend, BooleanSupplier permit, BackendCall<T> call) {
        this.backend = backend;
        this.permit = permit;
        this.call = call;
    }

    CompletableFuture<Delivery<T>> result() {
        return result;
    }

    /** @param onBroken runs before a broken connection is reported, so that the caller finds the backend's status current */
    void run(ConnectionPool pool, Duration borrowWait, Runnable onBroken) {
        BackendConnection connection;
        try {
            connection = pool.borrow(borrowWait);
        } catch (Exception e) {
            onBroken.run();
            abandon("cannot be reached (" + Messages.of(e) + ")");
            return;
        }
        run(pool, connection, onBroken);
    }

    /** The same, on a connection that is already borrowed. */
    void run(ConnectionPool pool, BackendConnection connection, Runnable onBroken) {
        if (!beginSend(connection)) {
            pool.giveBack(connection, true);
            abandon("was not called, because the request was withdrawn");
            return;
        }
        Delivery<T> delivery = exchange(connection);
        boolean lost = delivery instanceof Delivery.Lost;
        if (lost && !result.isDone()) {
            onBroken.run();
        }
        pool.giveBack(connection, endSend() && !lost);
        result.complete(delivery);
    }

    /** @param what completes a sentence whose subject is the backend */
    void abandon(String what) {
        Delivery<T> delivery;
        synchronized (this) {
            if (sent && waitingOn == null) {
                return;
            }
            abandoned = true;
            delivery = sent ? new Delivery.Lost<>(about(what)) : new Delivery.NotSent<>(about(what));
        }
        result.complete(delivery);
        synchronized (this) {
            if (waitingOn != null) {
                waitingOn.close();
            }
        }
    }

    private synchronized boolean beginSend(BackendConnection connection) {
        if (abandoned || !permit.getAsBoolean()) {
            return false;
        }
        sent = true;
        waitingOn = connection;
        return true;
    }

    /** Tells whether the connection is still whole. */
    private synchronized boolean endSend() {
        waitingOn = null;
        return !abandoned;
    }

    private Delivery<T> exchange(BackendConnection connection) {
        try {
            return new Delivery.Answered<>(backend, connection.call(Duration.ZERO, call));
        } catch (IOException | TException | RuntimeException e) {
            if (e instanceof TApplicationException refusal
                    && refusal.getType() == TApplicationException.UNKNOWN_METHOD) {
                return new Delivery.Unsupported<>(about("does not have this call; upgrade it"));
            }
            return new Delivery.Lost<>(about("gave no complete answer (" + Messages.of(e) + ")"));
        }
    }

    private String about(String what) {
        return "Backend " + backend + " " + what;
    }
}
