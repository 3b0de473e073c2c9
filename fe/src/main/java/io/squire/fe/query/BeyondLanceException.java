package io.squire.fe.query;

import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;

/** A plain query that a scan cannot answer by itself, so that the engine has to. */
final class BeyondLanceException extends SqlException {
    BeyondLanceException(String message) {
        super(ErrorCode.GENERIC, message);
    }
}
