package io.squire.fe.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.primitives.Longs;
import io.squire.common.Spelling;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.SqlText;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The statement behind each route. The console has no other way in, so privileges and the audit log hold as in SQL. */
final class Routes {
    private static final int MAX_LISTED = 1000;

    /** One more is sent, which tells that there is another page. */
    private static final int JOBS_PER_PAGE = 50;

    private static final String TABLE = "concat(TABLE_CATALOG, '.', TABLE_SCHEMA, '.', TABLE_NAME)";

    private Routes() {}

    static String statement(String route, JsonNode request) {
        return switch (route) {
            case "catalogs" -> "SHOW CATALOGS";
            case "tables" ->
                "SELECT * FROM information_schema.lance_tables WHERE %s ORDER BY STATUS = 'ok', STATUS != 'failing', TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME LIMIT %d"
                        .formatted(matches(request, TABLE), MAX_LISTED);
            case "table" -> "SELECT * FROM information_schema.lance_tables" + oneTable(request);
            case "shapes" -> "SELECT * FROM information_schema.lance_table_history" + oneTable(request);
            case "indexes" ->
                "SELECT * FROM information_schema.lance_indexes WHERE %s ORDER BY STATUS = 'fresh', STATUS = 'behind', TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME, INDEX_NAME LIMIT %d"
                        .formatted(
                                matches(request, TABLE, "INDEX_NAME", "COLUMN_NAME", "INDEX_TYPE", "STATUS"),
                                MAX_LISTED);
            case "index" -> "SELECT * FROM information_schema.lance_indexes" + ofTable(request);
            case "history" -> "SELECT * FROM information_schema.lance_index_history" + ofTable(request);
            case "jobs" ->
                "SHOW LANCE INDEX JOBS WHERE %s AND %s ORDER BY State != 'RUNNING', Phase = '', JobId DESC LIMIT %d OFFSET %d"
                        .formatted(
                                request.has("table")
                                        ? "CatalogName = %s AND DbName = %s AND TableName = %s"
                                                .formatted(
                                                        text(request, "catalog"),
                                                        text(request, "database"),
                                                        text(request, "table"))
                                        : matches(
                                                request,
                                                "concat(CatalogName, '.', DbName, '.', TableName)",
                                                "IndexName",
                                                "Operation",
                                                "Creator"),
                                jobsShown(request.path("show").asText()),
                                JOBS_PER_PAGE + 1,
                                (long) JOBS_PER_PAGE
                                        * Math.max(0, request.path("page").asInt()));
            case "optimize" -> "OPTIMIZE TABLE " + table(request);
            case "vacuum" -> "VACUUM TABLE " + table(request);
            case "build" ->
                "BUILD INDEX " + Spelling.quoted(request.path("index").asText()) + " ON " + table(request);
            case "job" -> "SHOW LANCE INDEX JOB " + job(request);
            case "cancel" -> "CANCEL LANCE INDEX JOB " + job(request);
            case "release" ->
                "RESOLVE LANCE INDEX JOB " + job(request) + " AS FORCE_RELEASE COMMENT " + text(request, "comment");
            case "frontends" -> "SHOW FRONTENDS";
            case "backends" -> "SHOW BACKENDS";
            default -> throw SqlException.generic("The console has no such route; load its page again");
        };
    }

    /** A policy's jobs have a creator in parentheses. */
    private static String jobsShown(String show) {
        String failed =
                "State IN ('NOT_COMMITTED', 'UNKNOWN') AND ResultCode NOT IN ('CANCELLED', 'IF_CONDITION_NOOP')";
        return switch (show) {
            case "all" -> "TRUE";
            case "active" -> "Phase != ''";
            case "failed" -> failed;
            default -> "(Creator NOT LIKE '(%)' OR Phase != '' OR " + failed + ")";
        };
    }

    private static String matches(JsonNode request, String... texts) {
        String pattern = SqlText.quoteString(
                "%" + request.path("filter").asText().strip().replaceAll("[\\\\%_]", "\\\\$0") + "%");
        return Stream.of(texts).map(text -> text + " LIKE " + pattern).collect(Collectors.joining(" OR ", "(", ")"));
    }

    /** One index, or without its name all of the table. */
    private static String ofTable(JsonNode request) {
        return oneTable(request) + (request.has("index") ? " AND INDEX_NAME = " + text(request, "index") : "");
    }

    private static String oneTable(JsonNode request) {
        return " WHERE TABLE_CATALOG = %s AND TABLE_SCHEMA = %s AND TABLE_NAME = %s"
                .formatted(text(request, "catalog"), text(request, "database"), text(request, "table"));
    }

    private static String table(JsonNode request) {
        return Stream.of("catalog", "database", "table")
                .map(part -> Spelling.quoted(request.path(part).asText()))
                .collect(Collectors.joining("."));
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
