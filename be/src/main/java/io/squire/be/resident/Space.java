package io.squire.be.resident;

import com.google.common.primitives.Ints;
import io.squire.be.train.Metric;
import io.squire.be.train.Vectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The centroids of an index, and the rotated space in which codes are taken. Thread-safe. */
final class Space {
    /** Beyond it, sums of codes would not fit 16 bits. */
    static final int MAX_DIMENSION = 4096;

    /** Sums of such squares are far from a float's limits. */
    static final double MAX_SQUARES = 1e30;

    final Metric metric;
    final Vectors centroids;

    /** Equal for equal centroids, so that codes outlive an extension of the index. */
    final String identity;

    private final Rotation rotation;
    private final float[][] rotated;

    Space(Vectors centroids, Metric metric) {
        this.metric = metric;
        this.centroids = centroids;
        this.rotation = new Rotation(centroids.dimension());
        this.identity = centroids.fingerprint().toString();
        this.rotated = IntStream.range(0, centroids.count())
                .mapToObj(i -> centroids.range(i, i + 1).values())
                .toArray(float[][]::new);
        Stream.of(rotated).forEach(rotation::apply);
    }

    int dimension() {
        return centroids.dimension();
    }

    int words() {
        return (dimension() + SearchKernel.CODES_A_WORD - 1) / SearchKernel.CODES_A_WORD;
    }

    /** So many rows' codes stay in a core's first cache. */
    int tileRows() {
        return SearchKernel.LANES * Ints.constrainToRange(8192 / SearchKernel.LANES / words(), 2, 8);
    }

    float[] rotatedCentroid(int partition) {
        return rotated[partition];
    }

    /** Not for the dot product. */
    boolean hasCentroidWithin(float[] key, float distance, SearchKernel kernel) {
        float[] query = key.clone();
        metric.prepare(new Vectors(query, query.length));
        for (int at = 0; at < centroids.values().length; at += query.length) {
            if (metric.reported(kernel.squaredDistance(query, centroids.values(), at)) <= distance) {
                return true;
            }
        }
        return false;
    }

    void rotate(float[] vector) {
        rotation.apply(vector);
    }

    /** Readies a vector for the metric, in place, and returns its squared length; NaN if it has no distance to anything. */
    double prepare(float[] vector) {
        Vectors one = new Vectors(vector, vector.length);
        metric.prepare(one);
        double squares = one.squaredLength(0);
        return Double.isFinite(squares) ? squares : Double.NaN;
    }

    /**
     * The length to which a query is scaled before it is rounded. A row's centred codes are no longer than 3.5 times the root of the dimension, so their product fits 16 bits.
     */
    float queryLength() {
        return (float) (32_700 / (3.5 * Math.sqrt(dimension())) - Math.sqrt(dimension()) / 2);
    }
}
