package io.squire.be.dataset;

import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.jspecify.annotations.Nullable;

/** One batch of a column of vectors, read as floats. */
public final class VectorBatch {
    private static final int BATCH_VALUES = 1 << 20;

    private final List<ValueVector> levelsWithNulls = new ArrayList<>();
    private final ValueVector elements;
    private final int dimension;
    private final @Nullable FloatBuffer floats;
    private final boolean hasNullElements;

    /** Takes a column of vectors, or the structs that lead to one. */
    public VectorBatch(ValueVector column) {
        ValueVector level = column;
        for (; level instanceof StructVector struct; level = struct.getChildByOrdinal(0)) {
            levelsWithNulls.add(level);
        }
        levelsWithNulls.add(level);
        levelsWithNulls.removeIf(each -> each.getNullCount() == 0);
        dimension = ((FixedSizeListVector) level).getListSize();
        elements = ((FixedSizeListVector) level).getDataVector();
        hasNullElements = elements.getNullCount() > 0;
        floats = elements instanceof Float4Vector
                ? elements.getDataBuffer()
                        .nioBuffer(0, elements.getValueCount() * Float.BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .asFloatBuffer()
                : null;
    }

    /** How many rows to ask of Lance at a time. */
    public static int batchRows(int dimension) {
        return Math.max(1, BATCH_VALUES / dimension);
    }

    public boolean isNull(int row) {
        for (int i = 0; i < levelsWithNulls.size(); i++) {
            if (levelsWithNulls.get(i).isNull(row)) {
                return true;
            }
        }
        return false;
    }

    /** Copies a vector that is not NULL, unless one of its elements is. Returns whether it did. */
    public boolean read(int row, float[] into, int at) {
        int first = row * dimension;
        for (int i = 0; hasNullElements && i < dimension; i++) {
            if (elements.isNull(first + i)) {
                return false;
            }
        }
        if (floats != null) {
            floats.get(first, into, at, dimension);
            return true;
        }
        for (int i = 0; i < dimension; i++) {
            into[at + i] = (float) ((FloatingPointVector) elements).getValueAsDouble(first + i);
        }
        return true;
    }
}
