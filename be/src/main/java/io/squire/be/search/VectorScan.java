package io.squire.be.search;

import com.google.common.primitives.Ints;
import io.squire.be.dataset.Batches;
import io.squire.be.dataset.MemberBatch;
import io.squire.be.dataset.Snapshot;
import io.squire.be.manifest.RowAddress;
import io.squire.be.resident.DistanceBound;
import io.squire.be.resident.ResidentColumn;
import io.squire.be.resident.ResidentIndex;
import io.squire.be.resident.Shortlist;
import io.squire.be.train.Measure;
import io.squire.common.index.VectorColumn;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.arrow.vector.UInt8Vector;
import org.lance.index.DistanceType;
import org.lance.ipc.ScanOptions;
import org.roaringbitmap.RoaringBitmap;

/** Computes exact distances from the rows' present vectors. A row whose distance is not a finite number is no hit. */
final class VectorScan {
    private static final int BATCH_VALUES = 1 << 20;

    /** A row of several vectors has about so many. */
    private static final int USUAL_VECTORS = 64;

    private final Snapshot snapshot;
    private final VectorColumn column;
    private final DistanceType metric;
    private final float[] key;
    private final Distances distances;
    private final float least;
    private final QueryContext context;
    private final int batchRows;

    /** @param least nearer rows are passed over */
    VectorScan(
            Snapshot snapshot,
            VectorColumn column,
            DistanceType metric,
            float[] key,
            float least,
            QueryContext context) {
        this.snapshot = snapshot;
        this.column = column;
        this.metric = metric;
        this.key = key;
        this.distances = new Distances(metric, key, column.dimension());
        this.least = least;
        this.context = context;
        this.batchRows = Ints.constrainToRange(
                BATCH_VALUES / column.dimension() / (column.multiple() ? USUAL_VECTORS : 1), 1, 8192);
    }

    void fragments(RoaringBitmap fragments, Prefilter filter, TopK best) throws IOException {
        if (!fragments.isEmpty()) {
            drain(
                    filter.scan(
                            new ScanOptions.Builder()
                                    .columns(List.of(column.path().dotted()))
                                    .batchSize(batchRows),
                            fragments),
                    screen(best, snapshot.layout().rowsIn(fragments)),
                    filter.listedOnly(best::offer));
        }
    }

    /** In the given order. */
    void rows(long[] addresses, Hits.Sink sink) throws IOException {
        for (int start = 0; start < addresses.length; start += batchRows) {
            drain(
                    Batches.take(
                            snapshot,
                            Arrays.copyOfRange(addresses, start, Math.min(addresses.length, start + batchRows)),
                            List.of(column.path())),
                    vector -> false,
                    sink);
        }
    }

    /** The rows of a set in the fragments whose vectors are resident. */
    void held(Map<Integer, ResidentColumn> fragments, RowMask rows, TopK best) {
        Predicate<float[]> ruledOut = screen(best, rows.size());
        float[] vector = new float[key.length];
        fragments.forEach((id, vectors) -> {
            BitSet passing = rows.in(id);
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
        float[] vector = new float[key.length];
        while (rows.hasWithin(best.threshold())) {
            long address = rows.next();
            if (index.read(address, vector)) {
                offer(address, distances.to(vector), best::offer);
            }
        }
    }

    private Predicate<float[]> screen(TopK best, long rows) {
        if (column.multiple() || !column.holdsFloats()) {
            return vector -> false;
        }
        DistanceBound screen = context.resident().screen(Measure.named(metric.name()), key, rows);
        return vector -> screen.isBeyond(vector, best.threshold());
    }

    private void drain(Batches read, Predicate<float[]> ruledOut, Hits.Sink sink) throws IOException {
        try (Batches batches = read) {
            while (batches.next()) {
                context.check();
                UInt8Vector addresses = batches.addresses();
                float[] found = distances.to(new MemberBatch(batches.column(0)), batches.rows(), ruledOut);
                for (int row = 0; row < found.length; row++) {
                    offer(addresses.get(row), found[row], sink);
                }
            }
        }
    }

    private void offer(long address, float distance, Hits.Sink sink) {
        if (Float.isFinite(distance) && distance >= least) {
            sink.accept(address, distance);
        }
    }
}
