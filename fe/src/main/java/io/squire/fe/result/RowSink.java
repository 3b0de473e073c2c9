package io.squire.fe.result;

import io.squire.thrift.TValue;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Takes the result of one statement. A statement that never names columns is answered with a plain OK. */
public interface RowSink {
    /** For statements that give no rows. */
    RowSink NONE = ofWrite(outcome -> {});

    /** For a statement that gives no rows, and may write. */
    static RowSink ofWrite(Consumer<Written> listener) {
        return new RowSink() {
            @Override
            public void written(Written outcome) {
                listener.accept(outcome);
            }

            @Override
            public void columns(List<Column> columns) {
                throw new IllegalStateException("no result was expected");
            }

            @Override
            public void row(List<TValue> values) {
                throw new IllegalStateException("no result was expected");
            }

            @Override
            public CompletableFuture<Void> flush() {
                return CompletableFuture.completedFuture(null);
            }
        };
    }

    void columns(List<Column> columns);

    void row(List<TValue> values);

    default void batch(Batch batch) {
        for (int row = 0; row < batch.rows(); row++) {
            row(batch.row(row));
        }
    }

    /** Says what a write has done. */
    default void written(Written outcome) {}

    /** Sends the rows so far. A producer waits for this future, so that a slow client slows it down. */
    CompletableFuture<Void> flush();
}
