package io.squire.fe.sql;

import java.math.BigDecimal;
import java.util.Optional;

/** Reads numbers of bounded size: {@code 1e999999999} is short, but spelling it out would fill the heap. */
public final class Numbers {
    static final int MAX_DIGITS = 400;

    private Numbers() {}

    public static Optional<BigDecimal> parse(String text) {
        if (text.length() > 2 * MAX_DIGITS) {
            return Optional.empty();
        }
        try {
            return Optional.of(new BigDecimal(text.strip())).filter(Numbers::isBounded);
        } catch (NumberFormatException e) {
            return Optional.empty();
        }
    }

    public static boolean isBounded(BigDecimal number) {
        return number.scale() <= MAX_DIGITS && (long) number.precision() - number.scale() <= MAX_DIGITS;
    }
}
