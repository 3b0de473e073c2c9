package io.squire.be.commit;

import io.squire.be.error.Failures;
import io.squire.common.Messages;

/** Why the protocol cannot go on, in words for the user. */
final class Obstacle extends Exception {
    Obstacle(String reason) {
        super(reason, null, false, false);
    }

    static String reason(Exception failure) {
        return failure instanceof Obstacle
                ? Messages.of(failure)
                : "The dataset's storage failed: " + Failures.explain(failure);
    }
}
