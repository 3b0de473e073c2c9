package io.squire.be.arrow;

import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.compare.Range;
import org.apache.arrow.vector.compare.RangeEqualsVisitor;
import org.apache.arrow.vector.complex.FixedSizeListVector;

/** Compares runs of values. */
public final class Ranges {
    private Ranges() {}

    /** The vectors have the same layout. Arrow compares value by value, which is slow for embeddings. */
    public static boolean same(ValueVector first, int from, ValueVector second, int to, int count) {
        if (first.getNullCount() + second.getNullCount() == 0) {
            if (first instanceof FixedSizeListVector left && second instanceof FixedSizeListVector right) {
                int size = left.getListSize();
                return same(left.getDataVector(), from * size, right.getDataVector(), to * size, count * size);
            }
            if (first instanceof BaseFixedWidthVector fixed && fixed.getTypeWidth() > 0) {
                int width = fixed.getTypeWidth();
                return first.getDataBuffer()
                        .nioBuffer((long) from * width, count * width)
                        .equals(second.getDataBuffer().nioBuffer((long) to * width, count * width));
            }
        }
        return new RangeEqualsVisitor(first, second, (left, right) -> left.getMinorType() == right.getMinorType())
                .rangeEquals(new Range(from, to, count));
    }
}
