package io.squire.common.arrow;

import static com.google.common.base.Preconditions.checkState;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.util.ByteArrayReadableSeekableByteChannel;

/** Some rows of a result, as they travel from a backend to a frontend: an Arrow IPC stream of one batch. */
public final class Page implements AutoCloseable {
    private static final int SCHEMA_BYTES = 1024;
    private final VectorSchemaRoot batch;

    private Page(VectorSchemaRoot batch) {
        this.batch = batch;
    }

    /** Its values are NULL until they are set. It grows beyond the expected rows as needed. */
    public static Page allocate(List<Field> fields, int expectedRows, BufferAllocator allocator) {
        VectorSchemaRoot batch = VectorSchemaRoot.create(new Schema(fields), allocator);
        for (FieldVector column : batch.getFieldVectors()) {
            column.setInitialCapacity(Math.max(1, expectedRows));
            column.allocateNew();
        }
        return new Page(batch);
    }

    public static Page read(byte[] stream, BufferAllocator allocator) {
        // The reader owns nothing but the batch, which the page closes.
        ArrowStreamReader reader = new ArrowStreamReader(new ByteArrayReadableSeekableByteChannel(stream), allocator);
        try {
            checkState(reader.loadNextBatch(), "A page has no batch");
            return new Page(reader.getVectorSchemaRoot());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<Field> fields() {
        return batch.getSchema().getFields();
    }

    public FieldVector column(int position) {
        return batch.getVector(position);
    }

    public int rows() {
        return batch.getRowCount();
    }

    /** Ends the writing. */
    public void setRows(int rows) {
        batch.setRowCount(rows);
    }

    public byte[] toBytes() {
        return toBytes(batch);
    }

    /** Of vectors that have the types of a page. */
    public static byte[] toBytes(VectorSchemaRoot batch) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(SCHEMA_BYTES
                + batch.getFieldVectors().stream()
                        .mapToInt(FieldVector::getBufferSize)
                        .sum());
        try (ArrowStreamWriter writer = new ArrowStreamWriter(batch, null, bytes)) {
            writer.writeBatch();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    @Override
    public void close() {
        batch.close();
    }
}
