package io.squire.be.filter;

import com.google.common.collect.Lists;
import com.google.common.primitives.Longs;
import io.squire.be.exec.Hits;
import io.squire.be.exec.Profile;
import io.squire.be.exec.QueryContext;
import io.squire.be.lance.Batches;
import io.squire.be.lance.DerivedCache;
import io.squire.be.lance.FilteredRead;
import io.squire.be.lance.LanceScan;
import io.squire.be.lance.Snapshot;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.roaringbitmap.RoaringBitmap;

/**
 * A search's filter. Lance's own loses rows in some indexes and invents distances in others, so it is applied here: by
 * a mask of all rows that pass where that is cheap, and otherwise to each candidate.
 */
public final class Prefilter {
    private static final int FEW_ROWS = 16_384;

    /** So many addresses go into one condition. */
    private static final int MAX_ASKED = 4096;

    /** In a table of so many rows, finding all that pass takes about as long as testing the candidates. */
    private static final int SMALL_TABLE_ROWS = 100_000;

    private final Snapshot snapshot;
    private final Optional<FilteredRead> read;
    private final QueryContext context;
    private final MaskCache masks;
    private Optional<RowMask> known;
    private boolean peeked;

    private record Asked(String uri, String filter) implements DerivedCache.Key<Boolean> {}

    /** A filter that Lance cannot apply, and that the engine evaluates. */
    public interface Residual {
        RowMask rows() throws IOException;
    }

    private Prefilter(Snapshot snapshot, Optional<FilteredRead> read, Optional<RowMask> known, QueryContext context) {
        this.snapshot = snapshot;
        this.read = read;
        this.known = known;
        this.context = context;
        this.masks = new MaskCache(snapshot, read, context);
    }

    public static Prefilter none(Snapshot snapshot, QueryContext context) {
        return of(snapshot, Optional.empty(), context);
    }

    public static Prefilter of(Snapshot snapshot, Optional<FilteredRead> read, QueryContext context) {
        return new Prefilter(snapshot, read, Optional.empty(), context);
    }

    public static Prefilter of(Snapshot snapshot, RowMask passing, QueryContext context) {
        return new Prefilter(snapshot, Optional.empty(), Optional.of(passing), context);
    }

    /** Equal for filters that pass the same rows of a version. One from the engine may pass others each time. */
    public String identity() {
        return read.map(FilteredRead::digest)
                .or(() -> known.map(RowMask::digest))
                .orElse("");
    }

    /** All rows that pass, if they are few. */
    public Optional<RowMask> few() throws IOException {
        if (!peeked && known.isEmpty() && read.isPresent()) {
            peeked = true;
            long start = System.nanoTime();
            long[] first = read.get().rows(LanceScan.ofAddresses()).firstAddresses(FEW_ROWS + 1, context::check);
            if (first.length <= FEW_ROWS) {
                RowMask.Builder rows = new RowMask.Builder(snapshot.layout().fragmentIds());
                LongStream.of(first).forEach(rows::add);
                known = Optional.of(rows.build());
            }
            note(Profile.Step.FILTER_IN_LANCE, known.isPresent() ? first.length : 0, start);
        }
        return known.filter(rows -> rows.size() <= FEW_ROWS);
    }

    /** All live rows that pass. */
    public RowMask all() throws IOException {
        if (read.isPresent() && withoutReading().isEmpty()) {
            long start = System.nanoTime();
            known = Optional.of(masks.get());
            noteMask(Profile.Step.FILTER_IN_LANCE, start);
        }
        return known.isPresent() ? known.get() : live();
    }

    public RowMask live() throws IOException {
        return new MaskCache(snapshot, Optional.empty(), context).get();
    }

    /** False for a broad filter on a large table, the first time that it is asked: it may never come again. */
    public boolean isWorthAMask() throws IOException {
        Asked key = new Asked(
                snapshot.storage().uri(), read.map(FilteredRead::digest).orElse(""));
        if (withoutReading().isPresent()
                || read.isEmpty()
                || snapshot.rows() <= SMALL_TABLE_ROWS
                || snapshot.derived().find(key).isPresent()) {
            return true;
        }
        snapshot.derived().put(key, true, 0);
        return few().isPresent();
    }

    /** The fraction of the table that passes; for a broad filter, a first guess. */
    public double selectivity() throws IOException {
        if (known.isEmpty() && few().isEmpty()) {
            return read.isEmpty() ? 1 : 0.5;
        }
        return Math.max(1.0, (double) known.orElseThrow().size()) / Math.max(1, snapshot.rows());
    }

    /** The rows must exist in this version, though they may be deleted. */
    public Hits passing(Hits hits) throws IOException {
        if (read.isEmpty() || known.isPresent()) {
            return hits.where(i -> mayPass(hits.addresses()[i]));
        }
        long start = System.nanoTime();
        Set<Long> passing = new HashSet<>();
        for (List<Long> some : Lists.partition(Longs.asList(hits.addresses()), MAX_ASKED)) {
            passing.addAll(Longs.asList(LanceScan.ofAddresses()
                    .whereAmong(some, read.get().filter().sql())
                    .open(snapshot)
                    .allAddresses(context::check)));
        }
        note(Profile.Step.FILTER_IN_LANCE, passing.size(), start);
        return hits.where(i -> passing.contains(hits.addresses()[i]));
    }

    /** A test for the rows of some fragments. */
    public LongPredicate within(RoaringBitmap fragments) throws IOException {
        return read.isEmpty() || known.isPresent()
                ? this::mayPass
                : new RowMask.Builder(fragments).build(scan(LanceScan.ofAddresses(), fragments), context)::contains;
    }

    /** The rows of some fragments that pass as far as Lance can tell. {@link #mayPass} tells the rest. */
    public Batches scan(LanceScan columns, RoaringBitmap fragments) throws IOException {
        columns.withAddresses(true);
        return read.isPresent()
                ? read.get().rowsIn(fragments, columns)
                : columns.inFragments(fragments).open(snapshot);
    }

    public boolean mayPass(long address) {
        return known.isEmpty() || known.get().contains(address);
    }

    /** From the cache of masks, or from resident columns. */
    private Optional<RowMask> withoutReading() throws IOException {
        if (known.isEmpty() && read.isPresent()) {
            long start = System.nanoTime();
            known = masks.find();
            Optional<ResidentFilter> resident = known.isEmpty()
                    ? ResidentFilter.of(read.get().filter().predicate(), snapshot, context)
                    : Optional.empty();
            if (resident.isPresent()) {
                known = Optional.of(resident.get().rows());
                masks.put(known.get());
            }
            noteMask(Profile.Step.FILTER_IN_MEMORY, start);
        }
        return known;
    }

    private void noteMask(Profile.Step step, long start) {
        context.profile().ifPresent(profile -> known.ifPresent(rows -> profile.add(step, rows.size(), start)));
    }

    private void note(Profile.Step step, long rows, long start) {
        context.profile().ifPresent(profile -> profile.add(step, rows, start));
    }
}
