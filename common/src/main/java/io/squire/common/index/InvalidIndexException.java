package io.squire.common.index;

/** An index name or definition that cannot be built. The message gives the cause and the remedy. */
public final class InvalidIndexException extends RuntimeException {
    public InvalidIndexException(String message) {
        super(message);
    }
}
