package io.squire.be.search;

import io.squire.be.arrow.MemberBatch;
import io.squire.be.arrow.VectorBatch;
import io.squire.be.exec.Hits;
import io.squire.be.exec.QueryContext;
import io.squire.be.exec.TopK;
import io.squire.be.filter.Prefilter;
import io.squire.be.filter.RowMask;
import io.squire.be.lance.Batches;
import io.squire.be.lance.LanceScan;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.RowAddress;
import io.squire.be.resident.DistanceBound;
import io.squire.be.resident.ResidentColumn;
import io.squire.be.resident.ResidentIndex;
import io.squire.be.resident.Shortlist;
import io.squire.common.index.VectorColumn;
import io.squire.thrift.TVectorSearch;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.apache.arrow.vector.UInt8Vector;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Computes exact distances from the rows' present vectors. A row whose distance is not a finite number is no hit.
 *
 * @param skipped the fragments that the user asked to leave out
 */
record VectorScan(
        Snapshot snapshot, VectorQuery query, QueryContext context, Distances distances, RoaringBitmap skipped) {
    /** So many rows are fetched about as soon as an index has answered. */
    private static final int FEW_ROWS = 512;

    /** A row of several vectors has about so many. */
    private static final int USUAL_VECTORS = 64;

    private static final int MAX_BATCH_ROWS = 8192;

    VectorScan(Snapshot snapshot, VectorQuery query, QueryContext context, RoaringBitmap skipped) {
        this(
                snapshot,
                query,
                context,
                new Distances(query.metric(), query.key(), query.column().dimension()),
                skipped);
    }

    boolean searchesRow(long address) {
        return searchesFragment(RowAddress.fragment(address));
    }

    private boolean searchesFragment(int id) {
        return query.share().holds(id) && !skipped.contains(id);
    }

    /** Offers the rows of the query's share that pass the filter, leaving out the fragments that are answered already. */
    void fragmentsBeside(IntPredicate answered, Prefilter filter, TopK best) throws IOException {
        RoaringBitmap fragments = new RoaringBitmap();
        for (int id : snapshot.layout().fragmentIds()) {
            if (!answered.test(id) && searchesFragment(id)) {
                fragments.add(id);
            }
        }
        if (!fragments.isEmpty()) {
            drain(
                    filter.scan(LanceScan.of(query.column().path()).batchRows(batchRows()), fragments),
                    screen(best, snapshot.layout().rowsIn(fragments)),
                    (address, distance) -> {
                        if (filter.mayPass(address)) {
                            best.offer(address, distance);
                        }
                    });
        }
    }

    /** Offers all rows that pass the filter, if they are at most so many. Returns whether it did. */
    boolean fetchIfFew(Prefilter filter, double most, TopK best) throws IOException {
        Optional<RowMask> few = filter.few().filter(rows -> rows.size() <= Math.max(FEW_ROWS, most));
        if (few.isPresent()) {
            rows(few.get().addresses().filter(this::searchesRow).toArray(), best::offer);
        }
        return few.isPresent();
    }

    /** In the given order. */
    void rows(long[] addresses, Hits.Sink sink) throws IOException {
        for (int start = 0; start < addresses.length; start += batchRows()) {
            long[] some = Arrays.copyOfRange(addresses, start, Math.min(addresses.length, start + batchRows()));
            drain(Batches.take(snapshot, some, List.of(query.column().path())), vector -> false, sink);
        }
    }

    /** Those of a fragment that are in the mask and not skipped; null for all. */
    @Nullable
    BitSet searchedIn(int fragment, RowMask rows) {
        return skipped.contains(fragment) ? new BitSet() : rows.in(fragment);
    }

    /** The rows of a mask in the fragments whose vectors are resident. */
    void resident(Map<Integer, ResidentColumn> fragments, RowMask rows, TopK best) {
        Predicate<float[]> ruledOut = screen(best, rows.size());
        float[] vector = new float[query.key().length];
        fragments.forEach((id, vectors) -> {
            BitSet passing = searchedIn(id, rows);
            context.check();
            for (int row = passing == null ? 0 : passing.nextSetBit(0);
                    row >= 0 && row < vectors.rows();
                    row = passing == null ? row + 1 : passing.nextSetBit(row + 1)) {
                if (vectors.read(row, vector) && !ruledOut.test(vector)) {
                    offer(RowAddress.of(id, row), distances.to(vector), best::offer);
                }
            }
        });
    }

    /** Takes rows from the list for as long as one may still be a hit. */
    void shortlisted(Shortlist rows, ResidentIndex index, TopK best) {
        float[] vector = new float[query.key().length];
        while (rows.hasWithin(best.threshold())) {
            long address = rows.next();
            if (index.read(address, vector)) {
                offer(address, distances.to(vector), best::offer);
            }
        }
    }

    private int batchRows() {
        VectorColumn column = query.column();
        return Math.min(
                MAX_BATCH_ROWS, VectorBatch.batchRows(column.dimension() * (column.multiple() ? USUAL_VECTORS : 1)));
    }

    private Predicate<float[]> screen(TopK best, long rows) {
        if (query.column().multiple() || !query.column().holdsFloats()) {
            return vector -> false;
        }
        DistanceBound screen = context.resident().screen(query.metric(), query.key(), rows);
        return vector -> screen.isBeyond(vector, best.threshold());
    }

    private void drain(Batches read, Predicate<float[]> ruledOut, Hits.Sink sink) throws IOException {
        boolean ofFloats = ResidentColumn.isOfFloats(query.column().path().leaf());
        float[] vector = new float[query.key().length];
        try (Batches batches = read) {
            while (batches.next()) {
                context.check();
                UInt8Vector addresses = batches.addresses();
                MemberBatch column = new MemberBatch(batches.column(0));
                VectorBatch floats = ofFloats ? new VectorBatch(batches.column(0)) : null;
                for (int row = 0; row < addresses.getValueCount(); row++) {
                    if (floats == null && !column.isNull(row)) {
                        offer(addresses.get(row), distances.to(column.values(), row), sink);
                    } else if (floats != null && floats.read(row, vector, 0) && !ruledOut.test(vector)) {
                        offer(addresses.get(row), distances.to(vector), sink);
                    }
                }
            }
        }
    }

    private void offer(long address, float distance, Hits.Sink sink) {
        TVectorSearch asked = query.asked();
        if (Float.isFinite(distance)
                && !(asked.isSetDistance_lower_bound() && distance < (float) asked.getDistance_lower_bound())) {
            sink.accept(address, distance);
        }
    }
}
