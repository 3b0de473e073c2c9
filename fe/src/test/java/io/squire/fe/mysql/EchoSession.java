package io.squire.fe.mysql;

import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** Answers "echo X" with X, "flood" with rows until it is closed, and anything else as drivers need at their start. */
final class EchoSession implements ClientSession {
    final CompletableFuture<Void> closed = new CompletableFuture<>();
    final AtomicReference<CompletableFuture<Void>> lastFlush =
            new AtomicReference<>(CompletableFuture.completedFuture(null));
    final AtomicInteger resets = new AtomicInteger();

    @Override
    public void execute(String sql, RowSink rows) {
        if (sql.startsWith("echo ")) {
            rows.columns(List.of(Column.text("text"), Column.bigint("nothing")));
            rows.row(Arrays.asList(StandardCharsets.UTF_8.encode(sql.substring(5)), null));
        } else if (sql.equals("flood")) {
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
        } else if (sql.equals("bug")) {
            throw new IllegalStateException("planted");
        } else if (sql.contains("@@session.auto_increment_increment")) {
            rows.columns(List.of(Column.text("max_allowed_packet"), Column.text("transaction_isolation")));
            rows.row(List.of(
                    StandardCharsets.UTF_8.encode("99999999"), StandardCharsets.UTF_8.encode("REPEATABLE-READ")));
        }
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
