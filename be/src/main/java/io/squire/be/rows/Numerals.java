package io.squire.be.rows;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import java.math.BigDecimal;

/** Takes values for numbers. */
final class Numerals {
    /** More than any column holds. It bounds the work on a text such as 1e999999999. */
    private static final int MAX_DIGITS = 1100;

    private static final ImmutableMap<String, Double> SPECIAL = ImmutableMap.of(
            "nan", Double.NaN,
            "inf", Double.POSITIVE_INFINITY,
            "infinity", Double.POSITIVE_INFINITY,
            "-inf", Double.NEGATIVE_INFINITY,
            "-infinity", Double.NEGATIVE_INFINITY);

    private Numerals() {}

    /** A float counts as its shortest digits, unless it is whole. */
    static BigDecimal exact(Object value) {
        if (value instanceof Boolean truth) {
            return truth ? BigDecimal.ONE : BigDecimal.ZERO;
        }
        if (value instanceof Long whole) {
            return BigDecimal.valueOf(whole);
        }
        try {
            if ((value instanceof Double || value instanceof Float) && ((Number) value).doubleValue() % 1 == 0) {
                return new BigDecimal(((Number) value).doubleValue());
            }
            if ((value instanceof Number || value instanceof String)
                    && value.toString().length() <= MAX_DIGITS) {
                BigDecimal number = new BigDecimal(value.toString().strip());
                if (Math.abs((long) number.scale()) <= MAX_DIGITS) {
                    return number;
                }
            }
        } catch (NumberFormatException e) {
            // As below. Its message would quote the value.
        }
        throw new Misfit("it is not a finite number");
    }

    static double approximate(Object value) {
        if (value instanceof Double || value instanceof Float) {
            return ((Number) value).doubleValue();
        }
        Double special = value instanceof String text ? SPECIAL.get(Ascii.toLowerCase(text)) : null;
        if (special != null) {
            return special;
        }
        double number = exact(value).doubleValue();
        if (Double.isInfinite(number)) {
            throw new Misfit("it is out of range");
        }
        // A decimal has no negative zero.
        return number == 0 && value instanceof String text && text.startsWith("-") ? -0.0 : number;
    }
}
