package io.squire.common.plan;

import java.util.List;
import java.util.stream.Stream;

/**
 * What a filter means, as far as a backend can use that. NOT has been pushed down into the single tests, and a row that is
 * NULL in a column fails every test of its value.
 */
public sealed interface Predicate {
    record All(List<Predicate> parts) implements Predicate {}

    record Any(List<Predicate> parts) implements Predicate {}

    /** A test of one top-level column, which a backend can evaluate without Lance. */
    sealed interface ColumnTest extends Predicate {
        String column();
    }

    /** On the {@linkplain #keyOf integer that a value is stored as}. Both bounds are included. */
    record IntegerRange(String column, long least, long most) implements ColumnTest {}

    /** On the same integer: IN, or NOT IN if it is negated. */
    record IntegerIn(String column, List<Long> values, boolean negated) implements ColumnTest {}

    record TextIn(String column, List<String> values, boolean negated) implements ColumnTest {}

    /** The texts above or below a bound, by their bytes in UTF-8. */
    record TextRange(String column, String bound, boolean above, boolean included) implements ColumnTest {}

    /** IS NULL, or IS NOT NULL if it is negated. */
    record IsNull(String column, boolean negated) implements ColumnTest {}

    /**
     * A test that only Lance evaluates.
     *
     * @param paths the columns and struct members that it reads
     */
    record Opaque(List<List<String>> paths, boolean negated) implements Predicate {}

    /**
     * The integer that stands for a float. Those of integers, booleans, dates, timestamps and decimals are the stored ones. The order is
     * the engine's: the two zeros are equal, and any NaN is above infinity.
     */
    static long keyOf(double number) {
        long bits = Double.doubleToLongBits(number + 0.0);
        return bits ^ ((bits >> (Long.SIZE - 1)) & Long.MAX_VALUE);
    }

    /** The columns and struct members that it reads, in their stored spelling. */
    default List<List<String>> paths() {
        return this instanceof ColumnTest test
                ? List.of(List.of(test.column()))
                : parts().stream()
                        .map(Predicate::paths)
                        .flatMap(List::stream)
                        .distinct()
                        .toList();
    }

    /** Whether an index may answer a part of it by the rows that it does not find. */
    default boolean negated() {
        return parts().stream().anyMatch(Predicate::negated);
    }

    /** Empty for a single test. */
    default List<Predicate> parts() {
        return List.of();
    }

    /** Its single tests. */
    default Stream<Predicate> tests() {
        return parts().isEmpty() ? Stream.of(this) : parts().stream().flatMap(Predicate::tests);
    }
}
