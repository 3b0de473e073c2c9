package io.squire.be.train;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.DoubleConsumer;
import java.util.stream.IntStream;

/** Lloyd's k-means by Euclidean distance. Its result depends on the points and the seed, and not on threads or kernel. */
final class KMeans {
    /** Training stops once a round lowers the error by less than this share. */
    private static final double TOLERANCE = 0.001;

    /** k-means++ adds centroids one at a time. A few batches spread them nearly as well, and suit the kernel. */
    private static final int SEEDING_BATCHES = 16;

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
        double previous = Double.POSITIVE_INFINITY;
        for (int rounds = 1; ; rounds++) {
            double error = regroup();
            boolean refilled = error > 0 && refillEmpty();
            average();
            progress.accept((double) rounds / maxRounds);
            if (rounds == maxRounds || error == 0 || (!refilled && error > previous * (1 - TOLERANCE))) {
                return centroids;
            }
            previous = error;
            assignment.assign(centroids);
        }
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

    private void average() {
        float[] values = centroids.values();
        for (int cluster = 0; cluster < sizes.length; cluster++) {
            for (int at = cluster * dimension; sizes[cluster] > 0 && at < (cluster + 1) * dimension; at++) {
                values[at] = (float) (sums[at] / sizes[cluster]);
            }
        }
    }
}
