package io.squire.fe.expr;

import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Quantity.Kind;
import io.squire.fe.result.Value;
import io.squire.fe.sql.Expression.Operator;
import java.math.BigDecimal;
import java.math.BigInteger;

/**
 * Spells the arithmetic of one filter so that Lance computes what the engine does. Left alone, Lance wraps around, takes
 * fractions for doubles and fails at a division by zero.
 */
public final class LanceArithmetic {
    private static final Grid BIGINT = Grid.signed(Long.SIZE);
    private static final Grid DECIMAL = Grid.digits(Value.MAX_DIGITS);
    private static final int MAX_WIDE_DIGITS = 76;

    private boolean mayOverflow;

    /** Whether the types allow a row for which what was spelt so far fails. */
    boolean mayOverflow() {
        return mayOverflow;
    }

    Quantity apply(Quantity left, char operator, Quantity right) {
        int scale = operator == '*' ? left.scale() + right.scale() : Math.max(left.scale(), right.scale());
        if (operator == '/' || left.isFloating() || right.isFloating() || scale > Value.MAX_SCALE) {
            // Adding zero turns -0 into 0.
            String second = operator == '/' || operator == '%'
                    ? "nullif(" + right.asDouble() + " + 0.0, 0.0)"
                    : right.asDouble();
            return Quantity.floating(join(left.asDouble(), operator, second), false);
        }
        BigInteger reach = switch (operator) {
            case '*' -> left.reach().multiply(right.reach());
            case '%' -> left.reachAt(scale).min(right.reachAt(scale));
            default -> left.reachAt(scale).add(right.reachAt(scale));
        };
        return left.kind() == Kind.BIGINT && right.kind() == Kind.BIGINT
                ? whole(left.sql(), operator, right.sql(), reach)
                : decimal(left, operator, right, scale, reach);
    }

    Quantity abs(Quantity number) {
        if (number.isFloating()) {
            return Quantity.floating("abs(" + number.sql() + ")", number.kind() == Kind.FLOAT);
        }
        // Lance's own abs fails for the lowest bigint.
        mayOverflow |= number.kind() == Kind.BIGINT && !BIGINT.holds(number.reach());
        String operand = number.kind() == Kind.BIGINT ? number.sql() : narrow(number, number.scale());
        return Quantity.exact("abs(" + operand + ")", number.kind(), number.scale(), number.reach());
    }

    Clause compare(Quantity left, Operator operator, Quantity right) {
        int scale = Math.max(left.scale(), right.scale());
        if (left.isFloating() || right.isFloating()) {
            return Clause.comparing(LanceSql.canonical(left.asDouble()), operator, LanceSql.canonical(right.asDouble()))
                    .withoutLimit();
        } else if (left.kind() == Kind.BIGINT && right.kind() == Kind.BIGINT) {
            return Clause.comparing(left.sql(), operator, right.sql()).withoutLimit();
        } else if (!DECIMAL.holds(left.reach().max(right.reach()))) {
            // The engine cannot read such a column at all.
            return Clause.comparing(wide(left, MAX_WIDE_DIGITS, scale), operator, wide(right, MAX_WIDE_DIGITS, scale))
                    .withoutLimit();
        }
        return Clause.comparing(narrow(left, scale), operator, narrow(right, scale))
                .withoutLimit();
    }

    private Quantity whole(String left, char operator, String right, BigInteger reach) {
        if (operator == '%') {
            return Quantity.exact(join(left, operator, "nullif(" + right + ", 0)"), Kind.BIGINT, 0, reach);
        } else if (BIGINT.holds(reach)) {
            return Quantity.exact(join(left, operator, right), Kind.BIGINT, 0, reach);
        }
        mayOverflow = true;
        // A decimal holds any such result, and the cast back fails. Lance would drop a cast that is only compared.
        String checked = join(left + Quantity.decimal(0), operator, right + Quantity.decimal(0)) + "::BIGINT";
        return Quantity.exact(join(checked, '+', "0"), Kind.BIGINT, 0, BIGINT.reach());
    }

    private Quantity decimal(Quantity left, char operator, Quantity right, int scale, BigInteger reach) {
        int first = operator == '*' ? left.scale() : scale;
        int second = operator == '*' ? right.scale() : scale;
        String sql;
        if (operator == '%') {
            // Lance takes x % 1 for 0, whatever places x has.
            boolean one = right.constant()
                    .filter(number -> number.compareTo(BigDecimal.ONE) == 0)
                    .isPresent();
            String divisor = narrow(one ? Quantity.of(Value.of(-1)) : right, scale);
            sql = join(narrow(left, scale), operator, "nullif(" + divisor + ", 0" + Quantity.decimal(scale) + ")");
        } else if (DECIMAL.holds(reach)) {
            sql = join(narrow(left, first), operator, narrow(right, second));
        } else {
            mayOverflow = true;
            sql = join(wide(left, Value.MAX_DIGITS, first), operator, wide(right, Value.MAX_DIGITS, second));
        }
        return Quantity.exact(sql + Quantity.decimal(scale), Kind.DECIMAL, scale, reach.min(DECIMAL.max()));
    }

    private String narrow(Quantity number, int scale) {
        if (scale > Value.MAX_DIGITS) {
            throw SqlException.generic("Arithmetic takes decimals of at most " + Value.MAX_DIGITS + " digits");
        }
        mayOverflow |= !DECIMAL.holds(number.reachAt(scale));
        String cast = Quantity.decimal(scale);
        return number.sql().endsWith(cast) ? number.sql() : number.sql() + cast;
    }

    private static String wide(Quantity number, int precision, int scale) {
        return LanceSql.cast(number.sql(), "Decimal256(" + precision + ", " + scale + ")");
    }

    private static String join(String left, char operator, String right) {
        return "(" + left + " " + operator + " " + right + ")";
    }
}
