package io.squire.be.lance;

import static java.util.Objects.requireNonNull;

import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.RowAddress;
import io.squire.be.manifest.RowIds;
import io.squire.common.plan.RowColumn;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import org.apache.arrow.vector.UInt8Vector;
import org.roaringbitmap.RoaringBitmap;

/** Works out the ids and offsets of rows from their addresses. It serves one read. */
public final class RowNumbers {
    private final Snapshot snapshot;
    private final Map<Integer, RowIds> ids = new HashMap<>();
    private final Map<Integer, Long> rowsBefore = new HashMap<>();
    private final Map<Integer, RoaringBitmap> deleted = new HashMap<>();

    public RowNumbers(Snapshot snapshot) {
        this.snapshot = snapshot;
    }

    /** Gives the column new memory, since the last batch may still be in use. */
    public void fill(UInt8Vector column, RowColumn kind, int rows, IntToLongFunction addresses) throws IOException {
        boolean stable = snapshot.layout().hasStableRowIds();
        ids.clear();
        column.allocateNew(rows);
        for (int row = 0; row < rows; row++) {
            long address = addresses.applyAsLong(row);
            column.set(
                    row,
                    switch (kind) {
                        case ID -> stable ? stableId(address) : address;
                        case ADDRESS -> address;
                        case OFFSET -> offset(address);
                    });
        }
        column.setValueCount(rows);
    }

    private long stableId(long address) throws IOException {
        int fragment = RowAddress.fragment(address);
        if (!ids.containsKey(fragment)) {
            ids.put(fragment, snapshot.rowIds(fragment));
        }
        return requireNonNull(ids.get(fragment)).at(RowAddress.offset(address));
    }

    private long offset(long address) throws IOException {
        if (rowsBefore.isEmpty()) {
            long rows = 0;
            for (FragmentEntry fragment : snapshot.layout().fragments()) {
                rowsBefore.put(fragment.id(), rows);
                rows += snapshot.rowsOf(fragment);
            }
        }
        int fragment = RowAddress.fragment(address);
        if (!deleted.containsKey(fragment)) {
            deleted.put(fragment, deletedIn(fragment));
        }
        int place = RowAddress.offset(address);
        return requireNonNull(rowsBefore.get(fragment))
                + place
                - requireNonNull(deleted.get(fragment)).rankLong(place);
    }

    /** Up to its last live row. */
    private RoaringBitmap deletedIn(int fragment) throws IOException {
        RoaringBitmap live = new RoaringBitmap();
        if (snapshot.layout().fragment(fragment).orElseThrow().deletionFile().isPresent()) {
            LanceScan.ofAddresses()
                    .inFragments(List.of(fragment))
                    .open(snapshot)
                    .forEachAddress(() -> {}, address -> {
                        live.add(RowAddress.offset(address));
                        return true;
                    });
        }
        return live.isEmpty() ? live : RoaringBitmap.flip(live, 0L, Integer.toUnsignedLong(live.last()) + 1);
    }
}
