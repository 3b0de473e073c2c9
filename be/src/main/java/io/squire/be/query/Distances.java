package io.squire.be.query;

import java.util.Arrays;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.lance.index.DistanceType;

/**
 * Distances from a query to stored rows, by Lance's definitions of the metrics. Between two lists of vectors, each
 * vector of the query adds its distance to the nearest one of the row.
 */
final class Distances {
    private final DistanceType metric;
    private final float[] query;
    private final double[] stored;

    /** @param query one or more vectors, one after the other */
    Distances(DistanceType metric, float[] query, int dimension) {
        this.metric = metric;
        this.query = query;
        this.stored = new double[dimension];
    }

    /** NaN for a row without a whole vector. */
    float to(ValueVector column, int row) {
        if (column.isNull(row)) {
            return Float.NaN;
        }
        Span vectors = column instanceof FixedSizeListVector ? new Span(column, row, row + 1) : Span.of(column, row);
        double[] least = new double[query.length / stored.length];
        Arrays.fill(least, Double.NaN);
        for (int i = vectors.start(); i < vectors.end(); i++) {
            if (!load(vectors.elements(), i)) {
                continue;
            }
            for (int q = 0; q < least.length; q++) {
                double distance = distance(q * stored.length);
                if (distance < least[q] || Double.isNaN(least[q])) {
                    least[q] = distance;
                }
            }
        }
        return (float) Arrays.stream(least).sum();
    }

    private boolean load(ValueVector vectors, int index) {
        if (vectors.isNull(index)) {
            return false;
        }
        Span numbers = Span.of(vectors, index);
        for (int d = 0; d < stored.length; d++) {
            int at = numbers.start() + d;
            if (numbers.elements().isNull(at)) {
                return false;
            }
            stored[d] = numbers.elements() instanceof FloatingPointVector floats
                    ? floats.getValueAsDouble(at)
                    : (double) ((BaseIntVector) numbers.elements()).getValueAsLong(at);
        }
        return true;
    }

    private double distance(int start) {
        double sum = 0;
        double querySquares = 0;
        double storedSquares = 0;
        for (int d = 0; d < stored.length; d++) {
            double mine = query[start + d];
            double theirs = stored[d];
            sum += switch (metric) {
                case L2 -> (mine - theirs) * (mine - theirs);
                case Hamming -> Integer.bitCount(((int) mine ^ (int) theirs) & 0xff);
                case Cosine, Dot -> mine * theirs;
            };
            querySquares += mine * mine;
            storedSquares += theirs * theirs;
        }
        return switch (metric) {
            case L2, Hamming -> sum;
            case Dot -> 1 - sum;
            case Cosine -> 1 - sum / Math.sqrt(querySquares * storedSquares);
        };
    }
}
