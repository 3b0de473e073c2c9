package io.squire.fe.schema;

import io.squire.fe.audit.QueryLog;
import io.squire.fe.audit.QueryRecord;
import io.squire.fe.result.Value;
import io.squire.fe.state.TableName;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/** The rows of lance_queries. */
final class QueryRows {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT);

    private QueryRows() {}

    static Row of(QueryLog.Entry entry, ZoneId zone) {
        QueryRecord query = entry.query();
        Optional<TableName> first = query.tables().stream().findFirst();
        return new Row()
                .set("QUERY_ID", entry.id())
                .set("USER", query.origin().user())
                .set("STATEMENT", query.statement())
                .set("STATE", query.state().name())
                .set(
                        "START_TIME",
                        TIME.format(Instant.ofEpochMilli(query.startMs()).atZone(zone)))
                .set("DURATION_MS", Optional.of(new Value.Real(query.durationMs())))
                .set("ROWS_RETURNED", query.rowsReturned())
                .set("ROWS_AFFECTED", query.rowsAffected())
                .set("ERROR_CODE", query.error())
                .set("IS_SLOW", entry.slow() ? 1 : 0)
                .set("TABLE_CATALOG", first.map(table -> Value.of(table.catalog())))
                .set("TABLE_SCHEMA", first.map(table -> Value.of(table.database())))
                .set("TABLE_NAME", first.map(table -> Value.of(table.table())))
                .set("TABLES", query.tables().stream().map(TableName::toString).collect(Collectors.joining(", ")))
                .set("STATEMENT_TYPE", query.type())
                .set("PROTOCOL", query.origin().protocol().name())
                .set("CONNECTION_ID", query.origin().connection())
                .set("CLIENT", query.origin().address())
                .set("TIME_MS", query.startMs());
    }
}
