package io.squire.fe.query;

import io.squire.fe.sql.Expression.Operator;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Optional;
import java.util.function.Function;

/**
 * The values of a type, and how Lance wants them spelt. Lance refuses a literal that a column cannot hold, or silently
 * truncates it, so such comparisons are rewritten here. The column is never cast, which would bypass its index.
 */
sealed interface Domain {
    /** The literal equal to the value; empty if the type has no such value. */
    Optional<String> literal(Value value);

    /** A condition that is true exactly where {@code term operator value} is. */
    String compare(String term, Operator operator, Value value);

    /** A type with a literal for every value that it accepts. */
    record Dense(Function<Value, String> spelling) implements Domain {
        @Override
        public Optional<String> literal(Value value) {
            return Optional.of(spelling.apply(value));
        }

        @Override
        public String compare(String term, Operator operator, Value value) {
            return term + " " + operator.symbol() + " " + spelling.apply(value);
        }
    }

    /** A type that holds a whole number of some unit: integers, decimals, dates, timestamps. */
    record Stepped(
            BigInteger min, BigInteger max, Function<Value, BigDecimal> steps, Function<BigInteger, String> spelling)
            implements Domain {
        @Override
        public Optional<String> literal(Value value) {
            BigDecimal exact = steps.apply(value);
            BigInteger whole = exact.toBigInteger();
            return exact.compareTo(new BigDecimal(whole)) == 0 && whole.compareTo(min) >= 0 && whole.compareTo(max) <= 0
                    ? Optional.of(spelling.apply(whole))
                    : Optional.empty();
        }

        @Override
        public String compare(String term, Operator operator, Value value) {
            String always = term + " IS NOT NULL";
            if (operator == Operator.EQUAL || operator == Operator.NOT_EQUAL) {
                return literal(value)
                        .map(literal -> term + " " + operator.symbol() + " " + literal)
                        .orElse(operator == Operator.EQUAL ? "false" : always);
            }
            // x > 1.5 is x > 1, and x >= 1.5 is x >= 2.
            boolean down = operator == Operator.GREATER || operator == Operator.AT_MOST;
            BigInteger bound = steps.apply(value)
                    .setScale(0, down ? RoundingMode.FLOOR : RoundingMode.CEILING)
                    .toBigInteger();
            if (bound.compareTo(min) < 0 || bound.compareTo(max) > 0) {
                return operator.holds(min.compareTo(bound)) ? always : "false";
            }
            return term + " " + operator.symbol() + " " + spelling.apply(bound);
        }
    }
}
