package io.squire.fe.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.primitives.Longs;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.SqlText;
import java.util.Optional;

/** The statement behind each route. The console has no other way in, so privileges and the audit log hold as in SQL. */
final class Routes {
    private static final int MAX_INDEXES = 1000;
    private static final int MAX_JOBS = 200;

    private Routes() {}

    static String statement(String route, JsonNode request) {
        return switch (route) {
            case "indexes" ->
                "SELECT * FROM information_schema.lance_indexes WHERE TABLE_NAME LIKE %s ORDER BY STATUS = 'fresh', TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME, INDEX_NAME LIMIT %d"
                        .formatted(
                                SqlText.quoteString(
                                        "%" + request.path("filter").asText().replaceAll("[\\\\%_]", "\\\\$0") + "%"),
                                MAX_INDEXES);
            case "index" -> "SELECT * FROM information_schema.lance_indexes" + oneIndex(request);
            case "history" ->
                "SELECT TIME_MS, LAG_MS, RECALL, VERDICT FROM information_schema.lance_index_history"
                        + oneIndex(request);
            case "jobs" -> "SHOW LANCE INDEX JOBS ORDER BY Phase = '', JobId DESC LIMIT " + MAX_JOBS;
            case "job" -> "SHOW LANCE INDEX JOB " + job(request);
            case "cancel" -> "CANCEL LANCE INDEX JOB " + job(request);
            case "release" ->
                "RESOLVE LANCE INDEX JOB " + job(request) + " AS FORCE_RELEASE COMMENT " + text(request, "comment");
            case "frontends" -> "SHOW FRONTENDS";
            case "backends" -> "SHOW BACKENDS";
            default -> throw SqlException.generic("The console has no such route; load its page again");
        };
    }

    private static String oneIndex(JsonNode request) {
        return " WHERE TABLE_CATALOG = %s AND TABLE_SCHEMA = %s AND TABLE_NAME = %s AND INDEX_NAME = %s"
                .formatted(
                        text(request, "catalog"),
                        text(request, "database"),
                        text(request, "table"),
                        text(request, "index"));
    }

    private static String text(JsonNode request, String field) {
        return SqlText.quoteString(request.path(field).asText());
    }

    private static long job(JsonNode request) {
        return Optional.ofNullable(Longs.tryParse(request.path("job").asText()))
                .filter(id -> id > 0)
                .orElseThrow(() -> SqlException.generic("Give the job's number"));
    }
}
