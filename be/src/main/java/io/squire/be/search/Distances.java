package io.squire.be.search;

import io.squire.be.train.Metric;
import io.squire.common.arrow.Span;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;

/**
 * Computes every distance that a search reports, in doubles and by Lance's definitions of the metrics. Between two lists of
 * vectors, each vector of the query adds its distance to the nearest one of the row.
 */
final class Distances {
    private static final double MOST_SQUARES = 1e150;

    private final Metric metric;
    private final double[][] query;
    private final double[] querySquares;
    private final double[] stored;

    /** @param key one or more vectors, one after the other */
    Distances(Metric metric, float[] key, int dimension) {
        this.metric = metric;
        this.stored = new double[dimension];
        this.query = new double[key.length / dimension][dimension];
        for (int i = 0; i < key.length; i++) {
            query[i / dimension][i % dimension] = key[i];
        }
        this.querySquares =
                Stream.of(query).mapToDouble(vector -> product(vector, vector)).toArray();
    }

    /** For a query of one vector. */
    float to(float[] vector) {
        for (int d = 0; d < vector.length; d++) {
            stored[d] = vector[d];
        }
        return (float) distance(0);
    }

    /** For a row that is not NULL, of any type. NaN if it has no whole vector. */
    float to(ValueVector column, int row) {
        Span vectors = column instanceof FixedSizeListVector ? new Span(column, row, row + 1) : Span.of(column, row);
        double[] least = new double[query.length];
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
        return switch (metric) {
            case L2 -> squaredDistance(query[vector], stored);
            case DOT -> 1 - product(query[vector], stored);
            case COSINE -> Math.max(0, 1 - cosine(vector));
            case HAMMING ->
                IntStream.range(0, stored.length)
                        .map(d -> Integer.bitCount(((int) query[vector][d] ^ (int) stored[d]) & 0xff))
                        .sum();
        };
    }

    /** A row of doubles whose squares would overflow or vanish is scaled first, which keeps its direction. */
    private double cosine(int vector) {
        double squares = product(stored, stored);
        if (squares > MOST_SQUARES || squares < 1 / MOST_SQUARES) {
            int exponent =
                    Math.getExponent(Arrays.stream(stored).map(Math::abs).max().orElseThrow());
            Arrays.setAll(stored, d -> Math.scalb(stored[d], -exponent));
            squares = product(stored, stored);
        }
        return product(query[vector], stored) / Math.sqrt(querySquares[vector] * squares);
    }

    // Both keep two sums, so that an addition need not wait for the one before.
    private static double squaredDistance(double[] one, double[] other) {
        double even = 0;
        double odd = 0;
        int d = 0;
        for (; d + 1 < one.length; d += 2) {
            even += (one[d] - other[d]) * (one[d] - other[d]);
            odd += (one[d + 1] - other[d + 1]) * (one[d + 1] - other[d + 1]);
        }
        return even + odd + (d < one.length ? (one[d] - other[d]) * (one[d] - other[d]) : 0);
    }

    private static double product(double[] one, double[] other) {
        double even = 0;
        double odd = 0;
        int d = 0;
        for (; d + 1 < one.length; d += 2) {
            even += one[d] * other[d];
            odd += one[d + 1] * other[d + 1];
        }
        return even + odd + (d < one.length ? one[d] * other[d] : 0);
    }
}
