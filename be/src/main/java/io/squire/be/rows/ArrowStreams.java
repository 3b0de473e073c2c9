package io.squire.be.rows;

import static com.google.common.base.Preconditions.checkArgument;

import io.squire.common.arrow.Span;
import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.util.ValueVectorUtility;

/** Rows as they arrive: one Arrow IPC stream from a client, or one for each page of a query. */
public final class ArrowStreams {
    private final Spool bytes;
    private final StreamOutline outline;
    private final BufferAllocator allocator;
    private boolean validated;

    /** Takes batches, each of which is valid only during the call. */
    public interface Sink {
        void accept(VectorSchemaRoot batch, DictionaryProvider dictionaries) throws IOException;
    }

    private ArrowStreams(Spool bytes, boolean validated, BufferAllocator allocator) throws IOException {
        this.bytes = bytes;
        this.outline = StreamOutline.of(bytes);
        this.validated = validated;
        this.allocator = allocator;
    }

    public static ArrowStreams fromClient(Spool bytes, BufferAllocator allocator) throws IOException {
        ArrowStreams streams = new ArrowStreams(bytes, false, allocator);
        if (streams.outline.streams() != 1) {
            throw StreamOutline.malformed(bytes.size() == 0 ? "the body is empty" : "more follows its end");
        }
        return streams;
    }

    public static ArrowStreams fromQuery(Spool pages, BufferAllocator allocator) throws IOException {
        return new ArrowStreams(pages, true, allocator);
    }

    public Schema schema() {
        return outline.schema();
    }

    public int rows() {
        return outline.rows();
    }

    public Spool bytes() {
        return bytes;
    }

    /** Leaves out batches without rows. */
    public void each(Sink sink) throws IOException {
        try (ReadableByteChannel channel = bytes.channel()) {
            for (int i = 0; i < outline.streams(); i++) {
                ArrowStreamReader reader = new ArrowStreamReader(channel, allocator, new Codecs());
                try {
                    while (load(reader)) {
                        if (reader.getVectorSchemaRoot().getRowCount() > 0) {
                            sink.accept(reader.getVectorSchemaRoot(), reader);
                        }
                    }
                } finally {
                    reader.close(false);
                }
            }
        }
        validated = true;
    }

    /** Arrow's own check refuses every fixed-size list and float16, so it gets only the other innermost vectors. */
    private static void validate(FieldVector vector) {
        List<FieldVector> children = vector.getChildrenFromFields();
        int rows = vector.getValueCount();
        // The format requires it, and Lance ends the process otherwise.
        checkArgument(vector.getFieldBuffers().stream().allMatch(buffer -> buffer.memoryAddress() % Long.BYTES == 0));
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

    /** Lance trusts the offsets and the UTF-8 of what it is given. */
    private boolean load(ArrowStreamReader reader) {
        try {
            boolean more = reader.loadNextBatch();
            if (more && !validated) {
                for (FieldVector column : reader.getVectorSchemaRoot().getFieldVectors()) {
                    checkArgument(column.getValueCount()
                            == reader.getVectorSchemaRoot().getRowCount());
                    validate(column);
                }
                for (Dictionary dictionary : reader.getDictionaryVectors().values()) {
                    validate(dictionary.getVector());
                }
            }
            return more;
        } catch (OutOfMemoryException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            // Arrow's message may quote values.
            throw StreamOutline.malformed("the buffers of a batch do not fit its schema, or its text is not UTF-8");
        }
    }
}
