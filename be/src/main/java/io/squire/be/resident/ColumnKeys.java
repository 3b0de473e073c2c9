package io.squire.be.resident;

import io.squire.common.plan.Predicate;
import java.util.Arrays;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.ByteFunctionHelpers;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.LargeVarCharVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VariableWidthFieldVector;

/** Compares the values of a resident scalar column: texts by their bytes, and others by the {@linkplain Predicate#keyOf integers that they stand for}. */
record ColumnKeys(ResidentColumn column) {
    boolean isNull(int row) {
        ResidentColumn.Chunk chunk = column.chunkOf(row);
        return chunk.vector().isNull(row - chunk.first());
    }

    /** For a text, its first bytes, so that only texts with equal keys need {@link #compareTexts}. */
    long key(int row) {
        ResidentColumn.Chunk chunk = column.chunkOf(row);
        FieldVector vector = chunk.vector();
        long at = (long) row - chunk.first();
        ArrowBuf values = vector.getDataBuffer();
        if (vector instanceof VariableWidthFieldVector) {
            long start = offset(vector, at);
            long length = offset(vector, at + 1) - start;
            long head = 0;
            for (int i = 0; i < Long.BYTES; i++) {
                head = head << Byte.SIZE | (i < length ? Byte.toUnsignedLong(values.getByte(start + i)) : 0);
            }
            return head ^ Long.MIN_VALUE;
        }
        return switch (vector.getMinorType()) {
            case BIT -> ((BitVector) vector).get((int) at);
            case TINYINT, UINT1, SMALLINT, UINT2, INT, UINT4 -> ((BaseIntVector) vector).getValueAsLong((int) at);
            case FLOAT4, FLOAT8 -> Predicate.keyOf(((FloatingPointVector) vector).getValueAsDouble((int) at));
            default -> {
                // A decimal is tested only if it fits its lowest eight bytes.
                int width = ((BaseFixedWidthVector) vector).getTypeWidth();
                yield width == Integer.BYTES ? values.getInt(at * width) : values.getLong(at * width);
            }
        };
    }

    boolean holdsTexts() {
        return column.chunks().get(0).vector() instanceof VariableWidthFieldVector;
    }

    int compareTexts(int row, int other) {
        ResidentColumn.Chunk one = column.chunkOf(row);
        ResidentColumn.Chunk two = column.chunkOf(other);
        return ByteFunctionHelpers.compare(
                one.vector().getDataBuffer(),
                offset(one.vector(), row - one.first()),
                offset(one.vector(), row - one.first() + 1),
                two.vector().getDataBuffer(),
                offset(two.vector(), other - two.first()),
                offset(two.vector(), other - two.first() + 1));
    }

    int compareText(int row, byte[] text) {
        ResidentColumn.Chunk chunk = column.chunkOf(row);
        return Arrays.compareUnsigned(((VariableWidthFieldVector) chunk.vector()).get(row - chunk.first()), text);
    }

    private static long offset(FieldVector texts, long row) {
        return texts instanceof LargeVarCharVector
                ? texts.getOffsetBuffer().getLong(row * Long.BYTES)
                : ((VarCharVector) texts).getOffsetBuffer().getInt(row * Integer.BYTES);
    }
}
