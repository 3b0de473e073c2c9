package io.squire.fe.expr;

import io.squire.fe.result.Value;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Optional;

/**
 * A number in Lance's SQL, with the type that the engine gives it. Casts follow their operand, because Lance limits
 * how deep parentheses go.
 *
 * @param sql is a bigint in Lance if the kind is
 * @param reach no exact value is further from zero, counted in units of its last place
 */
record Quantity(String sql, Kind kind, int scale, BigInteger reach, Optional<BigDecimal> constant)
        implements Term.Form {
    enum Kind {
        BIGINT,
        DECIMAL,
        FLOAT,
        DOUBLE
    }

    static Quantity exact(String sql, Kind kind, int scale, BigInteger reach) {
        return new Quantity(sql, kind, scale, reach, Optional.empty());
    }

    static Quantity floating(String sql, boolean single) {
        return exact(sql, single ? Kind.FLOAT : Kind.DOUBLE, 0, BigInteger.ZERO);
    }

    /** Takes a number or NULL. */
    static Quantity of(Value value) {
        if (value.isNull()) {
            return exact("CAST(NULL AS BIGINT)", Kind.BIGINT, 0, BigInteger.ZERO);
        }
        BigDecimal number = value.toBounded();
        if (!value.isExact()) {
            return floating(Double.toString(number.doubleValue()), false);
        }
        int scale = Math.max(0, number.scale());
        BigInteger steps = number.setScale(scale).unscaledValue();
        return value.isBigint()
                ? new Quantity(LanceSql.integer(steps), Kind.BIGINT, 0, steps.abs(), Optional.of(number))
                : new Quantity(
                        LanceSql.string(number.toPlainString()) + decimal(scale),
                        Kind.DECIMAL,
                        scale,
                        steps.abs(),
                        Optional.of(number));
    }

    /** The cast to the widest decimal. */
    static String decimal(int scale) {
        return "::DECIMAL(" + Value.MAX_DIGITS + ", " + scale + ")";
    }

    boolean isFloating() {
        return kind == Kind.FLOAT || kind == Kind.DOUBLE;
    }

    BigInteger reachAt(int places) {
        return reach.multiply(BigInteger.TEN.pow(places - scale));
    }

    /** The nearest double. A decimal gets there only by its digits, since a cast rounds twice. */
    String asDouble() {
        return constant.map(number -> Double.toString(number.doubleValue()))
                .orElse(
                        switch (kind) {
                            case DOUBLE -> sql;
                            case DECIMAL -> sql + "::STRING::DOUBLE";
                            case BIGINT, FLOAT -> sql + "::DOUBLE";
                        });
    }

    /** What {@link #domain} compares. */
    String comparable() {
        return isFloating() ? LanceSql.canonical(asDouble()) : sql;
    }

    /** Of a computed number. */
    Domain domain() {
        return switch (kind) {
            case BIGINT -> Domains.BIGINT;
            case DECIMAL -> Domains.decimals(128, Value.MAX_DIGITS, scale);
            case FLOAT, DOUBLE -> Domains.computedFloats(kind == Kind.FLOAT);
        };
    }
}
