package io.squire.be.search;

import io.squire.be.dataset.MemberBatch;
import io.squire.be.dataset.Span;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.lance.index.DistanceType;

/**
 * Distances from a query to stored rows, by Lance's definitions of the metrics. Between two lists of vectors, each
 * vector of the query adds its distance to the nearest one of the row.
 */
final class Distances {
    private static final double MOST_SQUARES = 1e150;

    private final DistanceType metric;
    private final float[] query;
    private final double[] querySquares;
    private final double[] stored;
    private final float[] floats;

    /** @param query one or more vectors, one after the other */
    Distances(DistanceType metric, float[] query, int dimension) {
        this.metric = metric;
        this.query = query;
        this.stored = new double[dimension];
        this.floats = new float[dimension];
        this.querySquares = new double[query.length / dimension];
        for (int i = 0; i < query.length; i++) {
            querySquares[i / dimension] += (double) query[i] * query[i];
        }
    }

    /**
     * For each row of a batch; NaN for one without a whole vector.
     *
     * @param ruledOut vectors that may get NaN too
     */
    float[] to(MemberBatch column, int rows, Predicate<float[]> ruledOut) {
        float[] distances = new float[rows];
        FloatBuffer plain = column.values() instanceof FixedSizeListVector lists
                        && lists.getDataVector() instanceof Float4Vector numbers
                        && numbers.getNullCount() == 0
                ? numbers.getDataBuffer()
                        .nioBuffer(0, rows * floats.length * Float.BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .asFloatBuffer()
                : null;
        for (int row = 0; row < rows; row++) {
            if (column.isNull(row)) {
                distances[row] = Float.NaN;
            } else if (plain == null) {
                distances[row] = toAny(column.values(), row);
            } else {
                plain.get(row * floats.length, floats);
                distances[row] = ruledOut.test(floats) ? Float.NaN : to(floats);
            }
        }
        return distances;
    }

    /** For a query of one vector. */
    float to(float[] vector) {
        for (int d = 0; d < vector.length; d++) {
            stored[d] = vector[d];
        }
        return (float) distance(0);
    }

    private float toAny(ValueVector column, int row) {
        Span vectors = column instanceof FixedSizeListVector ? new Span(column, row, row + 1) : Span.of(column, row);
        double[] least = new double[query.length / stored.length];
        Arrays.fill(least, Double.NaN);
        for (int i = vectors.start(); i < vectors.end(); i++) {
            if (!load(vectors.elements(), i)) {
                continue;
            }
            for (int q = 0; q < least.length; q++) {
                double distance = distance(q);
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

    private double distance(int vector) {
        int start = vector * stored.length;
        return switch (metric) {
            case L2 -> squares(start);
            case Dot -> 1 - product(start);
            case Cosine -> Math.max(0, 1 - cosine(vector));
            case Hamming ->
                IntStream.range(0, stored.length)
                        .map(d -> Integer.bitCount(((int) query[start + d] ^ (int) stored[d]) & 0xff))
                        .sum();
        };
    }

    /** A row of doubles whose squares would overflow or vanish is scaled first, which keeps its direction. */
    private double cosine(int vector) {
        double squares = storedSquares();
        if (squares > MOST_SQUARES || squares < 1 / MOST_SQUARES) {
            int exponent =
                    Math.getExponent(Arrays.stream(stored).map(Math::abs).max().orElseThrow());
            Arrays.setAll(stored, d -> Math.scalb(stored[d], -exponent));
            squares = storedSquares();
        }
        return product(vector * stored.length) / Math.sqrt(querySquares[vector] * squares);
    }

    // Each of these keeps two sums, so that an addition need not wait for the one before.

    private double squares(int start) {
        double even = 0;
        double odd = 0;
        int d = 0;
        for (; d + 1 < stored.length; d += 2) {
            double first = query[start + d] - stored[d];
            double second = query[start + d + 1] - stored[d + 1];
            even += first * first;
            odd += second * second;
        }
        double last = d < stored.length ? query[start + d] - stored[d] : 0;
        return even + odd + last * last;
    }

    private double product(int start) {
        double even = 0;
        double odd = 0;
        int d = 0;
        for (; d + 1 < stored.length; d += 2) {
            even += query[start + d] * stored[d];
            odd += query[start + d + 1] * stored[d + 1];
        }
        return even + odd + (d < stored.length ? query[start + d] * stored[d] : 0);
    }

    private double storedSquares() {
        double even = 0;
        double odd = 0;
        int d = 0;
        for (; d + 1 < stored.length; d += 2) {
            even += stored[d] * stored[d];
            odd += stored[d + 1] * stored[d + 1];
        }
        return even + odd + (d < stored.length ? stored[d] * stored[d] : 0);
    }
}
