package io.squire.be.train;

import com.google.common.math.IntMath;
import java.math.RoundingMode;
import java.util.stream.IntStream;

/** Finds the best of fixed centroids for any points. Thread-safe. */
public final class CentroidSearch {
    /** A squared distance below this share of the point's squared length may be much changed by rounding. */
    private static final float DOUBTFUL = 1e-3f;

    private static final int TASK_POINTS = 128;

    private final Vectors centroids;
    private final int dimension;
    private final boolean byProduct;
    private final Kernel kernel;
    private final KernelLayout layout;
    private final float[] tiles;

    /** @param rows about how many points will be placed */
    public CentroidSearch(Vectors centroids, Metric metric, long rows) {
        this(centroids, metric == Metric.DOT, Kernel.forWork(rows * centroids.values().length));
    }

    /** @param byProduct whether the best has the highest dot product, rather than the least distance */
    CentroidSearch(Vectors centroids, boolean byProduct, Kernel kernel) {
        this.centroids = centroids;
        this.byProduct = byProduct;
        this.kernel = kernel;
        dimension = centroids.dimension();
        layout = byProduct ? KernelLayout.forProducts(dimension) : KernelLayout.forDistancesAround(centroids);
        tiles = layout.tiles(centroids, 0, centroids.count());
    }

    /**
     * Finds a centroid for each place in {@code best}, and its distance as Lance defines it.
     *
     * @param offset where the first point starts in {@code values}
     * @param stride from the start of one point to that of the next
     */
    public void find(float[] values, int offset, int stride, int[] best, float[] distances) {
        int width = kernel.width();
        float[] block = new float[width * dimension];
        float[] scores = new float[width];
        float[] labels = new float[width];
        for (int first = 0; first < best.length; first += width) {
            int lanes = Math.min(width, best.length - first);
            for (int lane = 0; lane < lanes; lane++) {
                distances[first + lane] = layout.pack(values, offset + (first + lane) * stride, block, lane, width);
                scores[lane] = Float.NEGATIVE_INFINITY;
            }
            kernel.scan(block, 0, dimension, tiles, 0, scores, labels);
            for (int point = first; point < first + lanes; point++) {
                float squares = distances[point];
                float score = scores[point - first];
                best[point] = (int) labels[point - first];
                distances[point] = byProduct ? 1 - score : squares - 2 * score;
                if (!byProduct && distances[point] < DOUBTFUL * squares) {
                    correct(values, offset + point * stride, point, best, distances);
                }
            }
        }
    }

    /** For points that lie one after another. */
    public void findOnAllCores(float[] values, int[] best) {
        IntStream.range(0, IntMath.divide(best.length, TASK_POINTS, RoundingMode.CEILING))
                .parallel()
                .forEach(task -> {
                    int first = task * TASK_POINTS;
                    int[] found = new int[Math.min(TASK_POINTS, best.length - first)];
                    find(values, first * dimension, dimension, found, new float[found.length]);
                    System.arraycopy(found, 0, best, first, found.length);
                });
    }

    /** Goes by the differences themselves. The first choice is near, so most others are ruled out at once. */
    private void correct(float[] values, int from, int point, int[] best, float[] distances) {
        float least = distanceUpTo(Float.POSITIVE_INFINITY, values, from, best[point]);
        for (int centroid = 0, count = centroids.count(); centroid < count && least > 0; centroid++) {
            float distance = distanceUpTo(least, values, from, centroid);
            if (distance < least) {
                least = distance;
                best[point] = centroid;
            }
        }
        distances[point] = least;
    }

    private float distanceUpTo(float limit, float[] values, int from, int centroid) {
        float sum = 0;
        for (int i = 0; i < dimension && sum < limit; i++) {
            float difference = values[from + i] - centroids.values()[centroid * dimension + i];
            sum += difference * difference;
        }
        return sum;
    }
}
