package io.squire.be.search;

import com.google.common.primitives.Ints;
import io.squire.be.dataset.Batches;
import io.squire.be.dataset.Member;
import io.squire.be.dataset.Snapshot;
import io.squire.common.index.FieldPath;
import io.squire.common.index.VectorColumn;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.UInt8Vector;
import org.lance.ipc.ScanOptions;
import org.roaringbitmap.RoaringBitmap;

/** Computes exact distances from the rows' present vectors. A row whose distance is not a finite number is no hit. */
final class VectorScan {
    private static final int BATCH_VALUES = 1 << 20;

    /** A row of several vectors has about so many. */
    private static final int USUAL_VECTORS = 64;

    private final Snapshot snapshot;
    private final FieldPath column;
    private final Distances distances;
    private final float least;
    private final Allowance allowance;
    private final int batchRows;

    /** @param least nearer rows are passed over */
    VectorScan(Snapshot snapshot, VectorColumn column, Distances distances, float least, Allowance allowance) {
        this.snapshot = snapshot;
        this.column = column.path();
        this.distances = distances;
        this.least = least;
        this.allowance = allowance;
        this.batchRows = Ints.constrainToRange(
                BATCH_VALUES / column.dimension() / (column.multiple() ? USUAL_VECTORS : 1), 1, 8192);
    }

    void fragments(RoaringBitmap fragments, Prefilter filter, Hits.Sink sink) throws IOException {
        if (!fragments.isEmpty()) {
            drain(
                    filter.scan(
                            new ScanOptions.Builder()
                                    .columns(List.of(column.dotted()))
                                    .batchSize(batchRows),
                            fragments),
                    filter.listedOnly(sink));
        }
    }

    /** In the given order. */
    void rows(long[] addresses, Hits.Sink sink) throws IOException {
        for (int start = 0; start < addresses.length; start += batchRows) {
            drain(
                    Batches.take(
                            snapshot,
                            Arrays.copyOfRange(addresses, start, Math.min(addresses.length, start + batchRows)),
                            List.of(column)),
                    sink);
        }
    }

    private void drain(Batches read, Hits.Sink sink) throws IOException {
        try (Batches batches = read) {
            while (batches.next()) {
                allowance.check().run();
                UInt8Vector addresses = batches.addresses();
                float[] found = distances.to(new Member(batches.column(0)), batches.rows());
                for (int row = 0; row < found.length; row++) {
                    if (Float.isFinite(found[row]) && found[row] >= least) {
                        sink.accept(addresses.get(row), found[row]);
                    }
                }
            }
        }
    }
}
