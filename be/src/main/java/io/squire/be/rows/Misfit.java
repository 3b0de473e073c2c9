package io.squire.be.rows;

/** A value that its column cannot hold. The reason is a clause, and never quotes the value. */
final class Misfit extends RuntimeException {
    private static final long serialVersionUID = 1;

    Misfit(String reason) {
        super(reason, null, false, false);
    }
}
