package io.squire.be.search;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.squire.be.dataset.Batches;
import io.squire.be.dataset.DerivedCache;
import io.squire.be.dataset.FilteredRead;
import io.squire.be.dataset.Snapshot;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.RowAddress;
import io.squire.be.proto.FragmentPb;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.arrow.vector.UInt8Vector;
import org.jspecify.annotations.Nullable;
import org.lance.ipc.ScanOptions;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Some live rows of a version.
 *
 * @param places by fragment; one that is missing has all its rows in the set
 */
record RowMask(Map<Integer, BitSet> places, long size) {
    private record OfVersion(String uri, TVersionStamp stamp, String filter) implements DerivedCache.Key<RowMask> {}

    private record OfFragment(String uri, FragmentPb fragment, String schema, String filter)
            implements DerivedCache.Key<BitSet> {}

    static RowMask of(Snapshot snapshot, Roaring64NavigableMap addresses) {
        Map<Integer, BitSet> places = new HashMap<>();
        snapshot.layout().fragments().forEach(fragment -> places.put(fragment.id(), new BitSet()));
        addresses.forEach(address -> add(places, address));
        return new RowMask(places, addresses.getLongCardinality());
    }

    /** Whether it would take no read. */
    static boolean isKnown(Snapshot snapshot, FilteredRead filter) {
        return snapshot.derived().find(key(snapshot, Optional.of(filter))).isPresent();
    }

    /** Those that pass a filter, or all. It reads only the fragments that have changed since it was last asked. */
    static RowMask passing(Snapshot snapshot, Optional<FilteredRead> filter, Runnable check) throws IOException {
        return snapshot.derived().get(key(snapshot, filter), () -> read(snapshot, filter, check), RowMask::weight);
    }

    void remember(Snapshot snapshot, Optional<FilteredRead> filter) {
        snapshot.derived().put(key(snapshot, filter), this, weight());
    }

    String digest() {
        Hasher hasher = Hashing.sha256().newHasher();
        new TreeMap<>(places)
                .forEach((id, rows) -> hasher.putInt(id).putInt(rows.length()).putBytes(rows.toByteArray()));
        return hasher.hash().toString();
    }

    private long weight() {
        return places.values().stream().mapToLong(RowMask::bytes).sum();
    }

    /** Null for all of them. */
    @Nullable
    BitSet in(int fragment) {
        return places.get(fragment);
    }

    boolean contains(long address) {
        BitSet rows = in(RowAddress.fragment(address));
        return rows == null || rows.get(RowAddress.offset(address));
    }

    /** In ascending order, for a set that lists every fragment. */
    long[] addresses() {
        return places.entrySet().stream()
                .sorted(Map.Entry.comparingByKey())
                .flatMapToLong(entry -> entry.getValue().stream().mapToLong(row -> RowAddress.of(entry.getKey(), row)))
                .toArray();
    }

    private static RowMask read(Snapshot snapshot, Optional<FilteredRead> filter, Runnable check) throws IOException {
        Map<Integer, BitSet> places = new HashMap<>();
        Map<Integer, BitSet> unread = new HashMap<>();
        long size = 0;
        for (FragmentEntry fragment : snapshot.layout().fragments()) {
            if (filter.isEmpty() && fragment.deletionFile().isEmpty()) {
                size += fragment.physicalRows();
            } else {
                snapshot.derived()
                        .find(key(snapshot, fragment, filter))
                        .ifPresentOrElse(
                                rows -> places.put(fragment.id(), rows), () -> unread.put(fragment.id(), new BitSet()));
            }
        }
        if (!unread.isEmpty()) {
            ScanOptions.Builder options = new ScanOptions.Builder()
                    .columns(List.of())
                    .withRowAddress(true)
                    .batchSize(1 << 16);
            filter.ifPresent(given -> options.filter(given.filter().sql()));
            try (Batches batches = filter.isPresent() && places.isEmpty()
                    ? filter.get().rows(options)
                    : Batches.scan(snapshot.unindexed(), options.fragmentIds(List.copyOf(unread.keySet())))) {
                while (batches.next()) {
                    check.run();
                    addAll(unread, batches.addresses());
                }
            }
            unread.forEach((id, rows) -> snapshot.derived()
                    .put(key(snapshot, snapshot.layout().fragment(id).orElseThrow(), filter), rows, bytes(rows)));
            places.putAll(unread);
        }
        return new RowMask(
                places,
                size + places.values().stream().mapToLong(BitSet::cardinality).sum());
    }

    private static void addAll(Map<Integer, BitSet> places, UInt8Vector addresses) {
        for (int row = 0; row < addresses.getValueCount(); row++) {
            add(places, addresses.get(row));
        }
    }

    private static void add(Map<Integer, BitSet> places, long address) {
        requireNonNull(places.get(RowAddress.fragment(address))).set(RowAddress.offset(address));
    }

    private static long bytes(BitSet rows) {
        return (long) Long.SIZE + rows.size() / Byte.SIZE;
    }

    private static OfVersion key(Snapshot snapshot, Optional<FilteredRead> filter) {
        return new OfVersion(snapshot.storage().uri(), snapshot.layout().stamp(), text(filter));
    }

    private static OfFragment key(Snapshot snapshot, FragmentEntry fragment, Optional<FilteredRead> filter) {
        return new OfFragment(snapshot.storage().uri(), fragment.message(), snapshot.fingerprint(), text(filter));
    }

    static String text(Optional<FilteredRead> filter) {
        return filter.map(FilteredRead::digest).orElse("");
    }
}
