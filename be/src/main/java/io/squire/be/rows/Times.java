package io.squire.be.rows;

import com.google.common.math.LongMath;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Turns dates, times and their texts into the numbers that Arrow stores, and rounds nothing. */
final class Times {
    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final DateTimeFormatter TEXT = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendPattern("[ ]['T']")
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .appendPattern("[ ][XXX][X]")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private Times() {}

    /** @param zone that of a value which names none, if the column has a zone */
    static long ticks(Object value, ArrowType type, ZoneId zone) {
        try {
            if (type instanceof ArrowType.Duration span) {
                return value instanceof Duration length
                        ? ticks(length.getSeconds(), length.getNano(), span.getUnit())
                        : Numerals.exact(value).longValueExact();
            }
            if (type instanceof ArrowType.Time day) {
                LocalTime time = value instanceof String text ? LocalTime.parse(text) : as(LocalTime.class, value);
                return ticks(time.toSecondOfDay(), time.get(ChronoField.NANO_OF_SECOND), day.getUnit());
            }
            if (type instanceof ArrowType.Timestamp stamp) {
                Instant time = instant(value, stamp.getTimezone() == null ? ZoneOffset.UTC : zone);
                return ticks(time.getEpochSecond(), time.getNano(), stamp.getUnit());
            }
            LocalDateTime day = LocalDateTime.ofInstant(instant(value, ZoneOffset.UTC), ZoneOffset.UTC);
            if (!day.toLocalTime().equals(LocalTime.MIDNIGHT)) {
                throw new Misfit("it has a time of day");
            }
            return ((ArrowType.Date) type).getUnit() == DateUnit.DAY
                    ? Math.toIntExact(day.toLocalDate().toEpochDay())
                    : day.toInstant(ZoneOffset.UTC).toEpochMilli();
        } catch (DateTimeException e) {
            throw new Misfit("it is not a date or time that exists, written as in 2025-12-31 23:59:59");
        } catch (ArithmeticException e) {
            throw new Misfit("it is out of range");
        }
    }

    private static Instant instant(Object value, ZoneId zone) {
        Object time = value instanceof String text
                ? TEXT.parseBest(text, OffsetDateTime::from, LocalDateTime::from, LocalDate::from)
                : value;
        if (time instanceof LocalDate day) {
            return day.atStartOfDay(zone).toInstant();
        }
        if (time instanceof LocalDateTime clock) {
            if (zone.getRules().getValidOffsets(clock).isEmpty()) {
                throw new Misfit("the clocks of " + zone + " skip that time");
            }
            return clock.atZone(zone).toInstant();
        }
        return time instanceof OffsetDateTime zoned ? zoned.toInstant() : as(Instant.class, time);
    }

    private static long ticks(long seconds, int nanos, TimeUnit unit) {
        long perSecond = LongMath.pow(1000, unit.getFlatbufID());
        if (nanos % (NANOS_PER_SECOND / perSecond) != 0) {
            throw new Misfit("its seconds have more decimal places than the column");
        }
        return BigInteger.valueOf(seconds)
                .multiply(BigInteger.valueOf(perSecond))
                .add(BigInteger.valueOf(nanos / (NANOS_PER_SECOND / perSecond)))
                .longValueExact();
    }

    private static <T> T as(Class<T> type, Object value) {
        if (!type.isInstance(value)) {
            throw new Misfit("it is not of that type");
        }
        return type.cast(value);
    }
}
