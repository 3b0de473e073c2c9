package io.squire.regression.lancedb;

/** An error that LanceDB threw. Its process goes on. */
public final class LanceDbException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    LanceDbException(String message) {
        super(message);
    }
}
