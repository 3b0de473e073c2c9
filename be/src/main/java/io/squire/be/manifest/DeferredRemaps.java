package io.squire.be.manifest;

import com.google.protobuf.ByteString;
import io.squire.be.storage.Storage;
import java.io.IOException;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.roaringbitmap.RoaringBitmap;

/** The compactions that left the indexes pointing at the rows' old places. Lance 7 follows such rows wrongly. */
public final class DeferredRemaps {
    private static final String INDEX = "__lance_frag_reuse";
    private static final int INLINE = 1;
    private static final int EXTERNAL = 2;

    /** The fragments that each wrote, by the version that it read. */
    private final NavigableMap<Long, RoaringBitmap> written = new TreeMap<>();

    public DeferredRemaps(Storage dataset, List<IndexEntry> indexes) throws IOException {
        for (IndexEntry index : indexes) {
            if (index.name().equals(INDEX)) {
                content(dataset, index).messages(1).forEach(this::add);
            }
        }
    }

    /** The fragments whose rows were moved there behind the segment's back, whatever its entry claims. */
    public RoaringBitmap movedPast(IndexEntry segment) {
        return RoaringBitmap.or(
                written.tailMap(segment.datasetVersion(), true).values().iterator());
    }

    private void add(Proto compaction) {
        RoaringBitmap fragments = written.computeIfAbsent(compaction.number(1), version -> new RoaringBitmap());
        compaction.messages(3).flatMap(group -> group.messages(3)).forEach(made -> fragments.add((int) made.number(1)));
    }

    private static Proto content(Storage dataset, IndexEntry index) throws IOException {
        Proto details = index.details();
        if (!details.has(EXTERNAL)) {
            return details.message(INLINE);
        }
        Proto file = details.message(EXTERNAL);
        return new Proto(ByteString.copyFrom(dataset.readRange(
                IndexEntry.directory(index.uuid()) + "/" + file.text(1),
                file.number(2),
                Math.toIntExact(file.number(3)))));
    }
}
