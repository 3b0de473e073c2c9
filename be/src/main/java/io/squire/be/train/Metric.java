package io.squire.be.train;

import com.google.common.base.Enums;
import io.squire.be.error.BackendException;
import java.util.Locale;

/** A metric as Lance's indexes compute it. Cosine is the Euclidean distance between vectors of length one. */
public enum Metric {
    L2,
    COSINE,
    DOT,
    /** Only exact searches use it, since Squire neither trains nor searches an index of bytes. */
    HAMMING;

    public static Metric named(String name) {
        return Enums.getIfPresent(Metric.class, name.toUpperCase(Locale.ROOT))
                .toJavaUtil()
                .orElseThrow(() ->
                        BackendException.invalid("Unknown metric '" + name + "'; use l2, cosine, dot or hamming"));
    }

    /** As users spell it. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Makes them ready for {@link #between}, in place. */
    public void prepare(Vectors vectors) {
        for (int row = 0; row < vectors.count(); row++) {
            prepare(vectors, row);
        }
    }

    /** A vector that has no distance to anything becomes NaN. */
    void prepare(Vectors vectors, int row) {
        if (this == COSINE) {
            double squares = vectors.squaredLength(row);
            vectors.normalise(row, squares);
            if (squares == 0) {
                vectors.values()[row * vectors.dimension()] = Float.NaN;
            }
        }
    }

    /** From a prepared query to the prepared vector that starts at a place in {@code values}. Less is nearer. */
    public float between(float[] query, float[] values, int at) {
        // Two sums, so that one addition need not wait for the last.
        float even = 0;
        float odd = 0;
        int i = 0;
        for (; i + 1 < query.length; i += 2) {
            even += term(query[i], values[at + i]);
            odd += term(query[i + 1], values[at + i + 1]);
        }
        return even + odd + (i < query.length ? term(query[i], values[at + i]) : 0);
    }

    /** What a search reports for a result of {@link #between}. */
    public float reported(float between) {
        return switch (this) {
            case L2, HAMMING -> between;
            case COSINE -> between / 2;
            case DOT -> 1 + between;
        };
    }

    private float term(float one, float other) {
        return this == DOT ? -one * other : (one - other) * (one - other);
    }
}
