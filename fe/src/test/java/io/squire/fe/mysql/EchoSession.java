package io.squire.fe.mysql;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Column;
import io.squire.fe.result.RowSink;
import io.squire.fe.result.Value;
import io.squire.fe.session.ClientSession;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Parameter;
import io.squire.thrift.TClock;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TValue;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;

/** Answers "echo X" with X, "flood" with rows until it is closed, "select ?" with its parameters, and anything else as drivers need at their start. */
final class EchoSession implements ClientSession {
    private static final ImmutableMap<Column.Type, TValue> TYPES = ImmutableMap.<Column.Type, TValue>builder()
            .put(Column.Type.TINY, TValue.whole(-128))
            .put(Column.Type.SHORT, TValue.whole(-32768))
            .put(Column.Type.LONG, TValue.whole(Integer.MAX_VALUE))
            .put(Column.Type.LONGLONG, TValue.whole(Long.MIN_VALUE))
            .put(Column.Type.FLOAT, TValue.single(0.1f))
            .put(Column.Type.DOUBLE, TValue.real(-2.5e-300))
            .put(Column.Type.DECIMAL, TValue.decimal("18446744073709551615"))
            .put(
                    Column.Type.DATE,
                    TValue.date(new TClock(LocalDate.parse("2024-02-29").toEpochDay() * 86_400, 0, 0)))
            .put(Column.Type.TIME, TValue.time(new TClock(86_398, 1_200_000, 6)))
            .put(Column.Type.DATETIME, TValue.datetime(new TClock(-1, 500_000_000, 6)))
            .put(Column.Type.BLOB, TValue.bytes(new byte[] {0, 1}))
            .put(Column.Type.STRING, text("größe"))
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
    public void execute(io.squire.fe.sql.Statement statement, String text, RowSink rows) {
        throw new UnsupportedOperationException();
    }

    @Override
    public TableSnapshot describe(Name table, UnaryOperator<TDescribeRequest> options) {
        throw new UnsupportedOperationException();
    }

    @Override
    public List<Column> resultColumns(String sql, int parameters) {
        if (sql.equals("select types")) {
            return TYPES.keySet().stream()
                    .map(type -> new Column(type.name(), type, 26, type.name().contains("TIME") ? 6 : 0, true))
                    .toList();
        } else if (sql.startsWith("echo ")) {
            return List.of(Column.text("text"), Column.bigint("nothing"));
        }
        return sql.equals("flood") ? List.of(Column.text("text")) : List.of();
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
            rows.columns(resultColumns(sql, 0));
            rows.row(TYPES.values().asList());
            rows.row(Collections.nCopies(TYPES.size(), TValue.none(true)));
        } else if (sql.startsWith("echo ")) {
            rows.columns(resultColumns(sql, 0));
            rows.row(Arrays.asList(text(sql.substring(5)), TValue.none(true)));
        } else if (faults && sql.equals("flood")) {
            rows.columns(List.of(Column.text("text")));
            while (!closed.isDone()) {
                rows.row(List.of(TValue.text(new byte[1 << 20])));
                lastFlush.set(rows.flush());
                lastFlush.get().join();
            }
        } else if (sql.equals("fail late")) {
            rows.columns(List.of(Column.text("text")));
            rows.row(List.of(TValue.text(new byte[1])));
            throw new SqlException(ErrorCode.QUERY_INTERRUPTED, "stopped");
        } else if (faults && sql.equals("bug")) {
            throw new IllegalStateException("planted");
        } else if (sql.contains("@@session.auto_increment_increment")) {
            rows.columns(List.of(Column.text("max_allowed_packet"), Column.text("transaction_isolation")));
            rows.row(List.of(text("99999999"), text("REPEATABLE-READ")));
        }
    }

    private static TValue text(String text) {
        return Value.of(text).toWire();
    }

    private static TValue text(Parameter parameter) {
        if (parameter instanceof Parameter.Numeral number) {
            return text("number " + number.value().toPlainString());
        }
        if (parameter instanceof Parameter.Bytes bytes) {
            return text("bytes " + HexFormat.of().formatHex(bytes.value().array()));
        }
        return parameter instanceof Parameter.Text text ? text(text.value()) : TValue.none(true);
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
    public void admit() {}

    @Override
    public void noteFailure(String text, ErrorCode error) {
        throw new UnsupportedOperationException();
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
