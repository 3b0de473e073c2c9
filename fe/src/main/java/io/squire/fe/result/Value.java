package io.squire.fe.result;

import com.google.common.base.Ascii;
import io.squire.common.FloatText;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.Numbers;
import io.squire.thrift.TValue;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A value that the frontend itself computes or lists. As in MySQL, truth is the number 1 or 0. */
public sealed interface Value {

    /** The digits of the engine's widest decimal. */
    int MAX_DIGITS = 38;
    /** A number with more places is a double. */
    int MAX_SCALE = 30;

    record Null() implements Value {}

    record Numeric(BigDecimal number) implements Value {}

    /** A finite double. */
    record Real(double number) implements Value {}

    record Text(String string) implements Value {}

    /** What the clock shows, in whole seconds. The offset tells the two passes of an hour that a zone repeats. */
    record Moment(OffsetDateTime time) implements Value {
        private static final DateTimeFormatter FORM = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

        @Override
        public String text() {
            return FORM.format(time);
        }
    }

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

    static Value of(Instant now, ZoneId zone) {
        return new Moment(now.truncatedTo(ChronoUnit.SECONDS).atZone(zone).toOffsetDateTime());
    }

    /** To the three places that a sample can tell. */
    static Value ofShare(@Nullable Double share) {
        return share == null ? none() : new Numeric(BigDecimal.valueOf(share).setScale(3, RoundingMode.HALF_UP));
    }

    default boolean isNull() {
        return this instanceof Null;
    }

    default boolean isNumber() {
        return this instanceof Numeric || this instanceof Real;
    }

    /** NULL is spelt out. */
    default String text() {
        if (this instanceof Numeric numeric) {
            return numeric.number.toPlainString();
        } else if (this instanceof Real real) {
            return FloatText.of(real.number);
        }
        return this instanceof Text text ? text.string : "NULL";
    }

    /** Text is read as a number, and refused if it is none. */
    default BigDecimal toNumber() {
        return this instanceof Numeric numeric
                ? numeric.number
                : Numbers.parse(text()).orElseThrow(() -> SqlException.generic(quoted() + " is not a number"));
    }

    /** The same, but also refused beyond the range of a double. */
    default BigDecimal toBounded() {
        BigDecimal number = toNumber();
        // The test of its digits spares most numbers the conversion.
        if (number.precision() - number.scale() > MAX_DIGITS && Double.isInfinite(number.doubleValue())) {
            throw SqlException.generic(quoted() + " is beyond the range of a double");
        }
        return number;
    }

    /** What arithmetic takes it for: text is a double, or NULL if it is no number. */
    default Value asNumber() {
        return this instanceof Text text
                ? Numbers.parse(text.string)
                        .map(BigDecimal::doubleValue)
                        .filter(Double::isFinite)
                        .<Value>map(Real::new)
                        .orElse(none())
                : this;
    }

    /** Whether it is a bigint or a decimal. Any other number is a double. */
    default boolean isExact() {
        return this instanceof Numeric numeric
                && numeric.number.scale() <= MAX_SCALE
                && numeric.number.precision() - Math.min(0, numeric.number.scale()) <= MAX_DIGITS;
    }

    default boolean isBigint() {
        return this instanceof Numeric numeric
                && numeric.number.scale() <= 0
                && numeric.number.toBigInteger().bitLength() < Long.SIZE;
    }

    default boolean isTrue() {
        return !isNull() && toNumber().signum() != 0;
    }

    /** For messages. */
    default String quoted() {
        return "'" + Ascii.truncate(text(), 64, "...") + "'";
    }

    default TValue toWire() {
        if (this instanceof Numeric numeric) {
            return isBigint() ? TValue.whole(numeric.number.longValue()) : TValue.decimal(text());
        }
        if (this instanceof Real real) {
            return TValue.real(real.number);
        }
        return isNull() ? TValue.none(true) : TValue.text(text().getBytes(StandardCharsets.UTF_8));
    }
}
