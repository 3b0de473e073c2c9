package io.squire.common.index;

/** A vector index cannot be trained on so few rows. One that has its training already can still be built. */
public final class TooFewVectorsException extends InvalidIndexException {
    TooFewVectorsException(String message) {
        super(message);
    }
}
