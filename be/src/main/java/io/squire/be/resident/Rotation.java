package io.squire.be.resident;

import java.util.SplittableRandom;

/** A fixed random rotation. After it a vector's numbers are of one size, whatever the model that made it, so four bits suit each. Thread-safe. */
final class Rotation {
    private final int span;
    private final float[] signs;

    Rotation(int dimension) {
        span = Integer.highestOneBit(dimension);
        signs = new float[2 * span];
        SplittableRandom random = new SplittableRandom(dimension);
        for (int i = 0; i < signs.length; i++) {
            signs[i] = (random.nextBoolean() ? 1 : -1) / (float) Math.sqrt(span);
        }
    }

    /** In place. A Hadamard transform takes a power of two, so one mixes the start and another the end. */
    void apply(float[] vector) {
        mix(vector, 0, 0);
        mix(vector, vector.length - span, span);
    }

    private void mix(float[] vector, int from, int firstSign) {
        for (int i = 0; i < span; i++) {
            vector[from + i] *= signs[firstSign + i];
        }
        for (int step = 1; step < span; step *= 2) {
            for (int pair = 0; pair < span / 2; pair++) {
                int low = from + pair + (pair & -step);
                float one = vector[low];
                float other = vector[low + step];
                vector[low] = one + other;
                vector[low + step] = one - other;
            }
        }
    }
}
