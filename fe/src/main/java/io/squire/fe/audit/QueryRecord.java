package io.squire.fe.audit;

import io.squire.fe.error.ErrorCode;
import io.squire.fe.state.TableName;
import java.time.Duration;
import java.util.List;

/**
 * A statement that has ended. It has no error message, since one may quote a value.
 *
 * @param type the kind of statement, as the metrics name it
 * @param statement free of values
 * @param tables those that it read or changed
 * @param error its error number, or 0
 */
public record QueryRecord(
        Origin origin,
        String type,
        String statement,
        List<TableName> tables,
        long startMs,
        Duration duration,
        long rowsReturned,
        long rowsAffected,
        int error) {

    /** Who sent a statement, and how. The account's id tells a user from a dropped namesake. */
    public record Origin(String user, long account, Protocol protocol, long connection, String address) {}

    /** The port that a client came by. */
    public enum Protocol {
        MYSQL,
        HTTP
    }

    /** How a statement ended. */
    public enum State {
        FINISHED,
        FAILED,
        TIMED_OUT,
        CANCELLED
    }

    public State state() {
        if (error == ErrorCode.QUERY_TIMEOUT.number()) {
            return State.TIMED_OUT;
        }
        if (error == ErrorCode.QUERY_INTERRUPTED.number()) {
            return State.CANCELLED;
        }
        return error == 0 ? State.FINISHED : State.FAILED;
    }

    /** To the microsecond. */
    public double durationMs() {
        return Math.round(duration.toNanos() / 1e3) / 1e3;
    }
}
