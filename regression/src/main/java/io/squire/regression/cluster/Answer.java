package io.squire.regression.cluster;

import java.sql.SQLException;

/**
 * How a statement ended at the client.
 *
 * @param code the server's error number, {@link #OK} or {@link #CONNECTION_LOST}
 */
public record Answer(int code, String message) {
    public static final int OK = 0;
    public static final int CONNECTION_LOST = -1;

    public static Answer of(SQLException failure) {
        return new Answer(
                failure.getErrorCode() == 0 ? CONNECTION_LOST : failure.getErrorCode(),
                String.valueOf(failure.getMessage()));
    }
}
