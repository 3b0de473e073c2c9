package io.squire.fe.expr;

import io.squire.fe.error.SqlException;
import io.squire.fe.result.Value;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A date with an optional time and offset, as SQL spells it. */
public record TimeText(LocalDateTime local, Optional<ZoneOffset> offset) {
    private static final Pattern FORM = Pattern.compile(
            "(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?) ?(Z|[+-]\\d\\d(?::?\\d\\d)?)?)?");

    private static final Pattern CLOCK =
            Pattern.compile("(?:\\d{4}-\\d\\d-\\d\\d[ T])?(\\d\\d?):([0-5]?\\d)(?::([0-5]?\\d(?:\\.\\d{1,9})?))?");
    private static final long MICROS_A_DAY = 86_400_000_000L;

    public static TimeText parse(Value value) {
        if (value instanceof Value.Moment moment) {
            return new TimeText(
                    moment.time().toLocalDateTime(), Optional.of(moment.time().getOffset()));
        }
        Matcher parts = FORM.matcher(value.text().strip());
        try {
            if (parts.matches()) {
                return new TimeText(
                        LocalDate.parse(parts.group(1))
                                .atTime(parts.group(2) == null ? LocalTime.MIDNIGHT : LocalTime.parse(parts.group(2))),
                        Optional.ofNullable(parts.group(3)).map(ZoneOffset::of));
            }
        } catch (DateTimeException outOfRange) {
            // Such as a 13th month; refused below.
        }
        throw SqlException.generic(
                value.quoted() + " is not a date or time; write 'yyyy-MM-dd' or 'yyyy-MM-dd HH:mm:ss'");
    }

    /** Reads a time of day, up to 24:00. */
    public static long microsOfDay(Value value) {
        Matcher parts = CLOCK.matcher(value.text().strip());
        if (parts.matches()) {
            long minutes = Long.parseLong(parts.group(1)) * 60 + Long.parseLong(parts.group(2));
            long micros = minutes * 60_000_000
                    + (parts.group(3) == null
                            ? 0
                            : new BigDecimal(parts.group(3)).movePointRight(6).longValue());
            if (micros <= MICROS_A_DAY) {
                return micros;
            }
        }
        throw SqlException.generic(value.quoted() + " is not a time of day; write 'HH:mm:ss'");
    }

    public Instant instant(ZoneId session) {
        return local.atZone(offset.map(ZoneId.class::cast).orElse(session)).toInstant();
    }

    /** What a clock in the session's zone shows, counted as if it were UTC. That is how naive timestamps are stored. */
    public Instant wallClock(ZoneId session) {
        return (offset.isEmpty() ? local : LocalDateTime.ofInstant(instant(session), session))
                .toInstant(ZoneOffset.UTC);
    }

    /** The same as text that sorts as the times do. */
    String wallClockText(ZoneId session) {
        LocalDateTime time = LocalDateTime.ofInstant(wallClock(session), ZoneOffset.UTC);
        return time.toLocalDate() + " " + DateTimeFormatter.ISO_LOCAL_TIME.format(time.truncatedTo(ChronoUnit.MICROS));
    }
}
