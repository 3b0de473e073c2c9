package io.squire.regression.data;

import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/** The rows numbered from {@code from} to just before {@code to}, made one batch at a time. */
final class GeneratedRows extends ArrowReader {
    private static final int BATCH_ROWS = 8192;

    private final List<Column> columns;
    private final long end;
    private long next;

    GeneratedRows(BufferAllocator allocator, List<Column> columns, long from, long to) {
        super(allocator);
        this.columns = columns;
        this.next = from;
        this.end = to;
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        int count = (int) Math.min(BATCH_ROWS, end - next);
        if (count == 0) {
            return false;
        }
        VectorSchemaRoot batch = getVectorSchemaRoot();
        batch.allocateNew();
        for (int c = 0; c < columns.size(); c++) {
            for (int i = 0; i < count; i++) {
                columns.get(c).set(batch.getVector(c), i, next + i);
            }
        }
        batch.setRowCount(count);
        next += count;
        return true;
    }

    @Override
    public long bytesRead() {
        return 0;
    }

    @Override
    protected void closeReadSource() {}

    @Override
    protected Schema readSchema() {
        return new Schema(columns.stream().map(Column::field).toList());
    }
}
