package io.squire.be.search;

import io.squire.be.exec.QueryContext;
import io.squire.be.filter.Prefilter;
import io.squire.be.filter.RowMask;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.RowAddress;
import io.squire.be.text.Bm25;
import io.squire.be.text.TextQuery;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds how common a query's terms are among rows that no index has counted. The result depends only on the version, and
 * not on which of its texts are resident.
 */
record TextStatistics(Snapshot snapshot, TextQuery query, TextScan scan, ResidentMatch resident, QueryContext context) {
    /** The first so many rows stand for all. */
    private static final int MAX_COUNTED_ROWS = 100_000;

    /** Adds the live rows of some fragments. */
    Bm25 addTo(Bm25 others, RoaringBitmap fragments) throws IOException {
        if (fragments.isEmpty()) {
            return others;
        }
        RoaringBitmap counted = new RoaringBitmap();
        long rows = 0;
        long end = Long.MAX_VALUE;
        for (int id : fragments) {
            long before = rows;
            rows += snapshot.layout().fragment(id).orElseThrow().physicalRows();
            if (before < MAX_COUNTED_ROWS) {
                counted.add(id);
                end = rows > MAX_COUNTED_ROWS ? RowAddress.of(id, 0) + MAX_COUNTED_ROWS - before : end;
            }
        }
        return others.plus(count(counted, end), Math.max(1, (double) rows / MAX_COUNTED_ROWS));
    }

    private Bm25 count(RoaringBitmap fragments, long endAddress) throws IOException {
        Bm25[] sum = {Bm25.ofNoRows(query)};
        if (RoaringBitmap.intersects(fragments, resident.fragments())) {
            RowMask live = Prefilter.none(snapshot, context).live();
            sum[0] = resident.count(sum[0], id -> {
                BitSet rows = fragments.contains(id) ? live.in(id) : new BitSet();
                if (id != RowAddress.fragment(endAddress)) {
                    return rows;
                }
                BitSet first = new BitSet();
                first.set(0, RowAddress.offset(endAddress));
                Optional.ofNullable(rows).ifPresent(first::and);
                return first;
            });
        }
        RoaringBitmap scanned = RoaringBitmap.andNot(fragments, resident.fragments());
        // The one that is counted in part comes last, so that the scan can stop in it.
        RoaringBitmap partial = RoaringBitmap.and(scanned, RoaringBitmap.bitmapOf(RowAddress.fragment(endAddress)));
        for (RoaringBitmap some : List.of(RoaringBitmap.andNot(scanned, partial), partial)) {
            scan.fragments(some, rows -> {
                sum[0] = sum[0].plus(Bm25.of(query, rows, address -> address < endAddress), 1);
                return rows.size() == 0 || rows.address(rows.size() - 1) < endAddress;
            });
        }
        return sum[0];
    }
}
