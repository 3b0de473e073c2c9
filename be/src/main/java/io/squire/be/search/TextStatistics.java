package io.squire.be.search;

import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.RowAddress;
import io.squire.be.text.Bm25;
import io.squire.be.text.TextQuery;
import java.io.IOException;
import java.util.function.LongPredicate;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds how common a query's terms are among rows that no index has counted. The result depends only on the version, and
 * not on which of its texts are in memory.
 */
final class TextStatistics {
    /** The first so many rows stand for all. */
    private static final int MAX_COUNTED_ROWS = 100_000;

    private final Snapshot snapshot;
    private final TextQuery query;
    private final TextScan scan;
    private final LongPredicate live;
    private Bm25 counted;

    private TextStatistics(Snapshot snapshot, TextQuery query, TextScan scan, LongPredicate live) {
        this.snapshot = snapshot;
        this.query = query;
        this.scan = scan;
        this.live = live;
        this.counted = Bm25.ofNoRows(query);
    }

    /** Adds the live rows of some fragments. */
    static Bm25 with(
            Bm25 others, RoaringBitmap fragments, Snapshot snapshot, TextQuery query, TextScan scan, LongPredicate live)
            throws IOException {
        return new TextStatistics(snapshot, query, scan, live).addTo(others, fragments);
    }

    private Bm25 addTo(Bm25 others, RoaringBitmap fragments) throws IOException {
        RoaringBitmap whole = new RoaringBitmap();
        long rows = 0;
        for (int id : fragments) {
            long before = rows;
            rows += snapshot.layout().fragment(id).orElseThrow().physicalRows();
            if (rows <= MAX_COUNTED_ROWS) {
                whole.add(id);
            } else if (before < MAX_COUNTED_ROWS) {
                count(RoaringBitmap.bitmapOf(id), RowAddress.of(id, 0) + MAX_COUNTED_ROWS - before);
            }
        }
        count(whole, Long.MAX_VALUE);
        return others.plus(counted, Math.max(1, (double) rows / MAX_COUNTED_ROWS));
    }

    private void count(RoaringBitmap fragments, long endAddress) throws IOException {
        scan.fragments(fragments, some -> {
            counted = counted.plus(Bm25.of(query, some, address -> address < endAddress && live.test(address)), 1);
            return some.size() == 0 || some.address(some.size() - 1) < endAddress;
        });
    }
}
