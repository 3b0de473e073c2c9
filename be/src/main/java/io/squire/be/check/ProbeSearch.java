package io.squire.be.check;

import io.squire.be.check.Neighbours.Probe;
import io.squire.be.dataset.Batches;
import io.squire.be.dataset.DistanceMetrics;
import io.squire.be.dataset.VectorBatch;
import io.squire.be.train.Measure;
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
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;

/** Has Lance search a column's index, and tells which hits are true neighbours. Thread-safe. */
record ProbeSearch(Dataset dataset, FieldPath column, String metric) {
    /** Each hit's row, best first, and whether it is a true neighbour. The query's own row may be among them. */
    Map<Long, Boolean> hits(Probe probe, TSearchSettings settings, int k) {
        Query.Builder query = new Query.Builder()
                .setColumn(column.dotted())
                .setKey(probe.vector())
                .setK(k)
                .setDistanceType(DistanceMetrics.named(metric))
                .setUseIndex(true);
        if (settings.isSetNprobes()) {
            query.setNprobes(settings.getNprobes());
        }
        if (settings.isSetRefine_factor()) {
            query.setRefineFactor(settings.getRefine_factor());
        }
        if (settings.isSetEf()) {
            query.setEf(Math.max(settings.getEf(), k * Math.max(1, settings.getRefine_factor())));
        }
        ScanOptions.Builder options = new ScanOptions.Builder()
                .nearest(query.build())
                .withRowId(true)
                .columns(probe.tied() ? List.of(column.dotted(), "_distance") : List.of("_distance"));
        Map<Long, Boolean> hits = new LinkedHashMap<>();
        try (Batches batches = Batches.scan(dataset, options)) {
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
        if (vectors.isNull(row) || !vectors.read(row, vector, 0)) {
            return false;
        }
        Measure measure = Measure.named(metric);
        measure.prepare(new Vectors(vector, vector.length));
        return measure.between(probe.vector(), vector, 0) <= probe.reach();
    }
}
