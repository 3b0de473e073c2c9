package io.squire.be.write;

import com.google.common.primitives.ImmutableIntArray;
import com.google.common.primitives.ImmutableLongArray;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Some rows of a source, each with the row of the table that it replaces.
 *
 * @param rows never decreasing; a row may come more than once
 * @param replaced an address for each, or {@link #NEW}
 */
record Picks(ImmutableIntArray rows, ImmutableLongArray replaced) {
    static final long NEW = Long.MAX_VALUE;

    static final class Builder {
        private final ImmutableIntArray.Builder rows = ImmutableIntArray.builder();
        private final ImmutableLongArray.Builder replaced = ImmutableLongArray.builder();

        void add(int row, long address) {
            rows.add(row);
            replaced.add(address);
        }

        Picks build() {
            return new Picks(rows.build(), replaced.build());
        }
    }

    int size() {
        return rows.length();
    }

    Picks filter(IntPredicate position) {
        Builder kept = new Builder();
        IntStream.range(0, size()).filter(position).forEach(i -> kept.add(rows.get(i), replaced.get(i)));
        return kept.build();
    }
}
