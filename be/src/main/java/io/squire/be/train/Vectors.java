package io.squire.be.train;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Vectors of one dimension, one after another in an array. The array is shared, not copied. */
public final class Vectors {
    private final float[] values;
    private final int dimension;

    public Vectors(float[] values, int dimension) {
        this.values = values;
        this.dimension = dimension;
    }

    static Vectors zeros(int count, int dimension) {
        return new Vectors(new float[count * dimension], dimension);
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

    void set(int row, Vectors source, int sourceRow) {
        System.arraycopy(source.values, sourceRow * dimension, values, row * dimension, dimension);
    }

    /** A copy of those in a range. */
    public Vectors range(int from, int to) {
        return new Vectors(Arrays.copyOfRange(values, from * dimension, to * dimension), dimension);
    }

    public double squaredLength(int row) {
        double sum = 0;
        for (int at = row * dimension; at < (row + 1) * dimension; at++) {
            sum += (double) values[at] * values[at];
        }
        return sum;
    }

    /** Scales each vector to length one, in place. Zero vectors stay. */
    void normalise() {
        IntStream.range(0, count()).parallel().forEach(row -> normalise(row, squaredLength(row)));
    }

    void normalise(int row, double squaredLength) {
        double scale = squaredLength > 0 ? 1 / Math.sqrt(squaredLength) : 0;
        for (int at = row * dimension; at < (row + 1) * dimension; at++) {
            values[at] = (float) (values[at] * scale);
        }
    }

    void subtract(int row, Vectors others, int other) {
        for (int i = 0; i < dimension; i++) {
            values[row * dimension + i] -= others.values[other * dimension + i];
        }
    }

    /** The same for the same numbers, in every process. */
    public HashCode fingerprint() {
        Hasher hasher = Hashing.murmur3_128().newHasher();
        for (float value : values) {
            hasher.putFloat(value);
        }
        return hasher.hash();
    }
}
