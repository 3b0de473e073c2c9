package io.squire.be.resident;

import io.squire.be.train.Metric;

/** Rules rows out of an exact search quickly, so that only the others need their distance in doubles. It serves one search. */
public final class DistanceBound {
    /** More than floats lose in a sum, as a share of the vectors' lengths. */
    private static final float SLACK = 1e-3f;

    private static final float LEAST_SQUARES = 0x1p-60f;
    private static final float MOST_SQUARES = 0x1p60f;

    private final SearchKernel kernel;
    private final Metric metric;
    private final float[] query;
    private final float querySquares;

    DistanceBound(SearchKernel kernel, Metric metric, float[] query) {
        this.kernel = kernel;
        this.metric = metric;
        this.query = query;
        this.querySquares = kernel.product(query, query, 0);
    }

    /** Whether a vector is certainly further than a distance. */
    public boolean isBeyond(float[] vector, float distance) {
        if (metric == Metric.L2) {
            return (1 - SLACK) * kernel.squaredDistance(query, vector, 0) > distance + LEAST_SQUARES;
        }
        float squares = kernel.product(vector, vector, 0);
        if (Math.min(squares, querySquares) < LEAST_SQUARES || Math.max(squares, querySquares) > MOST_SQUARES) {
            return false;
        }
        float lengths = (float) Math.sqrt(squares * querySquares);
        float product = kernel.product(query, vector, 0) + SLACK * lengths;
        return 1 - (metric == Metric.DOT ? product : product / lengths) > distance;
    }
}
