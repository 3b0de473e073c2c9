package io.squire.be.build;

import io.squire.be.train.Vectors;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.jspecify.annotations.Nullable;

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
        List<ValueVector> levels = new ArrayList<>();
        ValueVector level = column;
        for (; level instanceof StructVector struct; level = struct.getChildByOrdinal(0)) {
            levels.add(level);
        }
        levels.add(level);
        levels.removeIf(each -> each.getNullCount() == 0);
        ValueVector elements = ((FixedSizeListVector) level).getDataVector();
        FloatBuffer plain = elements instanceof Float4Vector && elements.getNullCount() == 0
                ? elements.getDataBuffer()
                        .nioBuffer(0, elements.getValueCount() * Float.BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .asFloatBuffer()
                : null;
        for (int row = 0; row < column.getValueCount(); row++) {
            if (!isNull(levels, row) && read(elements, plain, row) && isUsable()) {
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

    private static boolean isNull(List<ValueVector> levels, int row) {
        for (ValueVector level : levels) {
            if (level.isNull(row)) {
                return true;
            }
        }
        return false;
    }

    private boolean read(ValueVector elements, @Nullable FloatBuffer plain, int row) {
        if (plain != null) {
            plain.get(row * dimension, candidate.values());
            return true;
        }
        for (int i = 0; i < dimension; i++) {
            if (elements.isNull(row * dimension + i)) {
                return false;
            }
            candidate.values()[i] = (float) ((FloatingPointVector) elements).getValueAsDouble(row * dimension + i);
        }
        return true;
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
