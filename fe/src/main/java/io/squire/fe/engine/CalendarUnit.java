package io.squire.fe.engine;

import io.squire.fe.error.SqlException;
import io.squire.thrift.TTypeKind;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * A unit of date arithmetic: one field such as DAY, or a run of fields such as DAY_SECOND.
 *
 * @param fields the largest first
 */
record CalendarUnit(List<Field> fields) {
    /** DuckDB knows each by the same name. */
    enum Field {
        MICROSECOND,
        SECOND,
        MINUTE,
        HOUR,
        DAY,
        WEEK,
        MONTH,
        QUARTER,
        YEAR;

        static Field named(String name) {
            return Stream.of(values())
                    .filter(unit -> unit.name().equalsIgnoreCase(name.replaceFirst("(?i)^sql_tsi_", "")))
                    .findFirst()
                    .orElseThrow(() -> SqlException.generic(
                            "Unknown unit of time '" + name + "'; use one of " + List.of(values())));
        }

        String word() {
            return name().toLowerCase(Locale.ROOT);
        }

        boolean isBelowDay() {
            return compareTo(DAY) < 0;
        }

        /** A date stays a date if whole days are added, and a time becomes a duration. */
        Typed add(Typed time, char sign, Typed amount, Casts casts) {
            boolean fraction =
                    this == MICROSECOND || (this == SECOND && !amount.type().isWhole());
            SqlType count = this == SECOND ? SqlType.DOUBLE : isBelowDay() ? SqlType.BIGINT : SqlType.of(TTypeKind.INT);
            String step = "to_" + word() + "s($2)";
            if (isBelowDay() && (Durations.is(time) || time.type().is(TTypeKind.TIME))) {
                return Durations.of(
                        Typed.of(
                                SqlType.BIGINT,
                                "$1 " + sign + " epoch_us(" + step + ")",
                                Durations.micros(time, casts),
                                casts.to(amount, count)),
                        fraction ? SqlType.MICROS : Durations.scale(time));
            }
            Typed start = casts.calendar(time);
            SqlType type = isBelowDay()
                    ? SqlType.DATETIME.withScale(
                            fraction ? SqlType.MICROS : start.type().scale())
                    : start.type();
            return Typed.of(type, "$1 " + sign + " " + step, start, casts.to(amount, count));
        }

        /** How many make one of the field before it in a run. */
        private int radix() {
            return switch (this) {
                case MICROSECOND -> 1_000_000;
                case SECOND, MINUTE -> 60;
                case HOUR -> 24;
                default -> 12;
            };
        }

        /** Its value in a time, without a sign. */
        Typed of(Typed time, Casts casts) {
            if (!isBelowDay()) {
                return Typed.of(
                        SqlType.BIGINT,
                        this == WEEK ? "strftime($1, '%U')" : word() + "($1)",
                        casts.to(time, SqlType.DATE));
            }
            return Typed.of(
                    SqlType.BIGINT,
                    switch (this) {
                        case MICROSECOND -> "abs($1) % 1000000";
                        case SECOND -> "abs($1) // 1000000 % 60";
                        case MINUTE -> "abs($1) // 60000000 % 60";
                        default -> "abs($1) // 3600000000";
                    },
                    Durations.micros(time, casts));
        }
    }

    static CalendarUnit named(String name) {
        List<Field> clock = List.of(Field.DAY, Field.HOUR, Field.MINUTE, Field.SECOND, Field.MICROSECOND);
        for (List<Field> run : List.of(clock, List.of(Field.YEAR, Field.MONTH))) {
            for (int first = 0; first < run.size(); first++) {
                for (int last = first + 1; last < run.size(); last++) {
                    if (name.equalsIgnoreCase(run.get(first) + "_" + run.get(last))) {
                        return new CalendarUnit(run.subList(first, last + 1));
                    }
                }
            }
        }
        return new CalendarUnit(List.of(Field.named(name)));
    }

    /** The amount of a run is text with a number for each field. If it has fewer, they are those of the last fields. */
    Typed add(Typed time, char sign, Typed amount, Casts casts) {
        Field last = fields.get(fields.size() - 1);
        if (fields.size() == 1) {
            return last.add(time, sign, amount, casts);
        }
        String numbers = "regexp_extract_all($1, '[0-9]+')";
        String total = "0";
        for (int i = 0; i < fields.size(); i++) {
            String digits = numbers + "[" + (i - fields.size()) + "]";
            // Microseconds are written as a fraction.
            String number = fields.get(i) == Field.MICROSECOND
                    ? "rpad(" + digits + ", greatest(6, CAST(length(" + digits + ") AS INT)), '0')"
                    : digits;
            total = "(" + total + ") * " + fields.get(i).radix() + " + coalesce(CAST(" + number + " AS BIGINT), 0)";
        }
        return last.add(
                time,
                sign,
                Typed.of(
                        SqlType.BIGINT,
                        "CASE WHEN len(" + numbers + ") <= " + fields.size()
                                + " THEN CASE WHEN starts_with(ltrim($1), '-') THEN -1 ELSE 1 END * (" + total
                                + ") END",
                        casts.to(amount, SqlType.TEXT)),
                casts);
    }

    /** The digits of the fields in a row, with the sign of a negative duration. */
    Typed extract(Typed time, Casts casts) {
        Typed digits = fields.get(0).of(time, casts);
        for (Field field : fields.subList(1, fields.size())) {
            digits = Typed.of(
                    SqlType.BIGINT,
                    "$1 * " + (field == Field.MICROSECOND ? 1_000_000 : 100) + " + $2",
                    digits,
                    field.of(time, casts));
        }
        return fields.get(0).isBelowDay() && time.type().isText()
                ? Typed.of(SqlType.BIGINT, "sign($1) * $2", Durations.micros(time, casts), digits)
                : digits;
    }
}
