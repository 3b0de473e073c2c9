package io.squire.be.search;

import io.squire.be.error.BackendException;
import io.squire.be.lance.IndexEligibility;
import io.squire.be.lance.LanceScan;
import io.squire.be.lance.Snapshot;
import io.squire.be.train.Metric;
import io.squire.be.train.Share;
import io.squire.common.index.FieldPath;
import io.squire.common.index.VectorColumn;
import io.squire.common.plan.PackedFloats;
import io.squire.thrift.TSearchSettings;
import io.squire.thrift.TVectorSearch;
import java.util.List;

/** A request for a vector search, checked against its column. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record VectorQuery(TVectorSearch asked, VectorColumn column, Metric metric, float[] key, Share share) {
    static VectorQuery of(TVectorSearch asked, FieldPath path, String metric, Share share) {
        VectorQuery query = new VectorQuery(
                asked,
                VectorColumn.of(path, metric),
                Metric.named(metric),
                PackedFloats.unpack(asked.getQuery_floats()),
                share);
        query.checkVector();
        require(
                (!asked.isSetNprobes() || asked.getNprobes() >= 1)
                        && (!asked.isSetMax_nprobes() || asked.getMax_nprobes() >= 1)
                        && (!asked.isSetRefine_factor() || asked.getRefine_factor() >= 1)
                        && (!asked.isSetEf() || asked.getEf() >= 1),
                "nprobes, max_nprobes, refine_factor and ef must be at least 1");
        require(
                Double.isFinite(asked.getDistance_lower_bound()) && Double.isFinite(asked.getDistance_upper_bound()),
                "Distance bounds must be finite");
        return query;
    }

    /** @param drifted whether the query lies among rows that are unlike the index's training */
    SearchParameters parameters(Snapshot snapshot, IndexEligibility index, boolean drifted) {
        return SearchParameters.of(
                asked,
                index.name(),
                index.vectorFormat(),
                column.dimension(),
                snapshot.layout().rowsIn(index.covered()),
                drifted);
    }

    /** Asks an index for so many candidates. */
    LanceScan candidates(int rows, int probes, int beam) {
        return LanceScan.of(List.of(Search.DISTANCE))
                .nearest(
                        column.path(),
                        key,
                        metric,
                        rows,
                        new TSearchSettings().setNprobes(probes).setEf(beam));
    }

    /** How its line in EXPLAIN begins. */
    String describe(String source) {
        return "Vector search (%s): column=%s, metric=%s, top_k=%d, offset=%d"
                .formatted(source, column.path().dotted(), metric.label(), asked.getTop_k(), asked.getOffset());
    }

    private void checkVector() {
        int dimension = column.dimension();
        int count = key.length / dimension;
        if (key.length % dimension != 0
                || count < 1
                || count > (column.multiple() ? VectorColumn.MAX_QUERY_VECTORS : 1)) {
            throw BackendException.invalid("query_vector has %d numbers, but column %s has dimension %d"
                    .formatted(key.length, column.path().dotted(), dimension));
        }
        for (int start = 0; start < key.length; start += dimension) {
            boolean zero = true;
            for (int i = start; i < start + dimension; i++) {
                require(Float.isFinite(key[i]), "query_vector must hold finite numbers that fit a float");
                zero &= key[i] == 0;
            }
            require(
                    metric != Metric.COSINE || !zero,
                    "A zero query_vector has no cosine distance to anything; use another vector or metric");
        }
    }

    private static void require(boolean condition, String complaint) {
        if (!condition) {
            throw BackendException.invalid(complaint);
        }
    }
}
