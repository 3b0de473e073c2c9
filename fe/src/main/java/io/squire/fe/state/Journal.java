package io.squire.fe.state;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Makes changes durable, and applies them to the {@link ClusterState} in the order of the calls. */
public interface Journal {

    /** The future never fails. */
    CompletableFuture<Answer> append(Change change);

    /** Once present, with the cause and the remedy, no change succeeds until a restart. */
    Optional<String> failure();
}
