package io.squire.common.arrow;

import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;

/** Where one list's elements are. */
public record Span(ValueVector elements, int start, int end) {
    public static Span of(ValueVector lists, int index) {
        if (lists instanceof FixedSizeListVector fixed) {
            return new Span(fixed.getDataVector(), fixed.getElementStartIndex(index), fixed.getElementEndIndex(index));
        }
        if (lists instanceof LargeListVector large) {
            return new Span(
                    large.getDataVector(),
                    Math.toIntExact(large.getElementStartIndex(index)),
                    Math.toIntExact(large.getElementEndIndex(index)));
        }
        ListVector plain = (ListVector) lists;
        return new Span(plain.getDataVector(), plain.getElementStartIndex(index), plain.getElementEndIndex(index));
    }

    /** Adds a list of so many elements, which are yet to be set. */
    public static Span append(ValueVector lists, int index, int size) {
        if (lists instanceof FixedSizeListVector fixed) {
            fixed.startNewValue(index);
        } else if (lists instanceof LargeListVector large) {
            large.startNewValue(index);
            large.endValue(index, size);
        } else {
            ((ListVector) lists).startNewValue(index);
            ((ListVector) lists).endValue(index, size);
        }
        return of(lists, index);
    }

    public int size() {
        return end - start;
    }
}
