package io.squire.be.train;

import java.io.IOException;
import java.util.Optional;
import java.util.function.DoubleConsumer;
import java.util.stream.IntStream;

/** Trains the partitions and the product quantiser of an index from a sample in random order. */
public final class IvfPqTrainer {
    public static final int POINTS_PER_CLUSTER = 32;

    private static final int MIN_SAMPLE = 256 * POINTS_PER_CLUSTER;
    /** Leaves room in the heap for the copies that training makes. */
    private static final int HEAP_SHARE = 4;

    private final KMeans kmeans;

    public IvfPqTrainer(KMeans kmeans) {
        this.kmeans = kmeans;
    }

    /** How many vectors to sample: enough for good clusters if they fit, and never fewer than there are clusters. */
    public static int sampleSize(int partitions, int dimension) {
        long wanted = Math.max(MIN_SAMPLE, (long) partitions * POINTS_PER_CLUSTER);
        long fitting = Math.min(Runtime.getRuntime().maxMemory() / HEAP_SHARE / Float.BYTES, Integer.MAX_VALUE / 2)
                / dimension;
        return (int) Math.max(Math.max(partitions, MIN_SAMPLE / POINTS_PER_CLUSTER), Math.min(wanted, fitting));
    }

    public Vectors centroids(Vectors sample, int partitions) throws IOException {
        return kmeans.cluster(sample, partitions);
    }

    /**
     * Returns the codebook in Lance's layout: by sub-vector, then code, then dimension.
     *
     * @param centroids if given, each vector counts as its difference from the nearest of them
     */
    public float[] codebook(
            Vectors sample, Optional<Vectors> centroids, int subVectors, int codes, DoubleConsumer progress)
            throws IOException {
        int dimension = sample.dimension();
        int length = dimension / subVectors;
        int count = Math.min(sample.count(), codes * POINTS_PER_CLUSTER);
        Vectors origins = centroids.orElseGet(() -> new Vectors(new float[dimension], dimension));
        int[] nearest = IntStream.range(0, count)
                .parallel()
                .map(i -> origins.nearest(sample, i))
                .toArray();
        float[] codebook = new float[codes * dimension];
        for (int part = 0; part < subVectors; part++) {
            float[] points = new float[count * length];
            for (int i = 0; i < count; i++) {
                for (int j = 0; j < length; j++) {
                    int at = part * length + j;
                    points[i * length + j] =
                            sample.values()[i * dimension + at] - origins.values()[nearest[i] * dimension + at];
                }
            }
            float[] trained = kmeans.cluster(new Vectors(points, length), codes).values();
            System.arraycopy(trained, 0, codebook, part * trained.length, trained.length);
            progress.accept((part + 1.0) / subVectors);
        }
        return codebook;
    }
}
