package io.squire.be.train;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.Arrays;
import java.util.Comparator;
import java.util.SplittableRandom;
import java.util.function.DoubleConsumer;
import java.util.stream.IntStream;

/** Lloyd's k-means by Euclidean distance. Its result depends on the points and the seed, and not on threads or kernel. */
final class KMeans {
    /** Training stops once a round lowers the error by less than this share. */
    private static final double TOLERANCE = 0.0005;

    /** k-means++ adds centroids one at a time. A few batches spread them nearly as well, and suit the kernel. */
    private static final int SEEDING_BATCHES = 16;

    /** Centroids creep the same way for many rounds, so going past the mean saves rounds. Below 2 it still lowers the error. */
    private static final double OVERSHOOT = 1.8;

    private static final int BALANCING_ROUNDS = 10;
    /** A cluster is given up for splitting one that is more than so many times as large. */
    private static final int IMBALANCE = 4;
    /** How far apart the halves of a cluster start, as a share of the way to one of its points. */
    private static final float SPLIT_STEP = 0.02f;

    private final Vectors points;
    private final int dimension;
    private final Assignment assignment;
    private final SplittableRandom random;
    private final Vectors centroids;
    /** The cluster whose sum holds each point. Late rounds move few points, so sums are kept and corrected. */
    private final int[] members;

    private final int[] sizes;
    private final double[] sums;

    /** Needs at least {@code k} points, in random order. */
    KMeans(Vectors points, int k, long seed, Kernel kernel) {
        checkArgument(k >= 1 && k <= points.count(), "%s clusters of %s points", k, points.count());
        this.points = points;
        dimension = points.dimension();
        assignment = new Assignment(points, kernel);
        random = new SplittableRandom(seed);
        centroids = Vectors.zeros(k, dimension);
        members = new int[points.count()];
        Arrays.fill(members, -1);
        sizes = new int[k];
        sums = new double[k * dimension];
    }

    /** Returns exactly {@code k} centroids. Some are equal if there are fewer distinct points. */
    Vectors run(int maxRounds, DoubleConsumer progress) {
        seed();
        return iterate(maxRounds, 0, progress);
    }

    /** Goes on from centroids that were trained on fewer points. */
    Vectors refine(Vectors start, int maxRounds, DoubleConsumer progress) {
        System.arraycopy(start.values(), 0, centroids.values(), 0, centroids.values().length);
        assignment.assign(centroids);
        return iterate(maxRounds, 0, progress);
    }

    /**
     * Also evens out the sizes of the clusters, for a little more error. Queries fall where the points are dense, so
     * large partitions are the ones that most searches would scan.
     */
    Vectors runBalanced(int maxRounds, DoubleConsumer progress) {
        seed();
        return iterate(maxRounds, Math.min(BALANCING_ROUNDS, maxRounds * 2 / 3), progress);
    }

    private Vectors iterate(int maxRounds, int balancingRounds, DoubleConsumer progress) {
        double previous = Double.POSITIVE_INFINITY;
        for (int rounds = 1; ; rounds++) {
            double error = regroup();
            boolean refilled = error > 0 && refillEmpty();
            progress.accept((double) rounds / maxRounds);
            boolean settled = !refilled && rounds > balancingRounds && error > previous * (1 - TOLERANCE);
            if (rounds == maxRounds || error == 0 || settled) {
                approachMeans(1);
                return centroids;
            }
            boolean balancing = rounds <= balancingRounds;
            approachMeans(rounds == 1 || refilled || balancing ? 1 : OVERSHOOT);
            // A split may raise the error, which is then no sign of convergence.
            previous = balancing && splitLargest() ? Double.POSITIVE_INFINITY : error;
            assignment.assign(centroids);
        }
    }

    /** Moves the centroids of the smallest clusters next to those of the largest. Returns whether any moved. */
    private boolean splitLargest() {
        int[] bySize = IntStream.range(0, sizes.length)
                .boxed()
                .sorted(Comparator.comparingInt(cluster -> sizes[cluster]))
                .mapToInt(cluster -> cluster)
                .toArray();
        int[] someMember = new int[sizes.length];
        for (int point = 0; point < members.length; point++) {
            someMember[members[point]] = point;
        }
        float[] values = centroids.values();
        int moved = 0;
        for (; (long) sizes[bySize[moved]] * IMBALANCE < sizes[bySize[sizes.length - 1 - moved]]; moved++) {
            int small = bySize[moved];
            int large = bySize[sizes.length - 1 - moved];
            for (int i = 0; i < dimension; i++) {
                float step = SPLIT_STEP
                        * (points.values()[someMember[large] * dimension + i] - values[large * dimension + i]);
                values[small * dimension + i] = values[large * dimension + i] + step;
                values[large * dimension + i] -= step;
            }
        }
        return moved > 0;
    }

    /** Leaves every point assigned, so it also is the first round's pass. */
    private void seed() {
        int k = sizes.length;
        int batch = Kernel.TILE * Math.max(1, k / SEEDING_BATCHES / Kernel.TILE);
        for (int from = 0; from < k; from += batch) {
            int to = Math.min(k, from + batch);
            int[] chosen = from == 0 ? IntStream.range(0, to).toArray() : drawFarPoints(to - from);
            for (int i = from; i < to; i++) {
                centroids.set(i, points, chosen[i - from]);
            }
            assignment.offer(centroids, from, to);
        }
    }

    /** Draws by squared distance from the nearest centroid, one point from each equal share of the total. */
    private int[] drawFarPoints(int wanted) {
        double share = error() / wanted;
        int[] chosen = new int[wanted];
        int point = 0;
        double passed = assignment.squaredDistance(0);
        for (int i = 0; i < wanted; i++) {
            double mark = (i + random.nextDouble()) * share;
            while (passed < mark && point < members.length - 1) {
                passed += assignment.squaredDistance(++point);
            }
            chosen[i] = point;
        }
        return chosen;
    }

    private double error() {
        double error = 0;
        for (int point = 0; point < members.length; point++) {
            error += assignment.squaredDistance(point);
        }
        return error;
    }

    /** Puts each point in its nearest cluster, and returns the error. */
    private double regroup() {
        for (int point = 0; point < members.length; point++) {
            if (assignment.nearest(point) != members[point]) {
                move(point, assignment.nearest(point));
            }
        }
        return error();
    }

    /** Gives each empty cluster a point that is badly served where it is. Returns whether any got one. */
    private boolean refillEmpty() {
        int[] empty = IntStream.range(0, sizes.length)
                .filter(cluster -> sizes[cluster] == 0)
                .toArray();
        if (empty.length == 0) {
            return false;
        }
        int[] donors = drawFarPoints(empty.length);
        boolean refilled = false;
        for (int i = 0; i < empty.length; i++) {
            if (sizes[members[donors[i]]] > 1) {
                move(donors[i], empty[i]);
                refilled = true;
            }
        }
        return refilled;
    }

    private void move(int point, int cluster) {
        if (members[point] >= 0) {
            add(point, members[point], -1);
        }
        add(point, cluster, 1);
        members[point] = cluster;
    }

    private void add(int point, int cluster, int sign) {
        float[] values = points.values();
        double factor = sign;
        sizes[cluster] += sign;
        for (int i = 0; i < dimension; i++) {
            sums[cluster * dimension + i] += factor * values[point * dimension + i];
        }
    }

    private void approachMeans(double step) {
        float[] values = centroids.values();
        for (int cluster = 0; cluster < sizes.length; cluster++) {
            for (int at = cluster * dimension; sizes[cluster] > 0 && at < (cluster + 1) * dimension; at++) {
                values[at] = (float) (step * sums[at] / sizes[cluster] + (1 - step) * values[at]);
            }
        }
    }
}
