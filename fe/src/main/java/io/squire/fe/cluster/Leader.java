package io.squire.fe.cluster;

import io.squire.fe.state.Answer;
import java.util.concurrent.CompletableFuture;

/** This frontend as a leader, which it may not be. */
public interface Leader {
    boolean leads();

    /** The future never fails. */
    CompletableFuture<Answer> serve(Request request);
}
