package io.squire.be.manifest;

import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import com.google.protobuf.Parser;
import io.squire.be.proto.DetailsPb;
import io.squire.be.proto.IndexPb;
import io.squire.common.index.IndexName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.roaringbitmap.RoaringBitmap;

/** An index segment in a manifest. */
public record IndexEntry(IndexPb message) {
    private static final String DETAILS = "IndexDetails";

    /** Where a segment's files are, under its dataset. */
    public static String directory(String uuid) {
        return "_indices/" + uuid;
    }

    public String uuid() {
        ByteBuffer id = message.getUuid().getValue().asReadOnlyByteBuffer();
        if (id.remaining() != 2 * Long.BYTES) {
            throw new UncheckedIOException(new IOException("An index entry of the dataset has no UUID"));
        }
        return new UUID(id.getLong(), id.getLong()).toString();
    }

    public String name() {
        return message.getName();
    }

    public List<Integer> fieldIds() {
        return message.getFieldIdsList();
    }

    public long datasetVersion() {
        return message.getDatasetVersion();
    }

    /** The name in its details, such as BTree or Vector; empty if an old writer left none. */
    public String type() {
        String url = message.getDetails().getType();
        return url.endsWith(DETAILS)
                ? url.substring(
                        Math.max(url.lastIndexOf('.'), url.lastIndexOf('/')) + 1, url.length() - DETAILS.length())
                : "";
    }

    /** What its type records about it. */
    public <T> T details(Parser<T> parser) {
        return Protos.parse(parser, message.getDetails().getContent());
    }

    /** Sizes by name; none if an old writer did not record them. */
    public Map<String, Long> files() {
        return message.getFilesList().stream()
                .collect(Collectors.toMap(IndexPb.File::getPath, IndexPb.File::getSize, (first, last) -> last));
    }

    public String format() {
        return format(message.getFormatVersion(), message.getDetails().toByteString());
    }

    /**
     * What the segments of one index must agree in. A vector index's details are left out: they hold hints that a
     * compaction rewrites, and its files tell all that matters.
     */
    public static String format(long indexVersion, ByteString details) {
        String type = Protos.parse(DetailsPb.parser(), details).getType();
        return indexVersion + ":"
                + (type.endsWith(".VectorIndexDetails")
                        ? "vector"
                        : Hashing.farmHashFingerprint64()
                                .hashBytes(details.toByteArray())
                                .toString());
    }

    /** Some of them may have left the table since. */
    public RoaringBitmap fragments() {
        RoaringBitmap fragments = new RoaringBitmap();
        try {
            if (!message.getFragments().isEmpty()) {
                fragments.deserialize(message.getFragments().asReadOnlyByteBuffer());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(new IOException("An index entry of the dataset is damaged", e));
        }
        return fragments;
    }

    public boolean isNamed(String other) {
        return IndexName.normalise(name()).equals(IndexName.normalise(other));
    }

    public boolean isInternal() {
        return name().startsWith(IndexName.RESERVED_PREFIX);
    }
}
