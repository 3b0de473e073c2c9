package io.squire.be.train;

import com.google.common.math.IntMath;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * Finds each point's nearest centroid by Euclidean distance, on all cores. The nearest is the one with the highest
 * {@code x·c - |c|²/2}, so a pass takes {@code 2 × points × centroids × dimension} operations.
 */
public final class Assignment {

    /** A task's points and a slice of the centroids each hold about so many values, to stay in a core's own cache. */
    private static final int CACHED_VALUES = 1 << 15;

    private final Kernel kernel;
    private final int count;
    private final int dimension;
    private final int taskPoints;
    private final KernelLayout layout;

    private final float[] blocks;
    private final float[] squares;
    private final float[] scores;
    private final float[] labels;

    /** Copies the points into the layout of the fastest kernel. */
    public Assignment(Vectors points) {
        this(points, Kernel.fastest());
    }

    Assignment(Vectors points, Kernel kernel) {
        this.kernel = kernel;
        count = points.count();
        dimension = points.dimension();
        int width = kernel.width();
        taskPoints = width * Math.max(4, CACHED_VALUES / width / Math.max(dimension, 32));
        layout = KernelLayout.forDistancesAround(points);
        int padded = width * IntMath.divide(count, width, RoundingMode.CEILING);
        blocks = new float[padded * dimension];
        squares = new float[padded];
        scores = new float[padded];
        labels = new float[padded];
        inTasks(start -> {
            for (int point = start; point < Math.min(count, start + taskPoints); point++) {
                squares[point] = layout.pack(
                        points.values(),
                        point * dimension,
                        blocks,
                        (point - point % width) * dimension + point % width,
                        width);
            }
        });
        forget();
    }

    /** One whole pass. */
    public void assign(Vectors centroids) {
        forget();
        offer(centroids, 0, centroids.count());
    }

    public int nearest(int point) {
        return (int) labels[point];
    }

    /** Moves the points that are nearer to one of these centroids than to any offered so far. */
    void offer(Vectors centroids, int from, int to) {
        int perSlice = Kernel.TILE * Math.max(1, CACHED_VALUES / Kernel.TILE / dimension);
        float[][] slices = new float[IntMath.divide(to - from, perSlice, RoundingMode.CEILING)][];
        Arrays.setAll(
                slices, i -> layout.tiles(centroids, from + i * perSlice, Math.min(to, from + (i + 1) * perSlice)));
        inTasks(start -> {
            int end = Math.min(count, start + taskPoints);
            for (int slice = 0; slice < slices.length; slice++) {
                for (int first = start; first < end; first += kernel.width()) {
                    kernel.scan(blocks, first, dimension, slices[slice], from + slice * perSlice, scores, labels);
                }
            }
        });
    }

    /** To the nearest centroid. What rounding could account for is zero, so that a duplicate of a centroid is known as one. */
    double squaredDistance(int point) {
        double distance = squares[point] - 2.0 * scores[point];
        return distance > 1e-5 * squares[point] ? distance : 0;
    }

    private void forget() {
        Arrays.fill(scores, Float.NEGATIVE_INFINITY);
    }

    private void inTasks(IntConsumer task) {
        IntStream.range(0, IntMath.divide(count, taskPoints, RoundingMode.CEILING))
                .parallel()
                .forEach(i -> task.accept(i * taskPoints));
    }
}
