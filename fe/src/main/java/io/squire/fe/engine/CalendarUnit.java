package io.squire.fe.engine;

import io.squire.fe.error.SqlException;
import io.squire.thrift.TTypeKind;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A unit of date arithmetic. DuckDB knows each by the same name. */
enum CalendarUnit {
    MICROSECOND,
    SECOND,
    MINUTE,
    HOUR,
    DAY,
    WEEK,
    MONTH,
    QUARTER,
    YEAR;

    static CalendarUnit named(String name) {
        return Stream.of(values())
                .filter(unit -> unit.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() ->
                        SqlException.generic("Unknown unit of time '" + name + "'; use one of " + List.of(values())));
    }

    String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** A date stays a date if whole days are added. */
    Typed add(Typed time, char sign, Typed amount, Casts casts) {
        Typed start = casts.calendar(time);
        boolean fraction =
                this == MICROSECOND || (this == SECOND && !amount.type().isWhole());
        SqlType type = compareTo(DAY) >= 0
                ? start.type()
                : SqlType.DATETIME.withScale(
                        fraction ? SqlType.MICROS : start.type().scale());
        SqlType count =
                this == SECOND ? SqlType.DOUBLE : compareTo(DAY) >= 0 ? SqlType.of(TTypeKind.INT) : SqlType.BIGINT;
        return Typed.of(type, "$1 " + sign + " to_" + word() + "s($2)", start, casts.to(amount, count));
    }
}
