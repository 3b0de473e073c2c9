package io.squire.be.manifest;

import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import io.squire.common.index.IndexName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.roaringbitmap.RoaringBitmap;

/**
 * An index segment in a manifest.
 *
 * @param bitmap the fragments that it covers; empty if an old writer did not record them
 * @param type the name in its details, such as BTree or Vector; empty if an old writer left none
 * @param createdMs zero if an old writer did not record it
 * @param base set if its files are in the dataset that this one was cloned from
 * @param message the whole entry
 */
public record IndexEntry(
        String uuid,
        String name,
        List<Integer> fieldIds,
        long datasetVersion,
        ByteString bitmap,
        String type,
        String format,
        long createdMs,
        OptionalInt base,
        ByteString message) {
    private static final Pattern TYPE = Pattern.compile("(\\w+)IndexDetails$");
    private static final int ID = 1;
    private static final int FIELDS = 2;
    private static final int NAME = 3;
    private static final int DATASET_VERSION = 4;
    static final int FRAGMENTS = 5;
    private static final int DETAILS = 6;
    private static final int INDEX_VERSION = 7;
    private static final int CREATED = 8;
    static final int BASE = 9;
    private static final int FILES = 10;

    /** Where a segment's files are, under its dataset. */
    public static String directory(String uuid) {
        return "_indices/" + uuid;
    }

    static IndexEntry of(Proto index) {
        ByteBuffer id = index.message(ID).bytes(1).asReadOnlyByteBuffer();
        if (id.remaining() != 2 * Long.BYTES) {
            throw new UncheckedIOException(new IOException("An index entry of the dataset has no UUID"));
        }
        return new IndexEntry(
                new UUID(id.getLong(), id.getLong()).toString(),
                index.text(NAME),
                index.integers(FIELDS),
                index.number(DATASET_VERSION),
                index.bytes(FRAGMENTS),
                TYPE.matcher(index.message(DETAILS).text(1))
                        .results()
                        .map(name -> name.group(1))
                        .findFirst()
                        .orElse(""),
                format(index.number(INDEX_VERSION), index.bytes(DETAILS)),
                index.number(CREATED),
                index.has(BASE) ? OptionalInt.of((int) index.number(BASE)) : OptionalInt.empty(),
                index.edit().build());
    }

    /** What its type records about it. */
    public Proto details() {
        return new Proto(message).message(DETAILS).message(2);
    }

    /** Sizes by name; none if an old writer did not record them. */
    public Map<String, Long> files() {
        return new Proto(message)
                .messages(FILES)
                .collect(Collectors.toMap(file -> file.text(1), file -> file.number(2), (first, last) -> last));
    }

    public int formatVersion() {
        return Integer.parseInt(format.substring(0, format.indexOf(':')));
    }

    /**
     * What the segments of one index must agree in. A vector index's details are left out: they hold hints that a
     * compaction rewrites, and its files tell all that matters.
     */
    public static String format(long indexVersion, ByteString details) {
        String type = new Proto(details).text(1);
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
            if (!bitmap.isEmpty()) {
                fragments.deserialize(bitmap.asReadOnlyByteBuffer());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(new IOException("An index entry of the dataset is damaged", e));
        }
        return fragments;
    }

    public boolean isNamed(String other) {
        return IndexName.normalise(name).equals(IndexName.normalise(other));
    }

    public boolean isInternal() {
        return name.startsWith(IndexName.RESERVED_PREFIX);
    }
}
