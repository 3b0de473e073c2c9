package io.squire.be.dataset;

import io.squire.be.arrow.VectorBatch;
import io.squire.be.train.Vectors;
import java.util.SplittableRandom;
import org.apache.arrow.vector.ValueVector;

/** Keeps a uniform sample, in random order, of the usable vectors that it is offered. */
final class Reservoir {
    private final int capacity;
    private final int dimension;
    private final boolean zeroUsable;
    private final SplittableRandom random;
    private final float[] kept;
    private final Vectors candidate;
    private long offered;

    Reservoir(int capacity, int dimension, boolean zeroUsable, SplittableRandom random) {
        this.capacity = capacity;
        this.dimension = dimension;
        this.zeroUsable = zeroUsable;
        this.random = random;
        kept = new float[Math.multiplyExact(capacity, dimension)];
        candidate = new Vectors(new float[dimension], dimension);
    }

    /** Takes a column of vectors, or the structs that lead to one. */
    void offer(ValueVector column) {
        VectorBatch vectors = new VectorBatch(column);
        for (int row = 0; row < column.getValueCount(); row++) {
            if (vectors.read(row, candidate.values(), 0) && isUsable()) {
                keepByChance();
            }
        }
    }

    int size() {
        return (int) Math.min(offered, capacity);
    }

    Vectors vectors() {
        return new Vectors(kept, dimension).first(size());
    }

    /** Distances are floats, so a vector is not usable either if they would overflow. */
    private boolean isUsable() {
        double squares = candidate.squaredLength(0);
        return squares < Float.MAX_VALUE / 16 && (zeroUsable || squares > 0);
    }

    private void keepByChance() {
        long slot = random.nextLong(offered + 1);
        if (offered < capacity) {
            System.arraycopy(kept, (int) slot * dimension, kept, (int) offered * dimension, dimension);
        }
        if (slot < capacity) {
            System.arraycopy(candidate.values(), 0, kept, (int) slot * dimension, dimension);
        }
        offered++;
    }
}
