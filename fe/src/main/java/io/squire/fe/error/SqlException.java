package io.squire.fe.error;

import static java.util.Objects.requireNonNull;

import io.squire.common.Messages;
import org.jspecify.annotations.Nullable;

/** A statement's failure, as the client will see it. */
public class SqlException extends RuntimeException {
    private final ErrorCode code;

    public SqlException(ErrorCode code, String message) {
        this(code, message, null);
    }

    public SqlException(ErrorCode code, String message, @Nullable Throwable cause) {
        super(Messages.clean(message), cause);
        this.code = code;
    }

    /** An error without a number of its own. */
    public static SqlException generic(String message) {
        return new SqlException(ErrorCode.GENERIC, message);
    }

    public ErrorCode code() {
        return code;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
