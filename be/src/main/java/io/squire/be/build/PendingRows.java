package io.squire.be.build;

import io.squire.be.lance.Batches;
import io.squire.be.lance.LanceScan;
import io.squire.be.lance.Layout;
import io.squire.be.manifest.RowAddress;
import java.io.IOException;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.roaringbitmap.RoaringBitmap;

/** The rows that a build has to read, by their addresses. */
final class PendingRows {
    private final Layout table;
    private final SortedMap<Integer, RoaringBitmap> offsets = new TreeMap<>();

    PendingRows(Layout table) {
        this.table = table;
    }

    static PendingRows all(BuildOrder order) {
        PendingRows all = new PendingRows(order.snapshot().layout());
        order.fragmentIds().forEach(all::addFragment);
        return all;
    }

    /** The oldest manifests do not say how many rows a fragment has. */
    void addFragment(int id) {
        long rows = table.fragment(id).orElseThrow().physicalRows();
        add(id, 0, rows > 0 ? rows : 1L << Integer.SIZE);
    }

    void add(int fragment, long from, long to) {
        offsets.computeIfAbsent(fragment, first -> new RoaringBitmap()).add(from, to);
    }

    boolean contains(long address) {
        RoaringBitmap some = offsets.get(RowAddress.fragment(address));
        return some != null && some.contains(RowAddress.offset(address));
    }

    Set<Integer> fragments() {
        return offsets.keySet();
    }

    /** With the deleted ones. */
    long size() {
        return offsets.values().stream()
                .mapToLong(RoaringBitmap::getLongCardinality)
                .sum();
    }

    /** Reads their fragments whole, with the ids and addresses of the rows. */
    Batches scan(BuildOrder order, int batchRows) throws IOException {
        return LanceScan.of(order.column())
                .withRowIds(true)
                .withAddresses(table.hasStableRowIds())
                .inFragments(fragments())
                .batchRows(batchRows)
                .open(order.snapshot().dataset());
    }
}
