package io.squire.regression.bench;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded vectors. */
final class Generated {
    private static final int CLUSTERS = 100;
    private static final int LATENT = 32;

    /** Beyond the number of any row. */
    private static final int QUERY_SEEDS = 1 << 30;

    private Generated() {}

    /** Overlapping clusters which, like embeddings, vary mostly along a few directions. */
    static Points clustered(int rows, int dimension) {
        SplittableRandom random = new SplittableRandom(-1);
        List<float[]> centres = Stream.generate(() -> normal(random, dimension, 1))
                .limit(CLUSTERS)
                .toList();
        List<float[]> directions = Stream.generate(() -> normal(random, dimension, 1 / Math.sqrt(LATENT)))
                .limit(LATENT)
                .toList();
        IntFunction<float[]> point = row -> {
            SplittableRandom own = new SplittableRandom(row);
            float[] vector = normal(own, dimension, 0.2);
            add(vector, centres.get(own.nextInt(CLUSTERS)), 0.5f);
            directions.forEach(direction -> add(vector, direction, (float) own.nextGaussian()));
            return vector;
        };
        return new Points(
                rows,
                point,
                IntStream.range(QUERY_SEEDS, QUERY_SEEDS + Points.QUERIES)
                        .mapToObj(point)
                        .toList());
    }

    /** The points over and over, with noise so that no two rows are equal. There are no queries. */
    static Points repeated(Points points, int times) {
        IntFunction<float[]> point = row -> {
            float[] original = points.row().apply(row % points.rows());
            float[] vector = normal(new SplittableRandom(row), original.length, 0.05);
            add(vector, original, 1);
            return vector;
        };
        return new Points(points.rows() * times, point, List.of());
    }

    private static float[] normal(SplittableRandom random, int dimension, double deviation) {
        float[] vector = new float[dimension];
        for (int d = 0; d < dimension; d++) {
            vector[d] = (float) (random.nextGaussian() * deviation);
        }
        return vector;
    }

    private static void add(float[] sum, float[] vector, float weight) {
        for (int d = 0; d < sum.length; d++) {
            sum[d] += weight * vector[d];
        }
    }
}
