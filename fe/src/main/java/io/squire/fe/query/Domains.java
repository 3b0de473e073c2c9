package io.squire.fe.query;

import com.google.common.collect.ImmutableList;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The {@link Domain} of each column type. */
final class Domains {
    static final Domain BIGINT = integers(64, true);
    static final Domain DOUBLE = new Domain.Dense(Domains::floating);
    static final Domain TEXT = new Domain.Dense(value -> LanceSql.string(text(value)));

    private static final Pattern INTEGER = Pattern.compile("(u?)int<(\\d+)>");
    private static final Pattern TIMESTAMP = Pattern.compile("timestamp<(sec|ms|us|ns),tz=\"([\\w/:+-]*)\">");
    private static final ImmutableList<String> UNITS = ImmutableList.of("sec", "ms", "us", "ns");
    private static final ImmutableList<String> ARROW_UNITS =
            ImmutableList.of("Second", "Millisecond", "Microsecond", "Nanosecond");
    private static final int MAX_DECIMAL128_DIGITS = 38;
    private static final BigDecimal SECONDS_A_DAY = BigDecimal.valueOf(86_400);

    private Domains() {}

    /** Empty for a type whose values cannot be compared. */
    static Optional<Domain> of(TField field, ZoneId session) {
        return switch (field.getKind()) {
            case BOOLEAN ->
                Optional.of(new Domain.Stepped(
                        BigInteger.ZERO, BigInteger.ONE, Value::toNumber, bit -> String.valueOf(bit.signum() != 0)));
            case TINYINT, SMALLINT, INT, BIGINT, LARGEINT -> {
                Matcher type = INTEGER.matcher(field.getNative_type());
                yield Optional.of(
                        type.matches()
                                ? integers(
                                        Integer.parseInt(type.group(2)),
                                        type.group(1).isEmpty())
                                : BIGINT);
            }
            case FLOAT, DOUBLE ->
                Optional.of(
                        field.getKind() == TTypeKind.FLOAT
                                ? new Domain.Dense(value -> "CAST(" + floating(value) + " AS FLOAT)")
                                : DOUBLE);
            case DECIMAL -> Optional.of(decimals(field.getPrecision(), field.getScale()));
            case TEXT -> Optional.of(TEXT);
            case VARBINARY ->
                Optional.of(new Domain.Dense(
                        value -> "X'" + HexFormat.of().formatHex(text(value).getBytes(StandardCharsets.UTF_8)) + "'"));
            case DATE ->
                Optional.of(signed(
                        Integer.SIZE,
                        value -> seconds(TimeText.parse(value).wallClock(session))
                                .divide(SECONDS_A_DAY, MathContext.DECIMAL128),
                        days -> "CAST(" + days + " AS date)"));
            case TIME -> Optional.of(new Domain.Dense(Domains::time));
            case DATETIME, TIMESTAMPTZ -> timestamps(field.getNative_type(), session);
            case JSON, ARRAY, STRUCT, MAP, NULL_TYPE, UNSUPPORTED -> Optional.empty();
        };
    }

    /** Lance reads a bare number beyond 63 bits as a float. */
    static String integer(BigInteger number) {
        return number.abs().bitLength() < Long.SIZE
                ? number.toString()
                : "CAST('" + number + (number.signum() < 0 ? "' AS BIGINT)" : "' AS BIGINT UNSIGNED)");
    }

    static String timeOfDay(String sql) {
        return cast(sql, "Time64(Nanosecond)");
    }

    static String floating(Value value) {
        double number = value.toNumber().doubleValue();
        if (Double.isInfinite(number)) {
            throw SqlException.generic(value.quoted() + " is beyond the range of a double");
        }
        return Double.toString(number);
    }

    private static Domain integers(int bits, boolean signed) {
        return signed
                ? signed(bits, Value::toNumber, Domains::integer)
                : new Domain.Stepped(
                        BigInteger.ZERO,
                        BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE),
                        Value::toNumber,
                        Domains::integer);
    }

    private static Domain signed(int bits, Function<Value, BigDecimal> steps, Function<BigInteger, String> spelling) {
        BigInteger half = BigInteger.ONE.shiftLeft(bits - 1);
        return new Domain.Stepped(half.negate(), half.subtract(BigInteger.ONE), steps, spelling);
    }

    private static Domain decimals(int precision, int scale) {
        BigInteger max = BigInteger.TEN.pow(precision).subtract(BigInteger.ONE);
        String type =
                (precision > MAX_DECIMAL128_DIGITS ? "Decimal256(" : "Decimal128(") + precision + ", " + scale + ")";
        return new Domain.Stepped(
                max.negate(),
                max,
                value -> value.toNumber().movePointRight(scale),
                steps -> cast(LanceSql.string(new BigDecimal(steps, scale).toPlainString()), type));
    }

    /** Spelt as a count since the epoch, because Lance reads a timestamp literal in the column's own zone. */
    private static Optional<Domain> timestamps(String nativeType, ZoneId session) {
        Matcher parts = TIMESTAMP.matcher(nativeType);
        if (!parts.matches()) {
            return Optional.empty();
        }
        int unit = UNITS.indexOf(parts.group(1));
        String zone = parts.group(2);
        String type = "Timestamp(" + ARROW_UNITS.get(unit) + (zone.isEmpty() ? ", None)" : ", Some(\"" + zone + "\"))");
        return Optional.of(signed(
                Long.SIZE,
                value -> {
                    TimeText time = TimeText.parse(value);
                    return seconds(zone.isEmpty() ? time.wallClock(session) : time.instant(session))
                            .movePointRight(3 * unit);
                },
                steps -> cast(integer(steps), type)));
    }

    private static String time(Value value) {
        try {
            return timeOfDay(LanceSql.string(DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.parse(value.text()))));
        } catch (DateTimeParseException e) {
            throw new SqlException(ErrorCode.GENERIC, value.quoted() + " is not a time of day; write 'HH:mm:ss'", e);
        }
    }

    private static String text(Value value) {
        if (value instanceof Value.Text text) {
            return text.string();
        }
        throw SqlException.generic(value.text() + " is a number; put it in quotes");
    }

    private static BigDecimal seconds(Instant instant) {
        return BigDecimal.valueOf(instant.getEpochSecond()).add(BigDecimal.valueOf(instant.getNano(), 9));
    }

    private static String cast(String literal, String arrowType) {
        return "arrow_cast(" + literal + ", " + LanceSql.string(arrowType) + ")";
    }
}
