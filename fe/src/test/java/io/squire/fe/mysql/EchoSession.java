package io.squire.fe.mysql;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.Parameter;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** Answers "echo X" with X, "flood" with rows until it is closed, "select ?" with its parameters, and anything else as drivers need at their start. */
final class EchoSession implements ClientSession {
    private static final ImmutableMap<Column.Type, String> TYPES = ImmutableMap.<Column.Type, String>builder()
            .put(Column.Type.TINY, "-128")
            .put(Column.Type.SHORT, "-32768")
            .put(Column.Type.LONG, "2147483647")
            .put(Column.Type.LONGLONG, "-9223372036854775808")
            .put(Column.Type.FLOAT, "0.1")
            .put(Column.Type.DOUBLE, "-2.5e-300")
            .put(Column.Type.DECIMAL, "18446744073709551615")
            .put(Column.Type.DATE, "2024-02-29")
            .put(Column.Type.TIME, "23:59:58.001200")
            .put(Column.Type.DATETIME, "1969-12-31 23:59:59.500000")
            .put(Column.Type.BLOB, "\0\1")
            .put(Column.Type.STRING, "größe")
            .buildOrThrow();

    final CompletableFuture<Void> closed = new CompletableFuture<>();
    final AtomicReference<CompletableFuture<Void>> lastFlush =
            new AtomicReference<>(CompletableFuture.completedFuture(null));
    final AtomicInteger resets = new AtomicInteger();

    private final boolean faults;

    /** Without {@code faults}, no statement floods or throws on purpose. */
    EchoSession(boolean faults) {
        this.faults = faults;
    }

    @Override
    public int prepare(String sql) {
        return CharMatcher.is('?').countIn(sql);
    }

    @Override
    public void execute(String sql, List<Parameter> parameters, RowSink rows) {
        if (sql.startsWith("select ?")) {
            rows.columns(parameters.stream().map(parameter -> Column.text("p")).toList());
            rows.row(parameters.stream().map(EchoSession::text).toList());
        } else if (sql.equals("select types")) {
            rows.columns(TYPES.keySet().stream()
                    .map(type -> new Column(type.name(), type, 26, type.name().contains("TIME") ? 6 : 0, true))
                    .toList());
            rows.row(TYPES.values().stream().map(StandardCharsets.UTF_8::encode).toList());
            rows.row(Collections.nCopies(TYPES.size(), null));
        } else if (sql.startsWith("echo ")) {
            rows.columns(List.of(Column.text("text"), Column.bigint("nothing")));
            rows.row(Arrays.asList(StandardCharsets.UTF_8.encode(sql.substring(5)), null));
        } else if (faults && sql.equals("flood")) {
            rows.columns(List.of(Column.text("text")));
            while (!closed.isDone()) {
                rows.row(List.of(ByteBuffer.allocate(1 << 20)));
                lastFlush.set(rows.flush());
                lastFlush.get().join();
            }
        } else if (sql.equals("fail late")) {
            rows.columns(List.of(Column.text("text")));
            rows.row(List.of(ByteBuffer.allocate(1)));
            throw new SqlException(ErrorCode.QUERY_INTERRUPTED, "stopped");
        } else if (faults && sql.equals("bug")) {
            throw new IllegalStateException("planted");
        } else if (sql.contains("@@session.auto_increment_increment")) {
            rows.columns(List.of(Column.text("max_allowed_packet"), Column.text("transaction_isolation")));
            rows.row(List.of(
                    StandardCharsets.UTF_8.encode("99999999"), StandardCharsets.UTF_8.encode("REPEATABLE-READ")));
        }
    }

    private static ByteBuffer text(Parameter parameter) {
        if (parameter instanceof Parameter.Numeral number) {
            return StandardCharsets.UTF_8.encode("number " + number.value().toPlainString());
        }
        return parameter instanceof Parameter.Text text ? StandardCharsets.UTF_8.encode(text.value()) : null;
    }

    @Override
    public void useDatabase(String name) {
        if (!name.equals("known")) {
            throw new SqlException(ErrorCode.UNKNOWN_DATABASE, name);
        }
    }

    @Override
    public List<Column> columnsOf(String table) {
        return List.of(Column.text(table + "_id"));
    }

    @Override
    public void reset() {
        resets.incrementAndGet();
    }

    @Override
    public int warningCount() {
        return 0;
    }

    @Override
    public boolean autocommit() {
        return true;
    }

    @Override
    public void close() {
        closed.complete(null);
    }
}
