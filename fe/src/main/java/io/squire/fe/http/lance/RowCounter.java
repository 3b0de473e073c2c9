package io.squire.fe.http.lance;

import io.squire.fe.result.Batch;
import io.squire.fe.result.Column;
import io.squire.fe.result.RowSink;
import io.squire.thrift.TValue;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Counts the rows of a result, and keeps none. */
final class RowCounter implements RowSink {
    private long count;

    @Override
    public void columns(List<Column> columns) {}

    @Override
    public void row(List<TValue> values) {
        count++;
    }

    @Override
    public void batch(Batch batch) {
        count += batch.rows();
    }

    @Override
    public CompletableFuture<Void> flush() {
        return CompletableFuture.completedFuture(null);
    }

    long count() {
        return count;
    }
}
