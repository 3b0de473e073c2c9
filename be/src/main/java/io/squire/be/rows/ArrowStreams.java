package io.squire.be.rows;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.types.pojo.Schema;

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
                ArrowStreamReader reader = validated
                        ? new ArrowStreamReader(channel, allocator, new Codecs())
                        : new ValidatingReader(channel, allocator);
                try {
                    while (reader.loadNextBatch()) {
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
}
