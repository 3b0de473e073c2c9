package io.squire.fe.http;

import com.google.common.collect.ImmutableList;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.SqlText;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The statement behind each route. The console has no other way in, so privileges and the audit log hold as in SQL. */
final class Routes {
    private static final String TABLE = "concat(TABLE_CATALOG, '.', TABLE_SCHEMA, '.', TABLE_NAME)";
    private static final String BY_NAME = "TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME";

    /** The worst comes first. */
    private static final ImmutableList<String> TABLE_STATUSES = ImmutableList.of(
            "failing", "left_alone", "fragmented", "behind", "unindexed", "old_versions", "standing_back", "ok");

    private static final ImmutableList<String> INDEX_STATUSES = ImmutableList.of("failing", "lost", "behind", "fresh");

    private Routes() {}

    static String statement(String route, Form form) {
        return switch (route) {
            case "catalogs" -> "SHOW CATALOGS";
            case "databases" -> "SHOW DATABASES FROM " + form.name("catalog");
            case "tables" ->
                worstFirst(
                        form, "lance_tables", TABLE_STATUSES, "FRAGMENTS * (STATUS != 'ok') DESC, " + BY_NAME, TABLE);
            case "table" -> ofTable("lance_tables", form);
            case "shapes" -> ofTable("lance_table_history", form);
            case "columns" -> "DESC " + form.table();
            case "indexes" ->
                worstFirst(
                        form,
                        "lance_indexes",
                        INDEX_STATUSES,
                        "UNINDEXED_ROWS DESC, " + BY_NAME + ", INDEX_NAME",
                        TABLE,
                        "INDEX_NAME",
                        "COLUMN_NAME",
                        "INDEX_TYPE");
            case "index" -> ofTable("lance_indexes", form);
            case "history" -> ofTable("lance_index_history", form);
            case "policies" -> "SELECT * FROM information_schema.lance_policies";
            case "policy" -> ofTable("lance_policies", form);
            case "rules" -> "SELECT * FROM information_schema.lance_index_rules";
            case "search" -> search(form);
            case "queries" -> queries(form);
            case "jobs" -> JobList.statement(form);
            case "job" -> "SHOW LANCE INDEX JOB " + form.number("job");
            case "frontends" -> "SHOW FRONTENDS";
            case "backends" -> "SHOW BACKENDS";
            default -> change(route, form);
        };
    }

    private static String change(String route, Form form) {
        return switch (route) {
            case "optimize" -> "OPTIMIZE TABLE " + form.table();
            case "previewVacuum" -> vacuum(form) + " WITH (summary = 'true') DRY RUN";
            // A version that expires while the user reads the preview must stay.
            case "vacuum" -> vacuum(form) + " WITH (before_version = " + form.number("before") + ")";
            case "previewPolicy" -> policy(form, Stream.of("'dry_run'='true'"));
            case "setPolicy" -> policy(form, Stream.empty());
            case "build" -> "BUILD INDEX " + form.name("index") + " ON " + form.table();
            case "forget" -> "DROP INDEX IF EXISTS " + form.name("index") + " ON " + form.table();
            case "createIndex" -> "CREATE INDEX ON " + form.table() + definition(form);
            case "createRule" -> "CREATE INDEX ON ALL TABLES IN " + form.scope() + definition(form);
            case "dropRule" -> "DROP INDEX " + form.name("index") + " ON ALL TABLES IN " + form.scope();
            case "cancel" -> "CANCEL LANCE INDEX JOB " + form.number("job");
            case "release" ->
                "RESOLVE LANCE INDEX JOB " + form.number("job") + " AS FORCE_RELEASE COMMENT " + form.text("comment");
            default -> throw SqlException.generic("The console has no such route; load its page again");
        };
    }

    /** A condition on the status makes every table be read, so it is added only if the filter begins like one. */
    private static String worstFirst(Form form, String listing, List<String> statuses, String ties, String... texts) {
        Stream<String> named = statuses.stream()
                .filter(status -> !form.filter().isEmpty()
                        && status.startsWith(form.filter().replace(' ', '_')))
                .map(status -> "STATUS = '" + status + "'");
        String worst =
                statuses.stream().map(status -> "STATUS != '" + status + "', ").collect(Collectors.joining());
        return "SELECT * FROM information_schema.%s WHERE %s ORDER BY %s"
                .formatted(listing, Form.anyOf(Stream.concat(form.filterIn(texts), named)), form.order(worst + ties));
    }

    /** With the name of an index, only the rows of that. */
    private static String ofTable(String listing, Form form) {
        return "SELECT * FROM information_schema." + listing + " WHERE "
                + form.isTable("TABLE_CATALOG", "TABLE_SCHEMA", "TABLE_NAME")
                + (form.has("index") ? " AND INDEX_NAME = " + form.text("index") : "");
    }

    private static String queries(Form form) {
        String from = " FROM information_schema.lance_queries WHERE "
                + Form.anyOf(form.filterIn("STATEMENT", "`USER`", "`TABLES`")) + " AND ";
        // The requests of LanceDB's clients are logged by their route, and the console's as SQL.
        String notOurs = "(PROTOCOL != 'HTTP' OR STATEMENT LIKE 'HTTP %')";
        return switch (form.typed("show")) {
            case "load" ->
                "SELECT `USER`, " + BY_NAME
                        + ", count(*) AS STATEMENTS, sum(DURATION_MS) AS TOTAL_MS, max(DURATION_MS) AS LONGEST_MS"
                        + from + notOurs + " GROUP BY `USER`, " + BY_NAME + " ORDER BY " + form.order("TOTAL_MS DESC");
            case "recent" -> "SELECT *" + from + notOurs + " ORDER BY " + form.order("QUERY_ID DESC");
            case "failed" -> "SELECT *" + from + "STATE != 'FINISHED' ORDER BY " + form.order("QUERY_ID DESC");
            default -> "SELECT *" + from + "IS_SLOW = 1 ORDER BY " + form.order("DURATION_MS DESC");
        };
    }

    private static String search(Form form) {
        boolean byVector = form.has("vector");
        Stream<String> computed = byVector
                ? Stream.of("_distance")
                : Stream.of("_score", "highlight(" + form.name("column") + ") AS _excerpt");
        return "SELECT %s FROM %s('table'=%s, 'column'=%s, %s, 'filter'=%s)"
                .formatted(
                        Stream.concat(computed, form.names("shown").stream()).collect(Collectors.joining(", ")),
                        byVector ? "vector_search" : "full_text_search",
                        SqlText.quoteString(form.table()),
                        SqlText.quoteString(form.name("column")),
                        byVector ? "'query_vector'=" + form.text("vector") : "'query'=" + form.text("query"),
                        form.text("where"));
    }

    private static String vacuum(Form form) {
        return "VACUUM TABLE " + form.table()
                + (form.has("hours") ? " RETAIN " + form.number("hours") + " HOURS" + force(form) : "");
    }

    private static String policy(Form form, Stream<String> more) {
        return "ALTER " + form.scope() + " SET UPKEEP "
                + Stream.concat(form.properties("properties").stream(), more)
                        .collect(Collectors.joining(", ", "(", ")"))
                + force(form);
    }

    private static String force(Form form) {
        return form.has("force") ? " FORCE" : "";
    }

    private static String definition(Form form) {
        List<String> properties = form.properties("properties");
        return " (" + String.join(".", form.names("column")) + ")"
                + (form.has("using") ? " USING " + form.name("using") : "")
                + (properties.isEmpty() ? "" : " PROPERTIES (" + String.join(", ", properties) + ")");
    }
}
