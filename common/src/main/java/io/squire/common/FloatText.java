package io.squire.common;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;

/** The shortest digits of a float, in MySQL's form: no ".0", and an exponent only for the very large and small. */
public final class FloatText {
    private FloatText() {}

    public static String of(float number) {
        return tidy(NumberOutput.toString(number, true));
    }

    public static String of(double number) {
        return tidy(NumberOutput.toString(number, true));
    }

    private static String tidy(String digits) {
        int e = digits.indexOf('E');
        if (e < 0) {
            return digits.endsWith(".0") ? digits.substring(0, digits.length() - 2) : digits;
        }
        int exponent = Integer.parseInt(digits.substring(e + 1));
        return exponent >= -5 && exponent < 15
                ? new BigDecimal(digits).stripTrailingZeros().toPlainString()
                : tidy(digits.substring(0, e)) + "e" + exponent;
    }
}
