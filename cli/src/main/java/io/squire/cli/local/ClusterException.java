package io.squire.cli.local;

import java.io.IOException;

/** A local cluster cannot start. The message gives the cause and the remedy. */
public final class ClusterException extends IOException {
    ClusterException(String message) {
        super(message);
    }

    ClusterException(String message, Throwable cause) {
        super(message, cause);
    }
}
