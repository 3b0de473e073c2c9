package io.squire.be.commit;

/** One transaction. */
public sealed interface Transaction permits IndexChange, TableChange, GuardChange, WriteChange {
    String transactionId();

    /** The version that it must directly follow. */
    long onto();
}
