package io.squire.be.error;

import io.squire.thrift.TStatusCode;

/** A request that cannot be served. The message is for the end user. */
public final class BackendException extends RuntimeException {
    private final TStatusCode code;

    public BackendException(TStatusCode code, String message) {
        super(message);
        this.code = code;
    }

    public static BackendException invalid(String message) {
        return new BackendException(TStatusCode.INVALID_ARGUMENT, message);
    }

    public static BackendException notFound(String message) {
        return new BackendException(TStatusCode.NOT_FOUND, message);
    }

    public TStatusCode code() {
        return code;
    }
}
