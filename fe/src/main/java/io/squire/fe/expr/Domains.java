package io.squire.fe.expr;

import io.squire.fe.error.SqlException;
import io.squire.fe.result.Value;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.function.UnaryOperator;

/** The {@link Domain}s of numbers and text, and how they read a constant. */
final class Domains {
    static final Domain BIGINT = integers(Grid.signed(Long.SIZE), UnaryOperator.identity());
    static final Domain BOOLEAN =
            new Domain.Stepped(Grid.unsigned(1), Value::toBounded, bit -> String.valueOf(bit.signum() != 0));
    static final Domain TEXT = text(UnaryOperator.identity());

    private Domains() {}

    static Domain integers(Grid grid, UnaryOperator<String> typed) {
        return new Domain.Stepped(grid, Value::toBounded, number -> typed.apply(LanceSql.integer(number)));
    }

    static Domain decimals(int bits, int precision, int scale) {
        String type = "Decimal" + bits + "(" + precision + ", " + scale + ")";
        return new Domain.Stepped(
                Grid.digits(precision),
                value -> value.toBounded().movePointRight(scale),
                (BigInteger steps) ->
                        LanceSql.cast(LanceSql.string(new BigDecimal(steps, scale).toPlainString()), type));
    }

    /** For a term that is {@link LanceSql#canonical}. */
    static Domain computedFloats(boolean single) {
        return new Domain.Dense(value -> Double.toString(floating(value, single) + 0.0));
    }

    static Domain text(UnaryOperator<String> typed) {
        return new Domain.Dense(value -> typed.apply(LanceSql.string(text(value))));
    }

    static Domain binary(UnaryOperator<String> typed) {
        return new Domain.Dense(value -> typed.apply(LanceSql.bytes(bytes(value))));
    }

    /** Rounded to single precision if that is asked for, and can hold it. */
    static double floating(Value value, boolean single) {
        double number = value.toBounded().doubleValue();
        return single && Float.isFinite((float) number) ? (float) number : number;
    }

    static byte[] bytes(Value value) {
        return text(value).getBytes(StandardCharsets.UTF_8);
    }

    private static String text(Value value) {
        if (value instanceof Value.Text text) {
            return text.string();
        }
        throw SqlException.generic(
                value instanceof Value.Moment
                        ? "the time is no text"
                        : value.text() + " is a number; put it in quotes");
    }
}
