package io.squire.be.engine;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.WeekFields;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What MySQL's functions of dates and times need and DuckDB lacks. Times come and go as counts of microseconds. */
final class MySqlTimeFunctions {
    private static final long MICROS = 1_000_000;

    /** 838:59:59. */
    private static final long MAX_TIME = 3_020_399 * MICROS;

    /** The start of the year 3001, up to which MySQL converts between zones. */
    private static final long LAST_CONVERTED_SECOND = 32_536_771_199L;

    private static final Pattern DATED = Pattern.compile("\\d{4}-\\d\\d?-\\d\\d?(?:[ T]+(.*))?");
    private static final Pattern WITH_COLONS =
            Pattern.compile("(?:(\\d{1,9}) +(?=\\d)|(?=\\d+:))(\\d{1,9})(?::(\\d\\d?)(?::(\\d\\d?)(\\.\\d{0,30})?)?)?");
    private static final Pattern PACKED = Pattern.compile("(\\d{1,10})(\\.\\d{0,30})?");
    private static final Pattern OFFSET = Pattern.compile("([+-])(\\d\\d?):([0-5]?\\d)");
    private static final ImmutableMap<String, String> ZONES =
            Maps.uniqueIndex(ZoneId.getAvailableZoneIds(), name -> name.toLowerCase(Locale.ROOT));

    private MySqlTimeFunctions() {}

    static void register(Connection database) throws SQLException {
        add(database, "mysql_time", 1, arguments -> time(arguments.get(0).strip()));
        add(
                database,
                "mysql_time_text",
                2,
                arguments -> Optional.of(text(number(arguments, 0), (int) number(arguments, 1))));
        add(database, "mysql_yearweek", 2, arguments -> Optional.of(yearWeek(day(arguments), number(arguments, 1))));
        add(database, "mysql_week", 2, arguments -> Optional.of(week(day(arguments), number(arguments, 1))));
        add(
                database,
                "mysql_convert_tz",
                3,
                arguments -> zone(arguments.get(1))
                        .flatMap(from -> zone(arguments.get(2)).map(to -> convert(number(arguments, 0), from, to))));
    }

    private static void add(Connection database, String name, int parameters, Function<List<String>, Optional<?>> body)
            throws SQLException {
        TextFunction.register(
                database, name, parameters, arguments -> body.apply(arguments).map(Object::toString));
    }

    /** Reads {@code [-][D ]H:M[:S]}, {@code [-]HHMMSS}, or the time of a datetime. */
    private static Optional<Long> time(String text) {
        Matcher dated = DATED.matcher(text);
        String clock = dated.matches() ? Objects.requireNonNullElse(dated.group(1), "0") : text;
        int sign = clock.startsWith("-") ? -1 : 1;
        Matcher colons = WITH_COLONS.matcher(clock).region(sign < 0 ? 1 : 0, clock.length());
        Matcher packed = PACKED.matcher(clock).region(colons.regionStart(), clock.length());
        Optional<Long> micros = Optional.empty();
        if (colons.matches()) {
            micros =
                    time(24 * group(colons, 1) + group(colons, 2), group(colons, 3), group(colons, 4), colons.group(5));
        } else if (packed.matches()) {
            long digits = group(packed, 1);
            micros = time(digits / 10_000, digits / 100 % 100, digits % 100, packed.group(2));
        }
        return micros.map(length -> sign * length);
    }

    private static Optional<Long> time(long hours, long minutes, long seconds, @Nullable String fraction) {
        long micros = new BigDecimal("0" + Strings.nullToEmpty(fraction))
                .setScale(6, RoundingMode.HALF_UP)
                .unscaledValue()
                .longValue();
        long whole = Math.min(MAX_TIME / MICROS, (hours * 60 + minutes) * 60 + seconds);
        return minutes > 59 || seconds > 59
                ? Optional.empty()
                : Optional.of(Math.min(MAX_TIME, whole * MICROS + micros));
    }

    /** @param scale the places of the seconds; if negative, six unless they are all zero */
    private static String text(long micros, int scale) {
        long length = Math.abs(Longs.constrainToRange(micros, -MAX_TIME, MAX_TIME));
        long seconds = length / MICROS;
        int places = scale >= 0 ? scale : length % MICROS == 0 ? 0 : 6;
        return (micros < 0 ? "-" : "") + padded(seconds / 3600, 2) + ":" + padded(seconds / 60 % 60, 2) + ":"
                + padded(seconds % 60, 2)
                + (places == 0 ? "" : "." + padded(length % MICROS, 6).substring(0, places));
    }

    /** The mode's second bit asks for weeks from 1 to 53, which may belong to another year. */
    private static int week(LocalDate day, long mode) {
        return day.get((mode & 2) == 0 ? weeks(mode).weekOfYear() : weeks(mode).weekOfWeekBasedYear());
    }

    private static long yearWeek(LocalDate day, long mode) {
        return 100L * day.get(weeks(mode).weekBasedYear()) + week(day, mode | 2);
    }

    /** The first bit begins weeks on Monday. The third swaps which kind has a whole first week, and which one of four days. */
    private static WeekFields weeks(long mode) {
        boolean monday = (mode & 1) != 0;
        return WeekFields.of(monday ? DayOfWeek.MONDAY : DayOfWeek.SUNDAY, monday == ((mode & 4) == 0) ? 4 : 7);
    }

    /** A time that the clocks skip is taken as the end of the gap, and one that they show twice as the earlier. */
    private static long convert(long micros, ZoneId from, ZoneId to) {
        LocalDateTime shown = LocalDateTime.ofEpochSecond(Math.floorDiv(micros, MICROS), 0, ZoneOffset.UTC);
        ZoneOffsetTransition change = from.getRules().getTransition(shown);
        Instant instant = change != null && change.isGap()
                ? change.getInstant()
                : shown.atZone(from).toInstant();
        if (instant.getEpochSecond() < 1 || instant.getEpochSecond() > LAST_CONVERTED_SECOND) {
            return micros;
        }
        return (instant.getEpochSecond() + to.getRules().getOffset(instant).getTotalSeconds()) * MICROS
                + Math.floorMod(micros, MICROS);
    }

    private static Optional<ZoneId> zone(String name) {
        Matcher offset = OFFSET.matcher(name);
        if (!offset.matches()) {
            return Optional.ofNullable(ZONES.get(name.toLowerCase(Locale.ROOT))).map(ZoneId::of);
        }
        long minutes = (name.startsWith("-") ? -1 : 1) * (60 * group(offset, 2) + group(offset, 3));
        return minutes > -14 * 60 && minutes <= 14 * 60
                ? Optional.of(ZoneOffset.ofTotalSeconds((int) minutes * 60))
                : Optional.empty();
    }

    private static LocalDate day(List<String> arguments) {
        return LocalDate.ofEpochDay(number(arguments, 0));
    }

    private static long number(List<String> arguments, int position) {
        return Long.parseLong(arguments.get(position));
    }

    private static long group(Matcher found, int group) {
        return Long.parseLong(Objects.requireNonNullElse(found.group(group), "0"));
    }

    private static String padded(long number, int digits) {
        return Strings.padStart(Long.toString(number), digits, '0');
    }
}
