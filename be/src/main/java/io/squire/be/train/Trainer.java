package io.squire.be.train;

import static com.google.common.base.Preconditions.checkArgument;

import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import io.squire.common.index.VectorSizing;
import java.util.Comparator;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.DoubleConsumer;
import java.util.stream.IntStream;

/** Trains the partitions and the product quantiser of an index for the way that Lance encodes and searches it. */
public final class Trainer {
    private static final int DEFAULT_ROUNDS = 16;
    private static final int DEFAULT_POINTS_PER_PARTITION = 128;
    private static final int DEFAULT_POINTS_PER_CODE = 256;
    /** Early rounds move centroids far, and need only one in so many points to do so. */
    private static final int COARSE_SHARE = 4;

    /** For each cluster. With fewer, the early rounds cost recall that the late ones do not win back. */
    private static final int LEAST_COARSE_POINTS = 32;

    private static final long SEED = 0x5eed;
    /** Leaves room in the heap for the copies that training makes. */
    private static final int HEAP_SHARE = 6;

    /** A smaller sample has no points to spare. */
    private static final int AMPLE_POINTS_PER_CLUSTER = 64;

    private final String metric;
    private final int dimension;
    private final int partitions;
    private final int subVectors;
    private final int codes;
    private final int rounds;
    private final long partitionPoints;
    private final long codebookPoints;

    /** Takes a resolved vector index. */
    public Trainer(IndexSpec spec, int dimension) {
        this.dimension = dimension;
        metric = spec.get(IndexProperty.METRIC);
        partitions = spec.get(IndexProperty.NUM_PARTITIONS);
        subVectors = spec.find(IndexProperty.NUM_SUB_VECTORS).orElse(0);
        codes = VectorSizing.codes(spec);
        rounds = spec.find(IndexProperty.MAX_ITERATIONS).orElse(DEFAULT_ROUNDS);
        Optional<Integer> rate = spec.find(IndexProperty.SAMPLE_RATE);
        partitionPoints = (long) partitions * rate.orElse(DEFAULT_POINTS_PER_PARTITION);
        codebookPoints = (long) codes * rate.orElse(DEFAULT_POINTS_PER_CODE);
    }

    /** How many vectors to sample: enough for good clusters if they fit, and never fewer than there are clusters. */
    public int sampleSize() {
        return sampleSize(Math.max(partitionPoints, codebookPoints));
    }

    /** The same for the codebook alone. That of the dot product chooses among more. */
    public int codebookSampleSize() {
        return metric.equals("dot") ? sampleSize() : sampleSize(codebookPoints);
    }

    private int sampleSize(long wanted) {
        int clusters = Math.max(partitions, codes);
        long fitting = Math.min(Runtime.getRuntime().maxMemory() / HEAP_SHARE / Float.BYTES, Integer.MAX_VALUE / 2)
                / dimension;
        return (int) Math.max(clusters, Math.min(wanted, fitting));
    }

    /** Takes a sample in random order, and may overwrite it. */
    public Training train(Vectors sample, DoubleConsumer progress) {
        Kernel kernel = prepare(sample);
        double part = (double) partitions / (partitions + codes);
        Vectors centroids = centroids(sample, Share.WHOLE, kernel, done -> progress.accept(part * done));
        return new Training(
                centroids,
                codes == 0
                        ? Optional.empty()
                        : Optional.of(codebook(
                                sample,
                                centroids,
                                Share.WHOLE,
                                kernel,
                                done -> progress.accept(part + (1 - part) * done))));
    }

    /** Those of one region of the sample. With n shares, each takes about 1/n² of the work of the whole. */
    public Vectors centroids(Vectors sample, Share share, DoubleConsumer progress) {
        checkArgument(share.count() <= partitions, "There are more shares than partitions");
        return centroids(sample, share, prepare(sample), progress);
    }

    /** That of a share of the sub-vectors. */
    public Vectors codebook(Vectors sample, Vectors centroids, Share share, DoubleConsumer progress) {
        return codebook(sample, centroids, share, prepare(sample), progress);
    }

    private Kernel prepare(Vectors sample) {
        // Lance scales vectors to length one for cosine, and then goes by Euclidean distance.
        if (metric.equals("cosine")) {
            sample.normalise();
        }
        return Kernel.forWork((long) sample.values().length * (partitions + codes));
    }

    private Vectors centroids(Vectors sample, Share share, Kernel kernel, DoubleConsumer progress) {
        Vectors centroids = cluster(
                Regions.of(sample.first(partitionPoints), partitions, share, kernel),
                share.to(partitions) - share.from(partitions),
                true,
                kernel,
                progress);
        // Lance puts a vector in the partition with the highest dot product, so long centroids would take most.
        if (metric.equals("dot")) {
            centroids.normalise();
        }
        return centroids;
    }

    private Vectors cluster(Vectors points, int k, boolean balanced, Kernel kernel, DoubleConsumer progress) {
        int fineRounds = points.count() / k < COARSE_SHARE * LEAST_COARSE_POINTS ? 0 : rounds / 3;
        double share = fineRounds == 0 ? 1 : 1.0 / 3;
        KMeans first =
                new KMeans(fineRounds == 0 ? points : points.first(points.count() / COARSE_SHARE), k, SEED, kernel);
        DoubleConsumer early = done -> progress.accept(share * done);
        Vectors centroids =
                balanced ? first.runBalanced(rounds - fineRounds, early) : first.run(rounds - fineRounds, early);
        return fineRounds == 0
                ? centroids
                : new KMeans(points, k, SEED, kernel)
                        .refine(centroids, fineRounds, done -> progress.accept(share + (1 - share) * done));
    }

    /** The highest dot products belong to long vectors, so those deserve the most exact codes. */
    private Vectors favourLong(Vectors sample, int wanted) {
        if (sample.count() < AMPLE_POINTS_PER_CLUSTER * codes) {
            return sample.first(wanted);
        }
        double[] lengths = IntStream.range(0, sample.count())
                .mapToDouble(sample::squaredLength)
                .toArray();
        int[] byLength = IntStream.range(0, sample.count())
                .boxed()
                .sorted(Comparator.comparingDouble(point -> lengths[point]))
                .mapToInt(point -> point)
                .toArray();
        SplittableRandom random = new SplittableRandom(SEED);
        Vectors chosen = Vectors.zeros(wanted, dimension);
        for (int i = 0; i < wanted; i++) {
            // By rank, so that one huge vector cannot take all draws.
            chosen.set(
                    i,
                    sample,
                    byLength[
                            Math.min(byLength.length - 1, (int)
                                    (byLength.length * Math.pow(random.nextDouble(), 0.25)))]);
        }
        return chosen;
    }

    /** Overwrites the points. */
    private Vectors residuals(Vectors points, Vectors centroids, Kernel kernel) {
        Assignment assignment = new Assignment(points, kernel);
        assignment.assign(centroids);
        for (int point = 0; point < points.count(); point++) {
            points.subtract(point, centroids, assignment.nearest(point));
        }
        return points;
    }

    private Vectors codebook(Vectors sample, Vectors centroids, Share share, Kernel kernel, DoubleConsumer progress) {
        int wanted = (int) Math.min(sample.count(), codebookPoints);
        // Lance encodes the difference from the centroid, except for the dot product.
        Vectors points =
                metric.equals("dot") ? favourLong(sample, wanted) : residuals(sample.first(wanted), centroids, kernel);
        int length = dimension / subVectors;
        int first = share.from(subVectors);
        int count = share.to(subVectors) - first;
        Vectors codebook = Vectors.zeros(count * codes, length);
        AtomicInteger trained = new AtomicInteger();
        IntStream.range(0, count).parallel().forEach(part -> {
            Vectors parts = Vectors.zeros(points.count(), length);
            for (int point = 0; point < points.count(); point++) {
                System.arraycopy(
                        points.values(),
                        point * dimension + (first + part) * length,
                        parts.values(),
                        point * length,
                        length);
            }
            float[] found = cluster(parts, codes, false, kernel, done -> {}).values();
            System.arraycopy(found, 0, codebook.values(), part * found.length, found.length);
            progress.accept((double) trained.incrementAndGet() / count);
        });
        return codebook;
    }
}
