package io.squire.fe.expr;

import io.squire.fe.sql.Expression.Operator;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Optional;

/** The values of an exact type, as whole numbers of its step. Moves a constant onto them, for Lance and the engine. */
public record Grid(BigInteger min, BigInteger max) {
    /** A comparison with a value of the type. */
    public record Bound(Operator operator, BigInteger steps) {}

    public static Grid signed(int bits) {
        BigInteger half = BigInteger.ONE.shiftLeft(bits - 1);
        return new Grid(half.negate(), half.subtract(BigInteger.ONE));
    }

    static Grid unsigned(int bits) {
        return new Grid(BigInteger.ZERO, BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE));
    }

    public static Grid digits(int precision) {
        BigInteger max = BigInteger.TEN.pow(precision).subtract(BigInteger.ONE);
        return new Grid(max.negate(), max);
    }

    /** Empty if the type has no such value. */
    public Optional<BigInteger> exactly(BigDecimal steps) {
        return Optional.of(steps.toBigInteger())
                .filter(whole -> steps.compareTo(new BigDecimal(whole)) == 0 && holds(whole));
    }

    /** What holds for just those values of the type for which {@code value operator steps} does. */
    public Bound fit(Operator operator, BigDecimal steps) {
        if (operator == Operator.EQUAL || operator == Operator.NOT_EQUAL) {
            return exactly(steps).map(whole -> new Bound(operator, whole)).orElse(all(operator != Operator.EQUAL));
        }
        // x > 1.5 is x > 1, and x >= 1.5 is x >= 2.
        boolean down = operator == Operator.GREATER || operator == Operator.AT_MOST;
        BigInteger whole = steps.setScale(0, down ? RoundingMode.FLOOR : RoundingMode.CEILING)
                .toBigInteger();
        return holds(whole) ? new Bound(operator, whole) : all(operator.holds(min.compareTo(whole)));
    }

    /** The comparison that has this outcome for every value. */
    Bound all(boolean outcome) {
        return new Bound(outcome ? Operator.AT_MOST : Operator.GREATER, max);
    }

    boolean holds(BigInteger steps) {
        return steps.compareTo(min) >= 0 && steps.compareTo(max) <= 0;
    }

    /** The largest absolute value. */
    BigInteger reach() {
        return min.abs().max(max);
    }
}
