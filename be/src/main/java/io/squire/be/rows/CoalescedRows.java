package io.squire.be.rows;

import io.squire.common.arrow.Page;
import io.squire.common.arrow.ValueCopier;
import java.io.Closeable;
import java.io.IOException;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** The rows of several sources, in which runs of small batches have become one. Each batch costs Lance's writer a hand-over between threads. */
public record CoalescedRows(RowSource source, BufferAllocator allocator) implements RowSource.Forwarding {
    private static final int SMALL_ROWS = 64;
    private static final long FULL_BYTES = 8 << 20;

    @Override
    public void each(Sink sink) throws IOException {
        try (Run run = new Run(sink)) {
            source.each(batch -> {
                if (batch.getRowCount() > SMALL_ROWS || batch.getRowCount() == rows()) {
                    run.flush();
                    sink.accept(batch);
                } else {
                    run.add(batch);
                }
            });
            run.flush();
        }
    }

    /** The small batches since the last flush. */
    private final class Run implements Closeable {
        private final Sink sink;
        private @Nullable Page page;
        private int rows;
        private long bytes;

        Run(Sink sink) {
            this.sink = sink;
        }

        void add(VectorSchemaRoot batch) throws IOException {
            if (page == null) {
                page = Page.allocate(fields(), Math.min(SMALL_ROWS, rows()), allocator);
            }
            ValueCopier copier = ValueCopier.plain();
            for (int row = 0; row < batch.getRowCount(); row++, rows++) {
                for (int column = 0; column < fields().size(); column++) {
                    bytes += copier.copy(page.column(column), rows, batch.getVector(column), row);
                }
            }
            if (bytes > FULL_BYTES) {
                flush();
            }
        }

        void flush() throws IOException {
            if (page != null) {
                page.setRows(rows);
                sink.accept(new VectorSchemaRoot(
                        fields(),
                        IntStream.range(0, fields().size())
                                .mapToObj(page::column)
                                .toList(),
                        rows));
                close();
            }
        }

        @Override
        public void close() {
            if (page != null) {
                page.close();
            }
            page = null;
            rows = 0;
            bytes = 0;
        }
    }
}
