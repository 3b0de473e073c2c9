package io.squire.be.commit;

/** The transaction of a guard. */
public record GuardChange(Guard guard, long onto) implements Transaction {
    @Override
    public String transactionId() {
        return guard.invocationId();
    }
}
