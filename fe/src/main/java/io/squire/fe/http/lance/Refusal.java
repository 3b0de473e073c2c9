package io.squire.fe.http.lance;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.squire.common.Messages;
import io.squire.fe.backend.BackendLink;
import io.squire.fe.cluster.LeaderLink;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.http.Exchange;
import java.io.IOException;
import java.util.stream.Stream;

/**
 * An error as the namespace specification numbers it. LanceDB repeats a request after 409, 429 and most statuses from 500,
 * so those are only for what has changed nothing.
 */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Kind kind;
    private final ErrorCode error;

    private enum Kind {
        UNSUPPORTED(406, 0),
        NO_NAMESPACE(404, 1),
        NAMESPACE_EXISTS(400, 2),
        NO_TABLE(404, 4),
        // LanceDB knows an existing table only by this status, where the specification has 409.
        TABLE_EXISTS(400, 5),
        NO_INDEX(404, 6),
        NO_TAG(404, 8),
        INVALID(400, 13),
        TOO_LARGE(413, 13),
        CONFLICT(409, 14),
        DENIED(403, 15),
        NO_KEY(401, 16),
        UNAVAILABLE(503, 17),
        UNKNOWN_OUTCOME(422, 18),
        BUSY(429, 21);

        final int status;
        final int code;

        Kind(int status, int code) {
            this.status = status;
            this.code = code;
        }
    }

    private Refusal(Kind kind, ErrorCode error, String message) {
        super(Messages.clean(message));
        this.kind = kind;
        this.error = error;
    }

    ErrorCode error() {
        return error;
    }

    static Refusal of(SqlException e) {
        Kind kind = switch (e.code()) {
            case ACCESS_DENIED -> Kind.NO_KEY;
            case TLS_REQUIRED -> Kind.DENIED;
            case UNKNOWN_DATABASE -> Kind.NO_NAMESPACE;
            case UNKNOWN_TABLE -> Kind.NO_TABLE;
            case PACKET_TOO_LARGE -> Kind.TOO_LARGE;
            case MUTATION_BUSY -> Kind.CONFLICT;
            case USER_LIMIT_REACHED -> Kind.BUSY;
            case TABLE_EXISTS -> Kind.TABLE_EXISTS;
            case DATABASE_EXISTS -> Kind.NAMESPACE_EXISTS;
            case WRITE_UNAVAILABLE -> Kind.UNAVAILABLE;
            case MUTATION_INDETERMINATE -> Kind.UNKNOWN_OUTCOME;
            case GENERIC ->
                Stream.of(BackendLink.NONE_ALIVE, LeaderLink.NO_LEADER).anyMatch(e.getMessage()::endsWith)
                        ? Kind.UNAVAILABLE
                        : Kind.INVALID;
            default -> e.code().isDenial() ? Kind.DENIED : Kind.INVALID;
        };
        return new Refusal(kind, e.code(), e.getMessage());
    }

    static Refusal unsupported(String message) {
        return new Refusal(Kind.UNSUPPORTED, ErrorCode.GENERIC, message);
    }

    static Refusal noIndex(String name) {
        return new Refusal(
                Kind.NO_INDEX, ErrorCode.INDEX_INVALID, "The table has no index '" + name + "'; list its indexes");
    }

    static Refusal noTag(String name) {
        return new Refusal(Kind.NO_TAG, ErrorCode.GENERIC, "The table has no tag '" + name + "'; list its tags");
    }

    static Refusal busy(int limit) {
        return new Refusal(
                Kind.BUSY,
                ErrorCode.TOO_MANY_CONNECTIONS,
                "A frontend serves " + limit + " requests at once; try again");
    }

    static Refusal internal() {
        return new Refusal(
                Kind.UNKNOWN_OUTCOME, ErrorCode.GENERIC, "Internal error; the frontend's log has the details");
    }

    /** Whether the client has shown a key, and did not send too much. Only then does a thread wait for the rest of its body. */
    boolean followsLogin() {
        return kind != Kind.NO_KEY && kind != Kind.TOO_LARGE && error != ErrorCode.TLS_REQUIRED;
    }

    void send(Exchange exchange) throws IOException {
        exchange.send(
                kind.status,
                JsonNodeFactory.instance
                        .objectNode()
                        .put("error", getMessage())
                        .put("code", kind.code)
                        .put("detail", "Squire's error " + error.number()));
    }
}
