package io.squire.fe.expr;

import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;

/** A plain query that a scan cannot answer by itself, so that the engine has to. */
public final class BeyondLanceException extends SqlException {
    public BeyondLanceException(String message) {
        super(ErrorCode.GENERIC, message);
    }
}
