package io.squire.fe.mysql;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Takes the result of one statement. A statement that never names columns is answered with a plain OK. */
public interface RowSink {
    /** For statements that give no rows. */
    RowSink NONE = new RowSink() {
        @Override
        public void columns(List<Column> columns) {
            throw new IllegalStateException("no result was expected");
        }

        @Override
        public void row(List<@Nullable ByteBuffer> values) {
            throw new IllegalStateException("no result was expected");
        }

        @Override
        public CompletableFuture<Void> flush() {
            return CompletableFuture.completedFuture(null);
        }
    };

    void columns(List<Column> columns);

    /** Values in MySQL's text form. */
    void row(List<@Nullable ByteBuffer> values);

    /** Sends the rows so far. A producer waits for this future, so that a slow client slows it down. */
    CompletableFuture<Void> flush();
}
