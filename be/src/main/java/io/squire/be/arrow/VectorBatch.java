package io.squire.be.arrow;

import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.jspecify.annotations.Nullable;

/** One batch of a column of vectors, read as floats. */
public final class VectorBatch {
    private static final int BATCH_VALUES = 1 << 20;

    private final MemberBatch column;
    private final ValueVector elements;
    private final int dimension;
    private final @Nullable FloatBuffer floats;
    private final boolean hasNullElements;

    /** Takes a column of vectors, or the structs that lead to one. */
    public VectorBatch(ValueVector read) {
        column = new MemberBatch(read);
        dimension = ((FixedSizeListVector) column.values()).getListSize();
        elements = ((FixedSizeListVector) column.values()).getDataVector();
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
        return column.isNull(row);
    }

    /** Copies a vector, unless it or one of its elements is NULL. Returns whether it did. */
    public boolean read(int row, float[] into, int at) {
        if (isNull(row)) {
            return false;
        }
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
