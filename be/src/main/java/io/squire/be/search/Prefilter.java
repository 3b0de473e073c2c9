package io.squire.be.search;

import com.google.common.base.Joiner;
import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.dataset.Batches;
import io.squire.be.dataset.DerivedCache;
import io.squire.be.dataset.FilteredRead;
import io.squire.be.dataset.Snapshot;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.apache.arrow.vector.UInt8Vector;
import org.jspecify.annotations.Nullable;
import org.lance.ipc.ScanOptions;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * A search's filter. Lance's own loses rows in some indexes and invents distances in others, so it is applied here: by
 * the list of all rows that pass it where they are few, and otherwise to each proposed row.
 */
public final class Prefilter {
    private static final int MAX_LISTED = 16_384;

    /** So many addresses go into one predicate. */
    private static final int MAX_ASKED = 4096;

    private static final int BATCH_ROWS = 4096;

    /** In so many rows, finding all that pass takes about as long as testing some. */
    private static final int SOON_FILTERED = 100_000;

    private final Snapshot snapshot;
    private final Optional<FilteredRead> read;
    private final QueryContext context;
    private Optional<RowMask> known;
    private boolean peeked;
    private long @Nullable [] listed;

    private record Asked(String uri, String filter) implements DerivedCache.Key<Boolean> {}

    /** A filter that Lance cannot apply. */
    public interface Passing {
        Roaring64NavigableMap addresses() throws IOException;
    }

    private Prefilter(Snapshot snapshot, Optional<FilteredRead> read, Optional<RowMask> known, QueryContext context) {
        this.snapshot = snapshot;
        this.read = read;
        this.known = known;
        this.context = context;
    }

    static Prefilter none(Snapshot snapshot, QueryContext context) {
        return of(snapshot, Optional.empty(), context);
    }

    static Prefilter of(Snapshot snapshot, Optional<FilteredRead> read, QueryContext context) {
        return new Prefilter(snapshot, read, Optional.empty(), context);
    }

    static Prefilter of(Snapshot snapshot, Roaring64NavigableMap passing, QueryContext context) {
        return new Prefilter(snapshot, Optional.empty(), Optional.of(RowMask.of(snapshot, passing)), context);
    }

    /** Equal for filters that pass the same rows of a version. One from the engine may pass others each time. */
    String identity() {
        return read.isPresent()
                ? RowMask.text(read)
                : known.map(RowMask::digest).orElse("");
    }

    /** In ascending order, all rows that pass, if they are few. */
    Optional<long[]> few() throws IOException {
        if (!peeked && known.isPresent()) {
            peeked = true;
            listed = known.get().size() <= MAX_LISTED ? known.get().addresses() : null;
        }
        if (!peeked && read.isPresent()) {
            peeked = true;
            LongStream.Builder found = LongStream.builder();
            int count = 0;
            try (Batches batches = read.get().rows(addresses())) {
                while (count <= MAX_LISTED && batches.next()) {
                    context.check();
                    count += collect(batches, found);
                }
            }
            listed = count > MAX_LISTED ? null : found.build().sorted().toArray();
        }
        return Optional.ofNullable(listed);
    }

    /** All live rows that pass. */
    RowMask all() throws IOException {
        if (read.isPresent() && fromResidentColumns().isEmpty()) {
            known = Optional.of(RowMask.passing(snapshot, read, context::check));
        }
        return known.isPresent() ? known.get() : live();
    }

    RowMask live() throws IOException {
        return RowMask.passing(snapshot, Optional.empty(), context::check);
    }

    /** Empty for a broad filter on a large table, the first time that it is asked: it may never come again. */
    Optional<RowMask> allIfWorthwhile() throws IOException {
        if (fromResidentColumns().isPresent()
                || read.isEmpty()
                || snapshot.rows() <= SOON_FILTERED
                || RowMask.isKnown(snapshot, read.get())) {
            return Optional.of(all());
        }
        Asked key = new Asked(snapshot.storage().uri(), RowMask.text(read));
        if (snapshot.derived().find(key).isPresent()) {
            return Optional.of(all());
        }
        snapshot.derived().put(key, true, 0);
        known = few().map(rows -> RowMask.of(snapshot, Roaring64NavigableMap.bitmapOf(rows)));
        return known;
    }

    /** The share of the table that passes; for a broad filter, a first guess. */
    double share() throws IOException {
        if (known.isPresent()) {
            return Math.max(1.0, (double) known.get().size()) / Math.max(1, snapshot.rows());
        }
        return read.isEmpty()
                ? 1
                : few().map(rows -> Math.max(1.0, rows.length) / Math.max(1, snapshot.rows()))
                        .orElse(0.5);
    }

    /** The rows must exist in this version, though they may be deleted. */
    Hits passing(Hits hits) throws IOException {
        if (read.isEmpty() || known.isPresent()) {
            return known.map(rows -> hits.where(i -> rows.contains(hits.addresses()[i])))
                    .orElse(hits);
        }
        long[] passing =
                listed != null ? listed : among(hits, read.get().filter().sql());
        return hits.where(i -> Arrays.binarySearch(passing, hits.addresses()[i]) >= 0);
    }

    /** A test for the rows of some fragments. */
    LongPredicate within(RoaringBitmap fragments) throws IOException {
        if (read.isEmpty() || known.isPresent()) {
            return this::isListed;
        }
        Roaring64NavigableMap passing = new Roaring64NavigableMap();
        if (listed != null) {
            passing.add(listed);
        } else {
            try (Batches batches = scan(addresses(), fragments)) {
                while (batches.next()) {
                    context.check();
                    collect(batches, passing::addLong);
                }
            }
        }
        return passing::contains;
    }

    /** For the rows of a {@link #scan}. */
    Hits.Sink listedOnly(Hits.Sink sink) {
        return (address, rank) -> {
            if (isListed(address)) {
                sink.accept(address, rank);
            }
        };
    }

    private Optional<RowMask> fromResidentColumns() throws IOException {
        if (known.isEmpty() && read.isPresent() && !RowMask.isKnown(snapshot, read.get())) {
            known = ResidentFilter.rows(read.get().filter().predicate(), snapshot, context);
            known.ifPresent(rows -> rows.remember(snapshot, read));
        }
        return known;
    }

    private boolean isListed(long address) {
        return known.isEmpty() || known.get().contains(address);
    }

    /** The rows of some fragments that pass as far as Lance can tell, with their addresses. */
    Batches scan(ScanOptions.Builder options, RoaringBitmap fragments) throws IOException {
        read.ifPresent(filter -> options.filter(filter.filter().sql()));
        return Batches.scan(
                snapshot.unindexed(), options.withRowAddress(true).fragmentIds(Ints.asList(fragments.toArray())));
    }

    private long[] among(Hits hits, String filter) throws IOException {
        LongStream.Builder found = LongStream.builder();
        for (List<Long> some : Lists.partition(Longs.asList(hits.addresses()), MAX_ASKED)) {
            context.check();
            String predicate = "_rowaddr IN (" + Joiner.on(',').join(some) + ") AND (" + filter + ")";
            try (Batches batches =
                    Batches.scan(snapshot.unindexed(), addresses().filter(predicate))) {
                while (batches.next()) {
                    collect(batches, found);
                }
            }
        }
        return found.build().sorted().toArray();
    }

    private static ScanOptions.Builder addresses() {
        return new ScanOptions.Builder().columns(List.of()).withRowAddress(true).batchSize(BATCH_ROWS);
    }

    @CanIgnoreReturnValue
    private static int collect(Batches batch, LongConsumer into) throws IOException {
        UInt8Vector addresses = batch.addresses();
        for (int row = 0; row < addresses.getValueCount(); row++) {
            into.accept(addresses.get(row));
        }
        return addresses.getValueCount();
    }
}
