package io.squire.be.dataset;

import io.squire.be.manifest.FragmentEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.arrow.vector.UInt8Vector;
import org.lance.ipc.ScanOptions;
import org.roaringbitmap.longlong.LongIterator;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** The addresses of the rows that pass a filter, found a stretch of the table at a time. No read of Lance stays open between calls. */
public final class PassingRows implements Addresses {
    private static final int STRETCH_ROWS = 1 << 20;
    private static final int BATCH_ROWS = 8192;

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
        try (Batches batches = open()) {
            while (wanted > 0 && batches.next()) {
                check.run();
                UInt8Vector addresses = batches.addresses();
                int row = (int) Math.min(toSkip, batches.rows());
                for (toSkip -= row; row < addresses.getValueCount() && wanted > 0; row++, wanted--) {
                    passing.addLong(addresses.get(row));
                }
            }
        }
        return passing;
    }

    private Batches open() throws IOException {
        ScanOptions.Builder options = new ScanOptions.Builder()
                .columns(List.of())
                .withRowAddress(true)
                .batchSize(BATCH_ROWS);
        // An index answers for the whole table at once.
        if (filter.isPresent() && filter.get().usesIndexes()) {
            fragments.forEachRemaining(fragment -> {});
            return filter.get().rows(options);
        }
        List<Integer> ids = new ArrayList<>();
        for (long rows = 0; rows < STRETCH_ROWS && fragments.hasNext(); ) {
            FragmentEntry fragment = fragments.next();
            ids.add(fragment.id());
            rows += fragment.physicalRows();
        }
        filter.ifPresent(given -> options.filter(given.filter().sql()));
        return Batches.scan(snapshot.unindexed(), options.fragmentIds(ids));
    }
}
