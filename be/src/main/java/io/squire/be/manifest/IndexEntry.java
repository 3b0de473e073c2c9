package io.squire.be.manifest;

import io.squire.common.index.IndexName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;

/** An index segment in a manifest. */
public record IndexEntry(String uuid, String name, List<Integer> fieldIds, long datasetVersion) {
    private static final int ID = 1;
    private static final int FIELDS = 2;
    private static final int NAME = 3;
    private static final int DATASET_VERSION = 4;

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
                index.number(DATASET_VERSION));
    }

    public boolean isInternal() {
        return name.startsWith(IndexName.RESERVED_PREFIX);
    }
}
