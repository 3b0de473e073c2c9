package io.squire.be.train;

import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import io.squire.common.index.VectorSizing;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.DoubleConsumer;
import java.util.stream.IntStream;

/** Trains the partitions and the product quantiser of an index for the way that Lance encodes and searches it. */
public final class Trainer {
    private static final int DEFAULT_ROUNDS = 12;
    private static final int DEFAULT_SAMPLE_RATE = 128;
    private static final long SEED = 0x5eed;
    /** Leaves room in the heap for the copies that training makes. */
    private static final int HEAP_SHARE = 6;
    /** Below so many multiplications in a round, compiling the SIMD kernel takes longer than it saves. */
    private static final long SMALL_WORK = 1 << 24;

    private final String metric;
    private final int dimension;
    private final int partitions;
    private final int subVectors;
    private final int codes;
    private final int rounds;
    private final int sampleRate;

    /** Takes a resolved vector index. */
    public Trainer(IndexSpec spec, int dimension) {
        this.dimension = dimension;
        metric = spec.get(IndexProperty.METRIC);
        partitions = spec.get(IndexProperty.NUM_PARTITIONS);
        subVectors = spec.find(IndexProperty.NUM_SUB_VECTORS).orElse(0);
        codes = VectorSizing.codes(spec);
        rounds = spec.find(IndexProperty.MAX_ITERATIONS).orElse(DEFAULT_ROUNDS);
        sampleRate = spec.find(IndexProperty.SAMPLE_RATE).orElse(DEFAULT_SAMPLE_RATE);
    }

    /** How many vectors to sample: enough for good clusters if they fit, and never fewer than there are clusters. */
    public int sampleSize() {
        int clusters = Math.max(partitions, codes);
        long fitting = Math.min(Runtime.getRuntime().maxMemory() / HEAP_SHARE / Float.BYTES, Integer.MAX_VALUE / 2)
                / dimension;
        return (int) Math.max(clusters, Math.min((long) clusters * sampleRate, fitting));
    }

    /** Takes a sample in random order, and may overwrite it. */
    public Training train(Vectors sample, DoubleConsumer progress) {
        Kernel kernel = (long) sample.values().length * (partitions + codes) < SMALL_WORK
                ? new ScalarKernel()
                : Kernel.fastest();
        // Lance scales vectors to length one for cosine, and then goes by Euclidean distance.
        if (metric.equals("cosine")) {
            sample.normalise();
        }
        double share = (double) partitions / (partitions + codes);
        Vectors centroids = new KMeans(sample.first((long) partitions * sampleRate), partitions, SEED, kernel)
                .run(rounds, done -> progress.accept(share * done));
        if (codes == 0) {
            return new Training(centroids, Optional.empty());
        }
        Vectors encoded = sample.first((long) codes * sampleRate);
        // Lance encodes the difference from the centroid, except for the dot product.
        if (!metric.equals("dot")) {
            subtractNearest(encoded, centroids, kernel);
        }
        return new Training(
                centroids, Optional.of(codebook(encoded, kernel, done -> progress.accept(share + (1 - share) * done))));
    }

    private void subtractNearest(Vectors points, Vectors centroids, Kernel kernel) {
        Assignment assignment = new Assignment(points, kernel);
        assignment.assign(centroids);
        for (int point = 0; point < points.count(); point++) {
            int centroid = assignment.nearest(point);
            for (int i = 0; i < dimension; i++) {
                points.values()[point * dimension + i] -= centroids.values()[centroid * dimension + i];
            }
        }
    }

    private Vectors codebook(Vectors points, Kernel kernel, DoubleConsumer progress) {
        int length = dimension / subVectors;
        Vectors codebook = Vectors.zeros(subVectors * codes, length);
        AtomicInteger trained = new AtomicInteger();
        IntStream.range(0, subVectors).parallel().forEach(part -> {
            Vectors parts = Vectors.zeros(points.count(), length);
            for (int point = 0; point < points.count(); point++) {
                System.arraycopy(
                        points.values(), point * dimension + part * length, parts.values(), point * length, length);
            }
            float[] found = new KMeans(parts, codes, SEED + part, kernel)
                    .run(rounds, done -> {})
                    .values();
            System.arraycopy(found, 0, codebook.values(), part * found.length, found.length);
            progress.accept((double) trained.incrementAndGet() / subVectors);
        });
        return codebook;
    }
}
