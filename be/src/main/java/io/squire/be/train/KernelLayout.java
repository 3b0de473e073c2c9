package io.squire.be.train;

import com.google.common.math.IntMath;
import java.math.RoundingMode;
import java.util.Arrays;

/** Lays points and centroids out for a {@link Kernel}. */
final class KernelLayout {
    /** So many vectors are enough to find the middle of all. */
    private static final int CENTRE_SAMPLE = 63;

    /** Taken off every vector. Far from the origin, the scores would lose the digits that tell centroids apart. */
    private final float[] centre;

    /** What a centroid's squared length adds to its score. */
    private final float lengthWeight;

    private KernelLayout(float[] centre, float lengthWeight) {
        this.centre = centre;
        this.lengthWeight = lengthWeight;
    }

    /** The nearest centroid scores highest. The centre is a median, which a few huge vectors do not move. */
    static KernelLayout forDistancesAround(Vectors vectors) {
        float[] centre = new float[vectors.dimension()];
        float[] column = new float[Math.min(CENTRE_SAMPLE, vectors.count())];
        int step = vectors.count() / column.length * centre.length;
        for (int i = 0; i < centre.length; i++) {
            for (int row = 0; row < column.length; row++) {
                column[row] = vectors.values()[row * step + i];
            }
            Arrays.sort(column);
            centre[i] = column[column.length / 2];
        }
        return new KernelLayout(centre, -0.5f);
    }

    /** The score is the dot product. */
    static KernelLayout forProducts(int dimension) {
        return new KernelLayout(new float[dimension], 0);
    }

    float[] tiles(Vectors centroids, int from, int to) {
        int dimension = centre.length;
        int padded = Kernel.TILE * IntMath.divide(to - from, Kernel.TILE, RoundingMode.CEILING);
        float[] tiles = new float[padded * (dimension + 1)];
        fill(tiles, centroids, from, to);
        return tiles;
    }

    /** Places beyond the last centroid never win. */
    void fill(float[] tiles, Vectors centroids, int from, int to) {
        int dimension = centre.length;
        for (int i = 0; i < tiles.length / (dimension + 1); i++) {
            int bias = (i - i % Kernel.TILE) * (dimension + 1) + i % Kernel.TILE;
            tiles[bias] = from + i < to
                    ? lengthWeight
                            * pack(centroids.values(), (from + i) * dimension, tiles, bias + Kernel.TILE, Kernel.TILE)
                    : Float.NEGATIVE_INFINITY;
        }
    }

    /** Copies one vector to every {@code stride}th place, and returns the squared length of what it wrote. */
    float pack(float[] values, int from, float[] into, int at, int stride) {
        float sum = 0;
        for (int i = 0; i < centre.length; i++) {
            float value = values[from + i] - centre[i];
            into[at + i * stride] = value;
            sum += value * value;
        }
        return sum;
    }
}
