package io.squire.be.manifest;

import com.google.protobuf.ByteString;
import com.google.protobuf.Parser;
import io.squire.be.proto.FilePartPb;
import io.squire.be.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.roaringbitmap.RoaringBitmap;

/** Reads and writes the messages in Lance's files. */
public final class Protos {
    private Protos() {}

    /** A damaged one throws {@link UncheckedIOException}. */
    public static <T> T parse(Parser<T> parser, ByteString bytes) {
        try {
            return parser.parseFrom(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(new IOException("A manifest of the dataset is damaged", e));
        }
    }

    static ByteString read(Storage dataset, String path, FilePartPb part) throws IOException {
        return ByteString.copyFrom(dataset.readRange(path, part.getOffset(), Math.toIntExact(part.getSize())));
    }

    /** A set of fragments or rows, as Lance stores one. */
    public static ByteString bytes(RoaringBitmap bitmap) {
        ByteBuffer bytes = ByteBuffer.allocate(bitmap.serializedSizeInBytes());
        bitmap.serialize(bytes);
        return ByteString.copyFrom(bytes.array());
    }
}
