package io.squire.fe.session;

import com.google.common.base.Ascii;
import com.google.common.base.Stopwatch;
import io.squire.common.Messages;
import io.squire.fe.audit.QueryRecord;
import io.squire.fe.result.Batch;
import io.squire.fe.result.Column;
import io.squire.fe.result.RowSink;
import io.squire.fe.result.Written;
import io.squire.fe.sql.Parameter;
import io.squire.fe.sql.Redaction;
import io.squire.fe.sql.Statement;
import io.squire.fe.sql.Template;
import io.squire.fe.state.TableName;
import io.squire.thrift.TValue;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Collects what the query log keeps of one statement. The result passes through it, to be counted. */
final class StatementTrace implements RowSink {
    private static final int MAX_TABLES = 8;
    private static final int MAX_NAME_CHARS = 128;

    private final RowSink client;
    private final String given;
    private final long startMs;
    private final Stopwatch time = Stopwatch.createStarted();
    private final Set<TableName> tables = new LinkedHashSet<>();
    private @Nullable String redacted;
    private long returned;
    private long affected;

    /** @param given the statement's text, which may hold secrets */
    StatementTrace(RowSink client, String given, long startMs) {
        this.client = client;
        this.given = given;
        this.startMs = startMs;
    }

    /** Parses the statement, and notes its text without the values. */
    Statement parse(Template template, List<Parameter> parameters) {
        Statement statement = template.bind(parameters);
        redacted = template.redacted();
        return statement;
    }

    /** For a statement that a protocol has put together, whose text holds only names. */
    void keepText() {
        redacted = Messages.clean(given);
    }

    void noteTable(TableName table) {
        if (tables.size() < MAX_TABLES) {
            tables.add(new TableName(bounded(table.catalog()), bounded(table.database()), bounded(table.table())));
        }
    }

    Duration elapsed() {
        return time.elapsed();
    }

    QueryRecord end(QueryRecord.Origin origin, String type, int error) {
        return new QueryRecord(
                origin,
                type,
                redacted == null ? Redaction.ofUnparsed(given) : redacted,
                List.copyOf(tables),
                startMs,
                time.elapsed(),
                returned,
                affected,
                error);
    }

    @Override
    public void columns(List<Column> columns) {
        client.columns(columns);
    }

    @Override
    public void row(List<TValue> values) {
        client.row(values);
        returned++;
    }

    @Override
    public void batch(Batch batch) {
        client.batch(batch);
        returned += batch.rows();
    }

    @Override
    public void written(Written outcome) {
        affected = outcome.inserted() + outcome.updated() + outcome.deleted();
        client.written(outcome);
    }

    @Override
    public CompletableFuture<Void> flush() {
        return client.flush();
    }

    private static String bounded(String name) {
        return Ascii.truncate(name, MAX_NAME_CHARS, "...");
    }
}
