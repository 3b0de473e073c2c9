package io.squire.be.filter;

import io.squire.be.exec.QueryContext;
import io.squire.be.lance.Batches;
import io.squire.be.lance.DerivedCache;
import io.squire.be.lance.FilteredRead;
import io.squire.be.lance.LanceScan;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.proto.FragmentPb;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds the live rows of a version that pass a filter, or all live rows. It reads only the fragments that have changed since it was last asked. */
record MaskCache(Snapshot snapshot, Optional<FilteredRead> filter, QueryContext context) {
    private record OfVersion(String uri, TVersionStamp stamp, String filter) implements DerivedCache.Key<RowMask> {
        @Override
        public Object subject() {
            return List.of(getClass(), uri, filter);
        }
    }

    private record OfFragment(String uri, FragmentPb fragment, String schema, String filter)
            implements DerivedCache.Key<BitSet> {
        @Override
        public Object subject() {
            return List.of(getClass(), uri, fragment.getId(), filter);
        }
    }

    /** Empty if it would take a read. */
    Optional<RowMask> find() {
        return snapshot.derived().find(key());
    }

    RowMask get() throws IOException {
        return snapshot.derived().get(key(), this::read, MaskCache::bytes);
    }

    void put(RowMask rows) {
        snapshot.derived().put(key(), rows, bytes(rows));
    }

    private RowMask read() throws IOException {
        Map<Integer, BitSet> offsets = new HashMap<>();
        List<Integer> unread = new ArrayList<>();
        long whole = 0;
        for (FragmentEntry fragment : snapshot.layout().fragments()) {
            if (filter.isEmpty() && fragment.deletionFile().isEmpty()) {
                whole += fragment.physicalRows();
            } else {
                snapshot.derived()
                        .find(key(fragment.id()))
                        .ifPresentOrElse(rows -> offsets.put(fragment.id(), rows), () -> unread.add(fragment.id()));
            }
        }
        if (!unread.isEmpty()) {
            LanceScan scan = LanceScan.ofAddresses();
            // An index answers only for the whole table.
            Batches read = filter.isEmpty()
                    ? scan.inFragments(unread).open(snapshot)
                    : offsets.isEmpty() ? filter.get().rows(scan) : filter.get().rowsIn(unread, scan);
            new RowMask.Builder(unread).build(read, context).offsets().forEach((id, rows) -> {
                snapshot.derived().put(key(id), rows, bytes(rows));
                offsets.put(id, rows);
            });
        }
        return new RowMask(offsets, whole + RowMask.of(offsets).size());
    }

    private static long bytes(RowMask rows) {
        return rows.offsets().values().stream().mapToLong(MaskCache::bytes).sum();
    }

    private static long bytes(BitSet rows) {
        return (long) Long.SIZE + rows.size() / Byte.SIZE;
    }

    private OfVersion key() {
        return new OfVersion(snapshot.storage().uri(), snapshot.layout().stamp(), digest());
    }

    private OfFragment key(int fragment) {
        return new OfFragment(
                snapshot.storage().uri(),
                snapshot.layout().fragment(fragment).orElseThrow().message(),
                snapshot.fingerprint(),
                digest());
    }

    private String digest() {
        return filter.map(FilteredRead::digest).orElse("");
    }
}
