package io.squire.fe.expr;

import com.google.common.collect.Lists;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Value;
import io.squire.fe.sql.Expression.Operator;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * The values of a type, and how Lance must be asked to compare them with constants as the engine does. The term is left
 * as it is wherever that can be, because a cast would bypass its index.
 */
sealed interface Domain {
    /** The literals of all stored values that equal this one. */
    List<String> literals(Value value);

    Clause compare(String term, Operator operator, Value value);

    /** IN, or NOT IN if it is not wanted. No value is NULL. */
    default Clause in(String term, List<Value> values, boolean wanted) {
        return Clause.listed(
                term,
                values.stream()
                        .flatMap(value -> literals(value).stream())
                        .distinct()
                        .toList(),
                wanted);
    }

    /** A type with one literal for every value that it accepts. */
    record Dense(Function<Value, String> spelling) implements Domain {
        @Override
        public List<String> literals(Value value) {
            return List.of(spelling.apply(value));
        }

        @Override
        public Clause compare(String term, Operator operator, Value value) {
            return Clause.comparing(term, operator, spelling.apply(value));
        }
    }

    /** Bytes of one length. Lance refuses a literal of another. */
    record FixedBytes(int length, UnaryOperator<String> typed) implements Domain {
        @Override
        public List<String> literals(Value value) {
            byte[] bytes = Domains.bytes(value);
            return bytes.length == length ? List.of(typed.apply(LanceSql.bytes(bytes))) : List.of();
        }

        @Override
        public Clause compare(String term, Operator operator, Value value) {
            return literals(value).stream()
                    .map(literal -> Clause.comparing(term, operator, literal))
                    .findFirst()
                    .orElseGet(() -> Clause.comparing(
                            LanceSql.cast(term, "Binary"), operator, LanceSql.bytes(Domains.bytes(value))));
        }
    }

    /** A type that holds a whole number of some unit. Lance refuses or truncates a literal that is none of them. */
    record Stepped(Grid grid, Function<Value, BigDecimal> steps, Function<BigInteger, String> spelling)
            implements Domain {
        @Override
        public List<String> literals(Value value) {
            return grid.exactly(steps.apply(value)).map(spelling).stream().toList();
        }

        @Override
        public Clause compare(String term, Operator operator, Value value) {
            return compare(term, operator, steps.apply(value));
        }

        Clause compare(String term, Operator operator, BigDecimal exact) {
            Grid.Bound bound = grid.fit(operator, exact);
            return bound.equals(grid.all(true)) || bound.equals(grid.all(false))
                    ? Clause.always(term, bound.equals(grid.all(true)))
                    : Clause.comparing(term, bound.operator(), spelling.apply(bound.steps()));
        }
    }

    /**
     * A type that stores more than it shows: nanoseconds for microseconds, or milliseconds for days. A value stands for
     * a range of stored ones.
     *
     * @param stored takes a value to the steps that are shown
     * @param width how many stored steps make a shown one
     */
    record Finer(Stepped stored, long width) implements Domain {
        private static final Grid SHOWN = Grid.signed(Long.SIZE);
        private static final int MAX_RANGES = 16;

        @Override
        public List<String> literals(Value value) {
            throw SqlException.generic("it is stored more finely than it is shown");
        }

        @Override
        public Clause compare(String term, Operator operator, Value value) {
            Grid.Bound bound = SHOWN.fit(operator, stored.steps.apply(value));
            return compare(term, bound.operator(), bound.steps());
        }

        @Override
        public Clause in(String term, List<Value> values, boolean wanted) {
            List<BigInteger> shown = values.stream()
                    .flatMap(value -> SHOWN.exactly(stored.steps.apply(value)).stream())
                    .distinct()
                    .sorted()
                    .toList();
            if (!wanted || shown.isEmpty() || shown.size() > MAX_RANGES) {
                Clause listed = Clause.listed(
                        LanceSql.floorDiv(LanceSql.cast(term, "Int64"), width),
                        Lists.transform(shown, LanceSql::integer),
                        wanted);
                return !wanted || shown.isEmpty()
                        ? listed
                        : Clause.all(List.of(
                                compare(term, Operator.AT_LEAST, shown.get(0)),
                                compare(term, Operator.AT_MOST, shown.get(shown.size() - 1)),
                                listed));
            }
            return Clause.any(Lists.transform(shown, steps -> compare(term, Operator.EQUAL, steps)));
        }

        private Clause compare(String term, Operator operator, BigInteger shown) {
            BigDecimal first = new BigDecimal(shown.multiply(BigInteger.valueOf(width)));
            return switch (operator) {
                case LESS, AT_LEAST -> stored.compare(term, operator, first);
                case GREATER, AT_MOST -> stored.compare(term, operator, first.add(BigDecimal.valueOf(width - 1)));
                case EQUAL ->
                    Clause.all(
                            List.of(compare(term, Operator.AT_LEAST, shown), compare(term, Operator.AT_MOST, shown)));
                case NOT_EQUAL ->
                    Clause.any(List.of(compare(term, Operator.LESS, shown), compare(term, Operator.GREATER, shown)));
            };
        }
    }

    /**
     * A column of floats. For the engine the two zeros are equal, and any NaN is above infinity. Lance orders by bits:
     * NaN with a minus sign, then the numbers with -0 before 0, then the other NaN.
     */
    record Floating(boolean single) implements Domain {
        @Override
        public List<String> literals(Value value) {
            double number = Domains.floating(value, single);
            if (number == 0) {
                return List.of(literal("-0.0"), literal("0.0"));
            }
            return isBeyond(number) ? List.of() : List.of(literal(Double.toString(number)));
        }

        @Override
        public Clause compare(String term, Operator operator, Value value) {
            double number = Domains.floating(value, single);
            if (isBeyond(number)) {
                return Clause.comparing(LanceSql.canonical(term + "::DOUBLE"), operator, Double.toString(number));
            }
            boolean beforeZeros = operator == Operator.LESS || operator == Operator.AT_LEAST;
            Clause plain = Clause.comparing(
                    term, operator, literal(number == 0 ? (beforeZeros ? "-0.0" : "0.0") : Double.toString(number)));
            String lowest = literal("CAST('-inf' AS DOUBLE)");
            return switch (operator) {
                case EQUAL, NOT_EQUAL -> number == 0 ? in(term, List.of(value), operator == Operator.EQUAL) : plain;
                case LESS, AT_MOST ->
                    new Clause("(" + term + " >= " + lowest + " AND " + plain.sql() + ")", plain.limit(), false);
                case GREATER, AT_LEAST ->
                    new Clause("(" + plain.sql() + " OR " + term + " < " + lowest + ")", plain.limit(), false);
            };
        }

        private boolean isBeyond(double number) {
            return single && Float.isInfinite((float) number);
        }

        private String literal(String number) {
            return single ? "CAST(" + number + " AS FLOAT)" : number;
        }
    }
}
