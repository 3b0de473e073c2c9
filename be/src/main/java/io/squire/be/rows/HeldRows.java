package io.squire.be.rows;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Field;

/** Rows in memory. They share the buffers of the batches that they were made from. */
public final class HeldRows implements RowSource, Closeable {
    private final List<Field> fields;
    private final List<VectorSchemaRoot> batches = new ArrayList<>();

    private HeldRows(List<Field> fields) {
        this.fields = fields;
    }

    public static HeldRows of(RowSource source, BufferAllocator allocator) throws IOException {
        return within(Long.MAX_VALUE, source, allocator).orElseThrow();
    }

    /** Empty if they take more memory than that. */
    public static Optional<HeldRows> within(long maxBytes, RowSource source, BufferAllocator allocator)
            throws IOException {
        HeldRows held = new HeldRows(source.fields());
        long[] bytes = {0};
        try {
            source.each(batch -> {
                VectorSchemaRoot copy = VectorSchemaRoot.create(batch.getSchema(), allocator);
                held.batches.add(copy);
                try (ArrowRecordBatch buffers = new VectorUnloader(batch).getRecordBatch()) {
                    bytes[0] += buffers.computeBodyLength();
                    if (bytes[0] > maxBytes) {
                        throw new CancellationException();
                    }
                    new VectorLoader(copy).load(buffers);
                }
            });
            return Optional.of(held);
        } catch (CancellationException tooLarge) {
            held.close();
            return Optional.empty();
        } catch (IOException | RuntimeException e) {
            held.close();
            throw e;
        }
    }

    public List<VectorSchemaRoot> batches() {
        return Collections.unmodifiableList(batches);
    }

    @Override
    public List<Field> fields() {
        return fields;
    }

    @Override
    public int rows() {
        return batches.stream().mapToInt(VectorSchemaRoot::getRowCount).sum();
    }

    @Override
    public void each(Sink sink) throws IOException {
        for (VectorSchemaRoot batch : batches) {
            sink.accept(batch);
        }
    }

    @Override
    public void close() {
        batches.forEach(VectorSchemaRoot::close);
    }
}
