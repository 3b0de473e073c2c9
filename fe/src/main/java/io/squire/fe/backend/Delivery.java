package io.squire.fe.backend;

/** What is known about one RPC once it is over. */
public sealed interface Delivery<T> {
    record Answered<T>(String backend, T value) implements Delivery<T> {}

    /** Without an answer. */
    sealed interface Failed<T> extends Delivery<T> {
        String reason();
    }

    /** No byte of the request has left, and none will. */
    record NotSent<T>(String reason) implements Failed<T> {}

    /** The backend does not have the method, so it did nothing. */
    record Unsupported<T>(String reason) implements Failed<T> {}

    /** The backend may have done anything, or may still do it. */
    record Lost<T>(String reason) implements Failed<T> {}
}
