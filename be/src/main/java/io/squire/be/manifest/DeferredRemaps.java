package io.squire.be.manifest;

import io.squire.be.proto.RemapsPb;
import io.squire.be.storage.Storage;
import java.io.IOException;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.roaringbitmap.RoaringBitmap;

/** The compactions that left the indexes pointing at the rows' old places. Lance 7 follows such rows wrongly. */
public final class DeferredRemaps {
    private static final String INDEX = "__lance_frag_reuse";

    /** The fragments that each wrote, by the version that it read. */
    private final NavigableMap<Long, RoaringBitmap> written = new TreeMap<>();

    public DeferredRemaps(Storage dataset, List<IndexEntry> indexes) throws IOException {
        for (IndexEntry index : indexes) {
            if (index.name().equals(INDEX)) {
                content(dataset, index).getCompactionsList().forEach(this::add);
            }
        }
    }

    /** The fragments whose rows were moved there behind the segment's back, whatever its entry claims. */
    public RoaringBitmap movedPast(IndexEntry segment) {
        return RoaringBitmap.or(
                written.tailMap(segment.datasetVersion(), true).values().iterator());
    }

    private void add(RemapsPb.Compaction compaction) {
        RoaringBitmap fragments = written.computeIfAbsent(compaction.getReadVersion(), version -> new RoaringBitmap());
        compaction
                .getGroupsList()
                .forEach(group -> group.getWrittenList().forEach(made -> fragments.add((int) made.getId())));
    }

    private static RemapsPb.All content(Storage dataset, IndexEntry index) throws IOException {
        RemapsPb details = index.details(RemapsPb.parser());
        return details.hasFile()
                ? Protos.parse(
                        RemapsPb.All.parser(),
                        Protos.read(
                                dataset,
                                IndexEntry.directory(index.uuid()) + "/"
                                        + details.getFile().getPath(),
                                details.getFile()))
                : details.getInline();
    }
}
