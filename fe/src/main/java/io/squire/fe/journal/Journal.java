package io.squire.fe.journal;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Makes changes durable, and applies them to the {@link ClusterState} in the order of the calls. */
public interface Journal {
    /** What became of a change. */
    sealed interface Receipt {
        /** Durable and applied. */
        record Applied() implements Receipt {}

        /** It conflicts with an earlier change, and has no effect. */
        record Refused(String reason) implements Receipt {}

        /** The journal has failed. The change may turn up after a restart. */
        record InDoubt() implements Receipt {}
    }

    /** The future never fails. */
    CompletableFuture<Receipt> append(Change change);

    /** Once present, with the cause and the remedy, no change succeeds until a restart. */
    Optional<String> failure();
}
