package io.squire.be.segment;

import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import com.google.protobuf.ByteString;
import com.google.protobuf.Parser;
import com.google.protobuf.UnsafeByteOperations;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Protos;
import io.squire.be.proto.FileSchemaPb;
import io.squire.be.proto.PartitionsPb;
import io.squire.be.storage.Storage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.Optional;

/** The schema's metadata and the global buffers of a Lance 2 file, which Lance's Java reader does not give. */
final class FileTail {
    private static final int FOOTER_BYTES = 40;
    private static final int ENTRY_BYTES = 2 * Long.BYTES;
    private static final int BUFFER_TABLE = 16;
    private static final int BUFFER_COUNT = 24;
    private static final int MAX_BUFFER_BYTES = 72 << 20;

    private final Storage storage;
    private final String path;
    private final long size;
    private final ByteBuffer footer;
    private final Map<String, ByteString> metadata;

    /** Throws for a file that is missing, damaged or of an older format. */
    FileTail(Storage storage, String segment, String file, long size) throws IOException {
        this.storage = storage;
        this.path = IndexEntry.directory(segment) + "/" + file;
        this.size = size;
        this.footer = read(size - FOOTER_BYTES, FOOTER_BYTES);
        this.metadata = buffer(0, FileSchemaPb.parser()).getSchema().getMetadataMap();
    }

    Map<String, String> metadata() {
        return Maps.transformValues(metadata, ByteString::toStringUtf8);
    }

    String metadata(String key) throws IOException {
        return Optional.ofNullable(metadata.get(key))
                .map(ByteString::toStringUtf8)
                .orElseThrow(this::unreadable);
    }

    <T> T buffer(int number, Parser<T> parser) throws IOException {
        return Protos.parse(parser, UnsafeByteOperations.unsafeWrap(buffer(number)));
    }

    /** The buffer whose number the metadata has under a key. */
    Optional<ByteBuffer> namedBuffer(String key) throws IOException {
        Integer number = metadata.containsKey(key) ? Ints.tryParse(metadata(key)) : null;
        return number == null ? Optional.empty() : Optional.of(buffer(number));
    }

    private ByteBuffer buffer(int number) throws IOException {
        if (number < 0 || number >= footer.getInt(BUFFER_COUNT)) {
            throw unreadable();
        }
        ByteBuffer entry = read(footer.getLong(BUFFER_TABLE) + (long) number * ENTRY_BYTES, ENTRY_BYTES);
        return read(entry.getLong(), entry.getLong());
    }

    /** The partitions of a vector index's file. */
    PartitionsPb partitions() throws IOException {
        Integer position = Ints.tryParse(metadata("lance:ivf"));
        return buffer(position == null ? -1 : position, PartitionsPb.parser());
    }

    UnknownFormatException unreadable() {
        return new UnknownFormatException(path + " is missing, damaged or of another format");
    }

    private ByteBuffer read(long offset, long length) throws IOException {
        if (offset < 0 || length < 1 || length > MAX_BUFFER_BYTES || offset > size - length) {
            throw unreadable();
        }
        return ByteBuffer.wrap(storage.readRange(path, offset, (int) length)).order(ByteOrder.LITTLE_ENDIAN);
    }
}
