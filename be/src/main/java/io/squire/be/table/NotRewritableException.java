package io.squire.be.table;

/** Lance 7 cannot rewrite some fragments, however often it tries. The message says why, as a clause. */
public final class NotRewritableException extends RuntimeException {
    NotRewritableException(String reason) {
        super(reason);
    }
}
