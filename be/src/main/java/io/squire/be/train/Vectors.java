package io.squire.be.train;

import java.util.Arrays;

/** Vectors of one dimension, one after another in an array. The array is shared, not copied. */
public final class Vectors {
    private final float[] values;
    private final int dimension;

    public Vectors(float[] values, int dimension) {
        this.values = values;
        this.dimension = dimension;
    }

    public float[] values() {
        return values;
    }

    public int dimension() {
        return dimension;
    }

    public int count() {
        return values.length / dimension;
    }

    /** At most so many, from the start. */
    public Vectors first(long count) {
        return count >= count() ? this : new Vectors(Arrays.copyOf(values, (int) count * dimension), dimension);
    }

    /** The position of the vector here that is nearest to one of the others, by Euclidean distance. */
    int nearest(Vectors others, int other) {
        int best = 0;
        float least = Float.POSITIVE_INFINITY;
        for (int candidate = 0; candidate < count(); candidate++) {
            float sum = 0;
            for (int i = 0; i < dimension && sum < least; i++) {
                float difference = values[candidate * dimension + i] - others.values[other * dimension + i];
                sum += difference * difference;
            }
            if (sum < least) {
                least = sum;
                best = candidate;
            }
        }
        return best;
    }
}
