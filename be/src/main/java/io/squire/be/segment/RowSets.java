package io.squire.be.segment;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** The sets of row ids in a BITMAP or LABEL_LIST. */
public final class RowSets {
    static final String FILE = "bitmap_page_lookup.lance";

    private RowSets() {}

    /** A count, and then for each upper half of the ids the size and the bitmap of the lower halves. */
    public static void each(ByteBuffer bytes, LongConsumer ids) throws IOException {
        ByteBuffer set = bytes.order(ByteOrder.LITTLE_ENDIAN);
        for (int left = set.getInt(); left > 0; left--) {
            long upper = (long) set.getInt() << Integer.SIZE;
            int size = set.getInt();
            RoaringBitmap lower = new RoaringBitmap();
            lower.deserialize(set.slice(set.position(), size));
            set.position(set.position() + size);
            lower.stream().forEach(half -> ids.accept(upper | Integer.toUnsignedLong(half)));
        }
    }

    /** Whether a LABEL_LIST has a row both as NULL and with a label, as an update and an optimize leave it. No reader finds that row. */
    static boolean hidesRows(SegmentFiles files) throws IOException {
        Roaring64NavigableMap nulls = new Roaring64NavigableMap();
        Optional<ByteBuffer> stored = files.tail(FILE).namedBuffer("lance:label_list_nulls");
        if (stored.isPresent()) {
            each(stored.get(), nulls::addLong);
        }
        long count = nulls.getLongCardinality();
        if (count > 0) {
            try (BufferAllocator allocator = new RootAllocator()) {
                files.read(FILE, allocator, batch -> {
                    for (int row = 0; row < batch.getRowCount(); row++) {
                        if (!batch.getVector("keys").isNull(row)) {
                            each(
                                    ByteBuffer.wrap(
                                            (byte[]) batch.getVector("bitmaps").getObject(row)),
                                    nulls::removeLong);
                        }
                    }
                });
            }
        }
        return nulls.getLongCardinality() < count;
    }
}
