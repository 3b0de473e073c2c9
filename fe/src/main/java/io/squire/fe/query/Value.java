package io.squire.fe.query;

import com.google.common.base.Ascii;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.Numbers;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** A value that the frontend itself computes or lists. As in MySQL, truth is the number 1 or 0. */
public sealed interface Value {

    record Null() implements Value {}

    record Numeric(BigDecimal number) implements Value {}

    record Text(String string) implements Value {}

    static Value none() {
        return new Null();
    }

    static Value of(long number) {
        return new Numeric(BigDecimal.valueOf(number));
    }

    static Value of(boolean truth) {
        return of(truth ? 1 : 0);
    }

    static Value of(@Nullable String text) {
        return text == null ? none() : new Text(text);
    }

    /** To the three places that a sample can tell. */
    static Value ofShare(@Nullable Double share) {
        return share == null ? none() : new Numeric(BigDecimal.valueOf(share).setScale(3, RoundingMode.HALF_UP));
    }

    default boolean isNull() {
        return this instanceof Null;
    }

    /** NULL is spelt out. */
    default String text() {
        if (this instanceof Numeric numeric) {
            return numeric.number.toPlainString();
        }
        return this instanceof Text text ? text.string : "NULL";
    }

    /** Text is read as a number, and refused if it is none. */
    default BigDecimal toNumber() {
        return this instanceof Numeric numeric
                ? numeric.number
                : Numbers.parse(text()).orElseThrow(() -> SqlException.generic(quoted() + " is not a number"));
    }

    default boolean isTrue() {
        return !isNull() && toNumber().signum() != 0;
    }

    /** For messages. */
    default String quoted() {
        return "'" + Ascii.truncate(text(), 64, "...") + "'";
    }

    default @Nullable ByteBuffer toWire() {
        return isNull() ? null : ByteBuffer.wrap(text().getBytes(StandardCharsets.UTF_8));
    }
}
