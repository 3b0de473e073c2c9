package io.squire.be.lance;

import io.squire.be.manifest.FragmentEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.roaringbitmap.longlong.LongIterator;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** The addresses of the rows that pass a filter, found a stretch of the table at a time. No read of Lance stays open between calls. */
public final class PassingRows implements Addresses {
    private static final int STRETCH_ROWS = 1 << 20;

    private final Snapshot snapshot;
    private final Optional<FilteredRead> filter;
    private final Runnable check;
    private final Iterator<FragmentEntry> fragments;
    private LongIterator found = new Roaring64NavigableMap().getLongIterator();
    private long toSkip;
    private long wanted;

    public PassingRows(Snapshot snapshot, Optional<FilteredRead> filter, long offset, long limit, Runnable check) {
        this.snapshot = snapshot;
        this.filter = filter;
        this.check = check;
        this.fragments = snapshot.layout().fragments().iterator();
        this.toSkip = offset;
        this.wanted = limit;
    }

    @Override
    public long[] next(int most) throws IOException {
        while (!found.hasNext() && fragments.hasNext() && wanted > 0) {
            found = stretch().getLongIterator();
        }
        LongStream.Builder some = LongStream.builder();
        for (int i = 0; i < most && found.hasNext(); i++) {
            some.add(found.next());
        }
        return some.build().toArray();
    }

    private Roaring64NavigableMap stretch() throws IOException {
        Roaring64NavigableMap passing = new Roaring64NavigableMap();
        open().forEachAddress(check, address -> {
            if (toSkip-- <= 0) {
                passing.addLong(address);
                wanted--;
            }
            return wanted > 0;
        });
        return passing;
    }

    private Batches open() throws IOException {
        LanceScan scan = LanceScan.ofAddresses();
        // An index answers for the whole table at once.
        if (filter.isPresent() && filter.get().usesIndexes()) {
            fragments.forEachRemaining(fragment -> {});
            return filter.get().rows(scan);
        }
        List<Integer> ids = new ArrayList<>();
        for (long rows = 0; rows < STRETCH_ROWS && fragments.hasNext(); ) {
            FragmentEntry fragment = fragments.next();
            ids.add(fragment.id());
            rows += fragment.physicalRows();
        }
        return filter.isPresent()
                ? filter.get().rowsIn(ids, scan)
                : scan.inFragments(ids).open(snapshot);
    }
}
