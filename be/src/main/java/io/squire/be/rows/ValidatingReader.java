package io.squire.be.rows;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Utf8;
import io.squire.common.arrow.Span;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ReadableByteChannel;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthViewVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ViewVarCharVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.util.ValueVectorUtility;

/** Reads a client's Arrow stream, and refuses a batch that is not what it claims to be. Lance trusts the offsets and the UTF-8 of what it is given. */
final class ValidatingReader extends ArrowStreamReader {

    ValidatingReader(ReadableByteChannel channel, BufferAllocator allocator) {
        super(channel, allocator, new Codecs());
    }

    @Override
    public boolean loadNextBatch() {
        try {
            return super.loadNextBatch();
        } catch (OutOfMemoryException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            // Arrow's message may quote values.
            throw StreamOutline.malformed("the buffers of a batch do not fit its schema, or its text is not UTF-8");
        }
    }

    /** The check comes before the batch gets its row count, for which Arrow pads buffers that are too short. */
    @Override
    protected void loadRecordBatch(ArrowRecordBatch buffers) {
        try (buffers) {
            VectorSchemaRoot batch = getVectorSchemaRoot();
            VectorSchemaRoot unpadded = new VectorSchemaRoot(batch.getSchema(), batch.getFieldVectors(), 0) {
                @Override
                public void setRowCount(int rows) {}
            };
            new VectorLoader(unpadded, new Codecs()).load(buffers);
            for (FieldVector column : batch.getFieldVectors()) {
                checkArgument(column.getValueCount() == buffers.getLength());
                validate(column);
            }
            getDictionaryVectors().values().forEach(dictionary -> validate(dictionary.getVector()));
            batch.setRowCount(buffers.getLength());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Arrow's own check refuses every fixed-size list, view and float16, so it gets only the other innermost vectors. */
    private static void validate(FieldVector vector) {
        List<FieldVector> children = vector.getChildrenFromFields();
        int rows = vector.getValueCount();
        // The format requires it, and Lance ends the process otherwise.
        checkArgument(vector.getFieldBuffers().stream().allMatch(buffer -> buffer.memoryAddress() % Long.BYTES == 0));
        if (vector instanceof BaseVariableWidthViewVector views) {
            // Reading a view checks its bounds. Lance never gets one, since they are copied.
            IntStream.range(0, rows)
                    .filter(row -> !views.isNull(row))
                    .mapToObj(views::get)
                    .forEach(value -> checkArgument(!(views instanceof ViewVarCharVector) || Utf8.isWellFormed(value)));
            return;
        }
        if (children.isEmpty() && !(vector instanceof FloatingPointVector)) {
            ValueVectorUtility.validateFull(vector);
            return;
        }
        checkArgument(rows >= 0 && vector.getValidityBuffer().capacity() * Byte.SIZE >= rows);
        long needed = rows;
        if (vector instanceof BaseFixedWidthVector floats) {
            checkArgument(floats.getDataBuffer().capacity() >= needed * floats.getTypeWidth());
        } else if (vector instanceof FixedSizeListVector fixed) {
            needed *= fixed.getListSize();
        } else if (!(vector instanceof StructVector)) {
            needed = 0;
            for (int row = 0; row < rows; row++) {
                Span span = Span.of(vector, row);
                checkArgument(span.start() >= needed && span.size() >= 0);
                needed = span.end();
            }
        }
        for (FieldVector child : children) {
            checkArgument(child.getValueCount() >= needed);
            validate(child);
        }
    }
}
