package io.squire.be.segment;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.file.LanceFileWriter;

/** Writes one file of an index through Lance's file writer. It takes its name only when it is whole. */
public record IndexFile(String uri, Map<String, String> options, String format, BufferAllocator allocator) {
    /** Fills a batch and writes it, as often as it likes. Lance keeps a batch's buffers, so each needs new ones. */
    public interface Content {
        void writeTo(LanceFileWriter writer, VectorSchemaRoot batch) throws IOException;
    }

    public void write(List<Field> fields, Map<String, String> metadata, Content content) throws IOException {
        try (VectorSchemaRoot batch = VectorSchemaRoot.create(new Schema(fields), allocator);
                LanceFileWriter writer = LanceFileWriter.open(uri, allocator, null, Optional.of(format), options)) {
            content.writeTo(writer, batch);
            writer.addSchemaMetadata(metadata);
        } catch (Exception e) {
            throw SegmentFiles.asIoException(e);
        }
    }
}
