package io.squire.be.train;

import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;

/** Test points, and distances by their definition. */
final class Points {
    private Points() {}

    static Vectors of(int count, int dimension, DoubleSupplier values) {
        Vectors points = Vectors.zeros(count, dimension);
        for (int i = 0; i < count * dimension; i++) {
            points.values()[i] = (float) values.getAsDouble();
        }
        return points;
    }

    static double distance(Vectors these, int one, Vectors those, int other) {
        int dimension = these.dimension();
        double sum = 0;
        for (int i = 0; i < dimension; i++) {
            double difference = (double) these.values()[one * dimension + i] - those.values()[other * dimension + i];
            sum += difference * difference;
        }
        return sum;
    }

    static double leastDistance(Vectors points, int point, Vectors centroids) {
        return IntStream.range(0, centroids.count())
                .mapToDouble(centroid -> distance(points, point, centroids, centroid))
                .min()
                .orElseThrow();
    }

    static double meanError(Vectors points, Vectors centroids) {
        return IntStream.range(0, points.count())
                .mapToDouble(point -> leastDistance(points, point, centroids))
                .average()
                .orElseThrow();
    }
}
