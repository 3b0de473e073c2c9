package io.squire.regression.e2e;

import com.google.common.collect.Comparators;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded rows whose vectors lie in clusters, and the true neighbours among them. */
final class ClusteredRows {

    static final int DIMENSION = 24;

    /** The cluster is c, and r is a random number below 100. */
    static final String COLUMNS = "id int64, c int64, r int64, t utf8, v vector(" + DIMENSION + ")";

    private final Random random = new Random(1);
    private final IntUnaryOperator cluster;
    private final float[][] centres;
    private final float[][] vectors;
    private final int[] lots;

    /** @param cluster of each row */
    ClusteredRows(int rows, int clusters, IntUnaryOperator cluster) {
        this.cluster = cluster;
        this.centres = Stream.generate(() -> around(new float[DIMENSION], 4))
                .limit(clusters)
                .toArray(float[][]::new);
        this.vectors = IntStream.range(0, rows)
                .mapToObj(id -> pointIn(cluster.applyAsInt(id)))
                .toArray(float[][]::new);
        this.lots = random.ints(rows, 0, 100).toArray();
    }

    List<Map<String, ?>> rows(int from, int to) {
        return BesideLanceDbTest.rows(
                from,
                to,
                id -> Map.of(
                        "id", id, "c", c(id), "r", r(id), "t", "word ".repeat(r(id) % 5) + "and", "v", vectors[id]));
    }

    int c(int id) {
        return cluster.applyAsInt(id);
    }

    int r(int id) {
        return lots[id];
    }

    /** A new one each time. */
    float[] pointIn(int number) {
        return around(centres[number], 1);
    }

    /** The share of the nearest rows that pass, so many of them, among the hits. */
    double recall(float[] query, int nearest, IntPredicate passes, List<String> hits) {
        double[] distances =
                Arrays.stream(vectors).mapToDouble(row -> distance(query, row)).toArray();
        return IntStream.range(0, vectors.length)
                        .filter(passes)
                        .boxed()
                        .collect(Comparators.least(nearest, Comparator.<Integer>comparingDouble(id -> distances[id])))
                        .stream()
                        .filter(id -> hits.contains(id.toString()))
                        .count()
                / (double) nearest;
    }

    private static double distance(float[] first, float[] second) {
        double sum = 0;
        for (int d = 0; d < DIMENSION; d++) {
            sum += (first[d] - second[d]) * (first[d] - second[d]);
        }
        return sum;
    }

    private float[] around(float[] centre, double spread) {
        float[] point = new float[DIMENSION];
        for (int d = 0; d < DIMENSION; d++) {
            point[d] = (float) (centre[d] + spread * random.nextGaussian());
        }
        return point;
    }
}
