package io.squire.fe.engine;

import static io.squire.fe.engine.SqlType.BIGINT;
import static io.squire.fe.engine.SqlType.DATE;
import static io.squire.fe.engine.SqlType.DATETIME;
import static io.squire.fe.engine.SqlType.TEXT;
import static io.squire.fe.engine.SqlType.TIME;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import io.squire.thrift.TTypeKind;
import java.util.Optional;
import java.util.regex.Pattern;

/** Functions of dates and times, on the clock of the session's zone. */
final class TimeFunctions {
    private static final SqlType INSTANT = SqlType.of(TTypeKind.TIMESTAMPTZ);

    /** From the letters of MySQL's formats to strftime's. */
    private static final ImmutableMap<String, String> SPECIFIERS = ImmutableMap.copyOf(Splitter.on(',')
            .withKeyValueSeparator('=')
            .split(
                    "a=%a,b=%b,c=%-m,d=%d,e=%-d,f=%f,H=%H,h=%I,I=%I,i=%M,j=%j,k=%-H,l=%-I,M=%B,m=%m,p=%p,r=%I:%M:%S %p,S=%S,s=%S,"
                            + "T=%H:%M:%S,U=%U,v=%V,W=%A,w=%w,x=%G,Y=%Y,y=%y,%=%%"));

    private static final Pattern SPECIFIER = Pattern.compile("%(.?)", Pattern.DOTALL);
    private static final Pattern CLOCK_SPECIFIER = Pattern.compile("%-?[HIMSf]");

    private TimeFunctions() {}

    static void addTo(Functions table) {
        table.add("now current_timestamp localtime localtimestamp sysdate", 0, 0, call -> now(call, DATETIME));
        table.add("curdate current_date", 0, 0, call -> now(call, DATE));
        table.add("curtime current_time", 0, 0, call -> now(call, TIME));
        table.add("utc_timestamp", 0, 0, call -> Typed.of(DATETIME, "$1", now(call, INSTANT)));
        table.add(
                "unix_timestamp",
                0,
                1,
                call -> Typed.of(
                        BIGINT, "floor(epoch($1))", call.count() == 0 ? now(call, INSTANT) : call.as(0, INSTANT)));
        table.add("from_unixtime", 1, 2, call -> {
            Typed time = call.casts().calendar(Typed.of(INSTANT, "make_timestamp($1 * 1000000)", call.integer(0)));
            return call.count() == 1 ? time : formatted(time, call);
        });
        table.define("date to_date", DATE, "$1", DATE);
        table.define("time", TIME, "$1", TIME);
        table.add(
                "timestamp",
                1,
                1,
                call -> call.as(
                        0,
                        DATETIME.withScale(
                                call.casts().calendar(call.get(0)).type().scale())));
        table.add("date_format", 2, 2, call -> formatted(call.as(0, DATETIME), call));
        table.add("str_to_date", 2, 2, call -> {
            String format = format(call);
            SqlType type = CLOCK_SPECIFIER.matcher(format).find()
                    ? DATETIME.withScale(format.contains("%f") ? SqlType.MICROS : 0)
                    : DATE;
            return Typed.of(type, "try_strptime($1, $2)", call.text(0), Typed.text(format));
        });
        addParts(table);
        addArithmetic(table);
    }

    private static void addParts(Functions table) {
        for (CalendarUnit unit : CalendarUnit.values()) {
            table.add(unit == CalendarUnit.DAY ? "day dayofmonth" : unit.word(), 1, 1, call -> part(unit, call, 0));
        }
        table.add("extract", 2, 2, call -> part(CalendarUnit.named(call.constantText(0)), call, 1));
        table.define("dayofweek", BIGINT, "dayofweek($1) + 1", DATE);
        table.define("weekday", BIGINT, "isodow($1) - 1", DATE);
        table.define("dayofyear", BIGINT, "dayofyear($1)", DATE);
        table.define("weekofyear", BIGINT, "weekofyear($1)", DATE);
        table.define("dayname", TEXT, "dayname($1)", DATE);
        table.define("monthname", TEXT, "monthname($1)", DATE);
        table.define("last_day", DATE, "last_day($1)", DATE);
        table.define("to_days", BIGINT, "$1 - DATE '1970-01-01' + 719528", DATE);
    }

    private static void addArithmetic(Functions table) {
        table.define("datediff", BIGINT, "$1 - $2", DATE, DATE);
        table.add("date_add adddate", 2, 2, call -> CalendarUnit.DAY.add(call.get(0), '+', call.get(1), call.casts()));
        table.add("date_sub subdate", 2, 2, call -> CalendarUnit.DAY.add(call.get(0), '-', call.get(1), call.casts()));
        for (CalendarUnit unit : CalendarUnit.values()) {
            table.add(unit.word() + "s_add", 2, 2, call -> unit.add(call.get(0), '+', call.get(1), call.casts()));
            table.add(unit.word() + "s_sub", 2, 2, call -> unit.add(call.get(0), '-', call.get(1), call.casts()));
        }
        table.add(
                "timestampadd",
                3,
                3,
                call -> CalendarUnit.named(call.constantText(0)).add(call.get(2), '+', call.get(1), call.casts()));
        table.add(
                "timestampdiff",
                3,
                3,
                call -> Typed.of(
                        BIGINT,
                        "date_sub('" + CalendarUnit.named(call.constantText(0)).word() + "', $1, $2)",
                        call.as(1, DATETIME),
                        call.as(2, DATETIME)));
        table.add("date_trunc", 2, 2, call -> {
            // Doris takes the unit on either side.
            int unit = call.get(1)
                            .constantText()
                            .filter(text -> text.matches("[A-Za-z]+"))
                            .isPresent()
                    ? 1
                    : 0;
            Typed time = call.casts().calendar(call.get(1 - unit));
            return Typed.of(
                    time.type(),
                    "date_trunc('" + CalendarUnit.named(call.constantText(unit)).word() + "', $1)",
                    time);
        });
    }

    private static Typed now(FunctionCall call, SqlType type) {
        return call.casts().to(Typed.of(call.environment().function("now").orElseThrow()), type);
    }

    private static Typed part(CalendarUnit unit, FunctionCall call, int position) {
        Typed time = call.as(position, unit.compareTo(CalendarUnit.DAY) < 0 ? TIME : DATE);
        return Typed.of(
                BIGINT,
                switch (unit) {
                    case MICROSECOND -> "microsecond($1) % 1000000";
                    case WEEK -> "strftime($1, '%U')";
                    default -> unit.word() + "($1)";
                },
                time);
    }

    private static Typed formatted(Typed time, FunctionCall call) {
        return Typed.of(TEXT, "strftime($1, $2)", time, Typed.text(format(call)));
    }

    private static String format(FunctionCall call) {
        return SPECIFIER
                .matcher(call.constantText(1))
                .replaceAll(found -> Optional.ofNullable(SPECIFIERS.get(found.group(1)))
                        .orElseThrow(() -> call.refusal("the format " + found.group() + " is not supported")));
    }
}
