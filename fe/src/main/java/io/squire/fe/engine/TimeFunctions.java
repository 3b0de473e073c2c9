package io.squire.fe.engine;

import static io.squire.fe.engine.SqlType.BIGINT;
import static io.squire.fe.engine.SqlType.DATE;
import static io.squire.fe.engine.SqlType.DATETIME;
import static io.squire.fe.engine.SqlType.TEXT;
import static io.squire.fe.engine.SqlType.TIME;

import io.squire.fe.engine.CalendarUnit.Field;
import io.squire.thrift.TTypeKind;

/** Functions of dates and times, on the clock of the session's zone. */
final class TimeFunctions {
    private static final SqlType INSTANT = SqlType.of(TTypeKind.TIMESTAMPTZ);

    /** The number that MySQL gives 1970-01-01, counting from the year 0. */
    private static final int EPOCH_DAY = 719_528;

    private TimeFunctions() {}

    static void addTo(Functions table) {
        table.add(
                "now current_timestamp localtime localtimestamp sysdate",
                0,
                1,
                call -> now(call, withPlaces(DATETIME, call)));
        table.add("curdate current_date", 0, 0, call -> now(call, DATE));
        table.add("curtime current_time", 0, 1, call -> now(call, withPlaces(TIME, call)));
        table.add("utc_timestamp", 0, 1, call -> Typed.of(withPlaces(DATETIME, call), "$1", now(call, INSTANT)));
        table.add("utc_date", 0, 0, call -> Typed.of(DATE, "$1", now(call, INSTANT)));
        table.add("utc_time", 0, 1, call -> Typed.of(withPlaces(TIME, call), "$1", now(call, INSTANT)));
        table.add(
                "convert_tz",
                3,
                3,
                call -> Typed.of(
                        DATETIME.withScale(Durations.scale(call.get(0))),
                        "make_timestamp(CAST(mysql_convert_tz(CAST(epoch_us($1) AS VARCHAR), $2, $3) AS BIGINT))",
                        call.as(0, DATETIME),
                        zone(call, 1),
                        zone(call, 2)));
        table.add(
                "unix_timestamp",
                0,
                1,
                call -> Typed.of(
                        BIGINT, "floor(epoch($1))", call.count() == 0 ? now(call, INSTANT) : call.as(0, INSTANT)));
        table.add("from_unixtime", 1, 2, call -> {
            int scale = Durations.numberScale(call.get(0));
            Typed seconds =
                    scale == 0 ? call.integer(0) : call.as(0, SqlType.decimal(SqlType.MAX_DIGITS, SqlType.MICROS));
            Typed time = call.casts()
                    .calendar(Typed.of(
                            INSTANT.withScale(scale), "make_timestamp(CAST($1 * 1000000 AS BIGINT))", seconds));
            return call.count() == 1 ? time : TimeFormats.formatted(time, call);
        });
        table.define("date to_date", DATE, "$1", DATE);
        table.add(
                "time",
                1,
                1,
                call -> Durations.is(call.get(0))
                        ? call.get(0)
                        : call.as(0, TIME.withScale(call.get(0).type().scale())));
        table.add(
                "timestamp",
                1,
                1,
                call -> call.as(
                        0,
                        DATETIME.withScale(
                                call.casts().calendar(call.get(0)).type().scale())));
        addParts(table);
        addNumbers(table);
        addArithmetic(table);
    }

    private static void addParts(Functions table) {
        for (Field unit : Field.values()) {
            table.add(
                    unit == Field.DAY ? "day dayofmonth" : unit.word(),
                    1,
                    1,
                    call -> unit.of(call.get(0), call.casts()));
        }
        table.add(
                "extract",
                2,
                2,
                call -> CalendarUnit.named(call.constantText(0)).extract(call.get(1), call.casts()));
        table.define("week", BIGINT, week("mysql_week", "$1", "coalesce($2, 0)"), DATE, BIGINT);
        table.define("yearweek", BIGINT, week("mysql_yearweek", "$1", "0"), DATE);
        table.define("yearweek", BIGINT, week("mysql_yearweek", "$1", "coalesce($2, 0)"), DATE, BIGINT);
        table.define("dayofweek", BIGINT, "dayofweek($1) + 1", DATE);
        table.define("weekday", BIGINT, "isodow($1) - 1", DATE);
        table.define("dayofyear", BIGINT, "dayofyear($1)", DATE);
        table.define("weekofyear", BIGINT, "weekofyear($1)", DATE);
        table.define("dayname", TEXT, "dayname($1)", DATE);
        table.define("monthname", TEXT, "monthname($1)", DATE);
        table.define("last_day", DATE, "last_day($1)", DATE);
    }

    /** Dates from and to numbers. Such a date is NULL outside the years 1 to 9999. */
    private static void addNumbers(Functions table) {
        table.define("to_days", BIGINT, "$1 - DATE '1970-01-01' + " + EPOCH_DAY, DATE);
        table.define("to_seconds", BIGINT, "floor(epoch($1)) + 86400 * CAST(" + EPOCH_DAY + " AS BIGINT)", DATETIME);
        table.define(
                "from_days",
                DATE,
                "CASE WHEN $1 BETWEEN 366 AND 3652424 THEN DATE '1970-01-01' + CAST($1 - " + EPOCH_DAY + " AS INT) END",
                BIGINT);
        table.add(
                "makedate",
                2,
                2,
                call -> Typed.of(
                        DATE,
                        "CASE WHEN $1 <= DATE '9999-12-31' THEN $1 END",
                        Typed.of(
                                DATE,
                                "CASE WHEN $1 BETWEEN 0 AND 9999 AND $2 BETWEEN 1 AND 3652424 THEN make_date($1, 1, 1) + CAST($2 - 1 AS INT) END",
                                withCentury(call.integer(0)),
                                call.integer(1))));
        table.add(
                "period_add",
                2,
                2,
                call -> Typed.of(
                        BIGINT,
                        "$1 // 12 * 100 + $1 % 12 + 1",
                        Typed.of(BIGINT, "$1 + $2", months(call, 0), call.integer(1))));
        table.add("period_diff", 2, 2, call -> Typed.of(BIGINT, "$1 - $2", months(call, 0), months(call, 1)));
    }

    private static void addArithmetic(Functions table) {
        table.define("datediff", BIGINT, "$1 - $2", DATE, DATE);
        table.add("date_add adddate", 2, 2, call -> Field.DAY.add(call.get(0), '+', call.get(1), call.casts()));
        table.add("date_sub subdate", 2, 2, call -> Field.DAY.add(call.get(0), '-', call.get(1), call.casts()));
        for (Field unit : Field.values()) {
            table.add(unit.word() + "s_add", 2, 2, call -> unit.add(call.get(0), '+', call.get(1), call.casts()));
            table.add(unit.word() + "s_sub", 2, 2, call -> unit.add(call.get(0), '-', call.get(1), call.casts()));
        }
        table.add(
                "timestampadd",
                3,
                3,
                call -> Field.named(call.constantText(0)).add(call.get(2), '+', call.get(1), call.casts()));
        table.add(
                "timestampdiff",
                3,
                3,
                call -> Typed.of(
                        BIGINT,
                        "date_sub('" + Field.named(call.constantText(0)).word() + "', $1, $2)",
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
                    "date_trunc('" + Field.named(call.constantText(unit)).word() + "', $1)",
                    time);
        });
    }

    private static Typed now(FunctionCall call, SqlType type) {
        return call.casts().to(Typed.of(call.environment().function("now").orElseThrow()), type);
    }

    /** SQL that calls one of the backend's functions of weeks, and gives text. */
    static String week(String function, String date, String mode) {
        return function + "(CAST(CAST(" + date + " AS DATE) - DATE '1970-01-01' AS VARCHAR), CAST(" + mode
                + " AS VARCHAR))";
    }

    /** With the places of the seconds that the call's argument asks for. */
    private static SqlType withPlaces(SqlType type, FunctionCall call) {
        return call.count() == 0 ? type : type.withScale(call.constantInteger(0, 0, SqlType.MICROS));
    }

    /** Squire's system is on UTC. */
    private static Typed zone(FunctionCall call, int position) {
        return Typed.of(TEXT, "CASE upper($1) WHEN 'SYSTEM' THEN 'UTC' ELSE $1 END", call.text(position));
    }

    /** A year of two digits lies between 1970 and 2069. */
    private static Typed withCentury(Typed year) {
        return Typed.of(
                BIGINT, "$1 + CASE WHEN $1 NOT BETWEEN 0 AND 99 THEN 0 WHEN $1 < 70 THEN 2000 ELSE 1900 END", year);
    }

    /** The months from the year 0 to a period, which is written YYMM or YYYYMM. */
    private static Typed months(FunctionCall call, int position) {
        Typed period = call.integer(position);
        return Typed.of(
                BIGINT,
                "CASE WHEN $1 % 100 NOT BETWEEN 1 AND 12 THEN error('A period must be YYMM or YYYYMM') ELSE $2 * 12 + $1 % 100 - 1 END",
                period,
                withCentury(Typed.of(BIGINT, "$1 // 100", period)));
    }
}
