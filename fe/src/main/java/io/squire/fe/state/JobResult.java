package io.squire.fe.state;

import io.squire.common.Messages;
import org.jspecify.annotations.Nullable;

/** An outcome, and what to tell the user about it. */
public record JobResult(
        ResultCode code, String message, @Nullable Long committedVersion) {
    public JobResult {
        message = Messages.clean(message);
    }

    public static JobResult of(ResultCode code, String message) {
        return new JobResult(code, message, null);
    }
}
