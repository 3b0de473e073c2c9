package io.squire.fe.error;

import static java.util.Objects.requireNonNull;

import io.squire.common.Messages;
import io.squire.common.Statuses;
import io.squire.thrift.TStatus;
import org.jspecify.annotations.Nullable;

/** A statement's failure, as the client will see it. */
public class SqlException extends RuntimeException {
    private final ErrorCode code;
    private final Blame blame;

    public SqlException(ErrorCode code, String message) {
        this(code, message, null);
    }

    public SqlException(ErrorCode code, String message, @Nullable Throwable cause) {
        this(code, message, cause, cause instanceof SqlException inner ? inner.blame : code.blame());
    }

    private SqlException(ErrorCode code, String message, @Nullable Throwable cause, Blame blame) {
        super(Messages.clean(message), cause);
        this.code = code;
        this.blame = blame;
    }

    /** An error without a number of its own, which the user did not cause. */
    public static SqlException fault(String message) {
        return new SqlException(ErrorCode.GENERIC, message, null, Blame.SERVER);
    }

    /** What a backend has refused, after words that say what was asked. */
    public static SqlException of(String subject, TStatus status) {
        Blame blame = switch (status.getStatus_code()) {
            case INVALID_ARGUMENT, NOT_FOUND, RUNTIME_ERROR -> Blame.USER;
            case MEM_LIMIT_EXCEEDED, TOO_MANY_TASKS, TIMEOUT -> Blame.LIMIT;
            default -> Blame.SERVER;
        };
        return new SqlException(ErrorCode.GENERIC, subject + ": " + Statuses.message(status), null, blame);
    }

    public Blame blame() {
        return blame;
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
