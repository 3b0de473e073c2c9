package io.squire.be.train;

import java.util.Arrays;
import java.util.stream.LongStream;
import org.apache.lucene.util.NumericUtils;

/** Cuts a sample into regions of about equal size, whose centroids can be found apart from each other. */
final class Regions {
    /** Enough to find the direction in which points fall apart. */
    private static final int AXIS_POINTS = 4096;

    private static final int AXIS_ROUNDS = 12;

    private Regions() {}

    /** Keeps the order of the points, and gives a region at least one for each of its share of the clusters. */
    static Vectors of(Vectors points, int clusters, Share share, Kernel kernel) {
        Vectors region = points;
        for (int low = 0, high = share.count(); high - low > 1; ) {
            int middle = (low + high) / 2;
            int first = new Share(low, share.count()).from(clusters);
            long below = (long) new Share(middle, share.count()).from(clusters) - first;
            int cut = (int) (region.count() * below / (new Share(high - 1, share.count()).to(clusters) - first));
            int[] order = alongAxis(region, kernel);
            if (share.number() < middle) {
                region = pick(region, Arrays.copyOfRange(order, 0, cut));
                high = middle;
            } else {
                region = pick(region, Arrays.copyOfRange(order, cut, order.length));
                low = middle;
            }
        }
        return region;
    }

    private static int[] alongAxis(Vectors points, Kernel kernel) {
        Vectors poles = new KMeans(points.first(AXIS_POINTS), 2, 0, kernel).run(AXIS_ROUNDS, done -> {});
        poles.subtract(0, poles, 1);
        float[] axis = poles.range(0, 1).values();
        long[] keys = new long[points.count()];
        Arrays.setAll(
                keys,
                point -> (long) NumericUtils.floatToSortableInt(
                                        Metric.DOT.between(axis, points.values(), point * points.dimension()))
                                << Integer.SIZE
                        | point);
        return LongStream.of(keys).sorted().mapToInt(key -> (int) key).toArray();
    }

    private static Vectors pick(Vectors points, int[] rows) {
        Arrays.sort(rows);
        Vectors picked = Vectors.zeros(rows.length, points.dimension());
        for (int i = 0; i < rows.length; i++) {
            picked.set(i, points, rows[i]);
        }
        return picked;
    }
}
