package io.squire.be.check;

import io.squire.be.arrow.VectorBatch;
import io.squire.be.check.Neighbours.Probe;
import io.squire.be.lance.Batches;
import io.squire.be.lance.LanceScan;
import io.squire.be.train.Metric;
import io.squire.be.train.Vectors;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TSearchSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.UInt8Vector;
import org.lance.Dataset;

/** Has Lance search a column's index, and tells which hits are true neighbours. Thread-safe. */
record ProbeSearch(Dataset dataset, FieldPath column, Metric metric) {
    /** Each hit's row, best first, and whether it is a true neighbour. The query's own row may be among them. */
    Map<Long, Boolean> hits(Probe probe, TSearchSettings settings, int k) {
        LanceScan scan = LanceScan.of(probe.tied() ? List.of(column.dotted(), "_distance") : List.of("_distance"))
                .nearest(column, probe.vector(), metric, k, settings)
                .withRowIds(true);
        Map<Long, Boolean> hits = new LinkedHashMap<>();
        try (Batches batches = scan.open(dataset)) {
            while (batches.next()) {
                VectorBatch vectors = probe.tied() ? new VectorBatch(batches.column(0)) : null;
                UInt8Vector rows = batches.rowIds();
                for (int i = 0, count = batches.rows(); i < count; i++) {
                    long row = rows.get(i);
                    hits.put(row, probe.nearest().contains(row) || (vectors != null && ties(probe, vectors, i)));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return hits;
    }

    private boolean ties(Probe probe, VectorBatch vectors, int row) {
        float[] vector = new float[probe.vector().length];
        if (!vectors.read(row, vector, 0)) {
            return false;
        }

        metric.prepare(new Vectors(vector, vector.length));
        return metric.between(probe.vector(), vector, 0) <= probe.reach();
    }
}
