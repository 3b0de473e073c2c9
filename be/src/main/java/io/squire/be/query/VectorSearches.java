package io.squire.be.query;

import com.google.common.primitives.Floats;
import io.squire.be.dataset.Metrics;
import io.squire.be.dataset.Snapshot;
import io.squire.be.error.BackendException;
import io.squire.common.index.FieldPath;
import io.squire.common.index.VectorColumn;
import io.squire.thrift.TVectorSearch;
import org.lance.index.DistanceType;

/** Checks a nearest-neighbour search, and chooses who ranks the rows. */
final class VectorSearches {
    private VectorSearches() {}

    static Ranking of(Snapshot snapshot, TVectorSearch asked, FieldPath path, Allowance allowance) {
        DistanceType metric = Metrics.named(asked.getMetric());
        VectorColumn column = VectorColumn.of(path, asked.getMetric());
        float[] key = Floats.toArray(asked.getQuery_vector());
        checkVector(key, column, metric);
        checkSettings(asked);
        // Lance's Java API takes one vector of floats, and silently drops a search that it cannot make with that.
        return column.holdsFloats() && !column.multiple()
                ? new VectorSearch(snapshot, asked, path, key, allowance)
                : new ExactSearch(snapshot, asked, column, key, allowance);
    }

    static String describe(String how, FieldPath column, TVectorSearch asked) {
        return "Vector search (%s): column=%s, metric=%s, top_k=%d, offset=%d"
                .formatted(how, column.dotted(), asked.getMetric(), asked.getTop_k(), asked.getOffset());
    }

    private static void checkVector(float[] key, VectorColumn column, DistanceType metric) {
        int vectors = key.length / column.dimension();
        int most = column.multiple() ? VectorColumn.MAX_QUERY_VECTORS : 1;
        if (key.length % column.dimension() != 0 || vectors < 1 || vectors > most) {
            throw BackendException.invalid("query_vector has %d numbers, but column %s has dimension %d"
                    .formatted(key.length, column.path().dotted(), column.dimension()));
        }
        for (int start = 0; start < key.length; start += column.dimension()) {
            boolean finite = true;
            boolean zero = true;
            for (int i = start; i < start + column.dimension(); i++) {
                finite &= Float.isFinite(key[i]);
                zero &= key[i] == 0;
            }
            require(finite, "query_vector must hold finite numbers that fit a float");
            require(
                    metric != DistanceType.Cosine || !zero,
                    "A zero query_vector has no cosine distance to anything; use another vector or metric");
        }
    }

    private static void checkSettings(TVectorSearch asked) {
        Filters.check(asked.getFilter());
        require(asked.getTop_k() >= 1 && asked.getOffset() >= 0, "top_k must be at least 1, and offset at least 0");
        require(
                (!asked.isSetNprobes() || asked.getNprobes() >= 1)
                        && (!asked.isSetRefine_factor() || asked.getRefine_factor() >= 1)
                        && (!asked.isSetEf() || asked.getEf() >= 1),
                "nprobes, refine_factor and ef must be at least 1");
        require(
                Double.isFinite(asked.getDistance_lower_bound()) && Double.isFinite(asked.getDistance_upper_bound()),
                "Distance bounds must be finite");
    }

    private static void require(boolean condition, String complaint) {
        if (!condition) {
            throw BackendException.invalid(complaint);
        }
    }
}
