package io.squire.be.dataset;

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
}
