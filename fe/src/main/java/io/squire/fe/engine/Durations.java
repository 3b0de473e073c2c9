package io.squire.fe.engine;

import static io.squire.fe.engine.SqlType.BIGINT;
import static io.squire.fe.engine.SqlType.DATETIME;
import static io.squire.fe.engine.SqlType.TEXT;

import io.squire.thrift.TTypeKind;
import java.util.List;
import java.util.regex.Pattern;

/**
 * MySQL's TIME as a duration, from -838:59:59 to 838:59:59. The engine's own TIME is only a time of day, so a duration is
 * held as text of a type of its own, and compares by its length.
 */
final class Durations {
    /** No other text has a precision. */
    private static final SqlType TYPE = new SqlType(TTypeKind.TEXT, 1, 0, List.of(), SqlType.Clock.NONE);

    private static final Pattern FRACTION = Pattern.compile("\\.(\\d{1,6})");
    private static final String DATED = "regexp_matches($1, '^ *[0-9]{4}-')";

    private Durations() {}

    static void addTo(Functions table) {
        table.add("timediff", 2, 2, Durations::difference);
        table.add("addtime", 2, 2, call -> shifted(call, '+'));
        table.add("subtime", 2, 2, call -> shifted(call, '-'));
        table.add(
                "timestamp",
                2,
                2,
                call -> Typed.of(
                        DATETIME.withScale(scale(call)),
                        "$1 + to_microseconds($2)",
                        call.as(0, DATETIME),
                        micros(call.get(1), call.casts())));
        table.add("time_to_sec", 1, 1, call -> Typed.of(BIGINT, "$1 // 1000000", micros(call.get(0), call.casts())));
        table.add("sec_to_time", 1, 1, call -> of(seconds(call, 0), numberScale(call.get(0))));
        table.add(
                "maketime",
                3,
                3,
                call -> of(
                        Typed.of(
                                BIGINT,
                                "CASE WHEN $2 BETWEEN 0 AND 59 AND $3 BETWEEN 0 AND 59999999 AND $1 IS NOT NULL THEN CASE WHEN $1 < 0 THEN -1 ELSE 1 END"
                                        + " * ((least(abs($1), 1000) * 60 + $2) * 60000000 + $3) END",
                                call.integer(0),
                                call.integer(1),
                                seconds(call, 2)),
                        numberScale(call.get(2))));
    }

    static boolean is(Typed value) {
        return value.type().withScale(0).equals(TYPE);
    }

    /** A longer one is cut to the range. */
    static Typed of(Typed micros, int scale) {
        return text(TYPE.withScale(scale), micros, scale).collated(Collation.BYTES);
    }

    /** Of a duration, or of any text that spells one. */
    static Typed micros(Typed text) {
        return Typed.of(BIGINT, "mysql_time($1)", text);
    }

    /** Of any value. For a datetime they are those since midnight. */
    static Typed micros(Typed value, Casts casts) {
        SqlType type = value.type();
        return type.is(TTypeKind.TIME) || type.isDayOrMoment()
                ? Typed.of(BIGINT, "epoch_us($1)", casts.to(value, SqlType.TIME))
                : micros(Json.is(value) ? Json.unquoted(value) : casts.to(value, TEXT));
    }

    /** @param function least or greatest */
    static Typed extreme(String function, List<Typed> values) {
        return of(
                Typed.of(
                        BIGINT,
                        function + "($*)",
                        values.stream().map(Durations::micros).toList()),
                values.get(0).type().scale());
    }

    /** The places of the seconds that MySQL gives a value as a time. */
    static int scale(Typed value) {
        if (is(value) || !value.type().isText()) {
            return numberScale(value);
        }
        return value.constantText()
                .map(FRACTION::matcher)
                .map(found -> found.find() ? found.group(1).length() : 0)
                .orElse(SqlType.MICROS);
    }

    /** The same for a number of seconds. */
    static int numberScale(Typed value) {
        SqlType type = value.type();
        return type.isFloating() || (type.isText() && !is(value))
                ? SqlType.MICROS
                : Math.min(type.scale(), SqlType.MICROS);
    }

    private static int scale(FunctionCall call) {
        return Math.max(scale(call.get(0)), scale(call.get(1)));
    }

    private static Typed text(SqlType type, Typed micros, int scale) {
        return Typed.of(type, "mysql_time_text(CAST($1 AS VARCHAR), '" + scale + "')", micros);
    }

    private static Typed seconds(FunctionCall call, int position) {
        return Typed.of(
                BIGINT,
                "CASE WHEN abs($1) > 1e7 THEN sign($1) * 1e13 ELSE round($1 * 1e6) END",
                call.as(position, SqlType.DOUBLE));
    }

    /** NULL unless both are times, both dates or both datetimes. */
    private static Typed difference(FunctionCall call) {
        Typed left = call.get(0);
        Typed right = call.get(1);
        return of(
                Typed.of(
                        BIGINT,
                        "CASE WHEN $1 <> $2 THEN NULL WHEN $1 = 0 THEN $3 - $4 ELSE epoch_us($5) - epoch_us($6) END",
                        form(left),
                        form(right),
                        micros(left, call.casts()),
                        micros(right, call.casts()),
                        datetime(left, call.casts()),
                        datetime(right, call.casts())),
                scale(call));
    }

    /** 0 for a time, 1 for a date and 2 for a datetime. */
    private static Typed form(Typed value) {
        SqlType type = value.type();
        return type.isText()
                ? Typed.of(BIGINT, "CASE WHEN NOT " + DATED + " THEN 0 WHEN contains($1, ':') THEN 2 ELSE 1 END", value)
                : Typed.of(BIGINT, type.is(TTypeKind.DATE) ? "1" : type.isDayOrMoment() ? "2" : "0");
    }

    private static Typed datetime(Typed value, Casts casts) {
        return value.type().isText() || value.type().isDayOrMoment() ? casts.to(value, DATETIME) : Typed.none(DATETIME);
    }

    /** The result is of the first argument's kind. For text that is known only row by row, so it is text too. */
    private static Typed shifted(FunctionCall call, char sign) {
        Typed start = call.get(0);
        Typed step = micros(call.get(1), call.casts());
        Typed time = Typed.of(BIGINT, "$1 " + sign + " $2", micros(start, call.casts()), step);
        Typed moment = Typed.of(
                DATETIME.withScale(scale(call)),
                "$1 " + sign + " to_microseconds($2)",
                datetime(start, call.casts()),
                step);
        if (start.type().isDayOrMoment()) {
            return moment;
        } else if (is(start) || !start.type().isText()) {
            return of(time, scale(call));
        }
        return Typed.of(
                TEXT,
                "CASE WHEN " + DATED + " THEN replace(strftime($2, '%Y-%m-%d %H:%M:%S.%f'), '.000000', '') ELSE $3 END",
                start,
                moment,
                text(TEXT, time, -1));
    }
}
