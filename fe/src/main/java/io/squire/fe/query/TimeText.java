package io.squire.fe.query;

import io.squire.fe.error.SqlException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A date with an optional time and offset, as SQL spells it. */
public record TimeText(LocalDateTime local, Optional<ZoneOffset> offset) {
    private static final Pattern FORM = Pattern.compile(
            "(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?) ?(Z|[+-]\\d\\d(?::?\\d\\d)?)?)?");

    public static TimeText parse(Value value) {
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

    public Instant instant(ZoneId session) {
        return local.atZone(offset.map(ZoneId.class::cast).orElse(session)).toInstant();
    }

    /** What a clock in the session's zone shows, counted as if it were UTC. That is how naive timestamps are stored. */
    public Instant wallClock(ZoneId session) {
        return (offset.isEmpty() ? local : LocalDateTime.ofInstant(instant(session), session))
                .toInstant(ZoneOffset.UTC);
    }
}
