package io.squire.common.index;

/** An index name or definition that cannot be built. The message gives the cause and the remedy. */
public sealed class InvalidIndexException extends RuntimeException permits TooFewVectorsException {
    public InvalidIndexException(String message) {
        super(message);
    }
}
