package io.squire.fe.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.squire.fe.expr.TimeText;
import io.squire.thrift.TTypeKind;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.Locale;

/** The functions of time that LanceDB's clients send. A timestamptz is read on the clock of its column's zone. */
final class LanceDbTimeFunctions {
    private static final SqlType NAIVE = SqlType.DATETIME.withScale(SqlType.MICROS);

    /** DuckDB's microsecond includes the seconds, as DataFusion's does. */
    private static final ImmutableMap<String, String> PARTS = ImmutableMap.<String, String>builder()
            .put("year", "year($1)")
            .put("isoyear", "isoyear($1)")
            .put("quarter", "quarter($1)")
            .put("month", "month($1)")
            .put("week", "weekofyear($1)")
            .put("day", "day($1)")
            .put("doy", "dayofyear($1)")
            .put("dow", "dayofweek($1)")
            .put("hour", "hour($1)")
            .put("minute", "minute($1)")
            .put("second", "second($1)")
            .put("millisecond", "millisecond($1)")
            .put("microsecond", "microsecond($1)")
            .put("epoch", "epoch_us($1) / 1e6")
            .buildOrThrow();

    private static final ImmutableList<String> SHORT_UNITS =
            ImmutableList.of("microsecond", "millisecond", "second", "minute", "hour");
    private static final ImmutableList<String> UNITS = ImmutableList.<String>builder()
            .addAll(SHORT_UNITS)
            .add("day", "week", "month", "quarter", "year")
            .build();

    /** Its groups are the date with the time, and the offset's sign, hours and minutes. */
    private static final String RFC_3339 =
            "'^(\\d{4}-\\d\\d-\\d\\d(?:[ T]\\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?)?) ?(?:Z|([+-])(\\d\\d):?(\\d\\d)?)?\\z'";

    private static final String PARSED =
            ("CASE WHEN NOT regexp_matches($1, @) THEN error('to_timestamp met text that is no time;"
                            + " it takes the form 2025-01-31T12:00:00Z, and the time and the offset may be left out')"
                            + " ELSE CAST(regexp_extract($1, @, 1) AS TIMESTAMP)"
                            + " - to_minutes(CAST(regexp_extract($1, @, 2) || '1' AS INT)"
                            + " * (60 * CAST('0' || regexp_extract($1, @, 3) AS INT) + CAST('0' || regexp_extract($1, @, 4) AS INT))) END")
                    .replace("@", RFC_3339);

    private LanceDbTimeFunctions() {}

    static void addTo(Functions table) {
        table.addOfLanceDb("date_part", 2, LanceDbTimeFunctions::part);
        table.addOfLanceDb("date_trunc", 2, call -> marked(truncated(call)));
        table.addOfLanceDb("to_timestamp", 1, call -> marked(timestamp(call)));
    }

    private static Typed part(FunctionCall call) {
        String part = word(call, PARTS.keySet());
        boolean ofClock = call.get(1).type().is(TTypeKind.TIME) && SHORT_UNITS.contains(part);
        Typed time = ofClock ? call.get(1) : moment(call, 1);
        String template = requireNonNull(PARTS.get(part));
        return part.equals("epoch")
                ? Typed.of(SqlType.DOUBLE, template, time)
                : Typed.of(SqlType.of(TTypeKind.INT), template, ofClock ? time : local(time));
    }

    private static Typed truncated(FunctionCall call) {
        String unit = word(call, UNITS);
        Typed time = moment(call, 1);
        Typed local = local(time);
        Typed start = Typed.of(NAIVE, "date_trunc('" + unit + "', $1)", local);
        if (!time.type().is(TTypeKind.TIMESTAMPTZ)) {
            return start;
        }
        // An hour that the clock shows twice keeps its offset.
        return SHORT_UNITS.contains(unit)
                ? Typed.of(
                        time.type(), "make_timestamp(epoch_us($1) - epoch_us($2) + epoch_us($3))", time, local, start)
                : new Casts(time.type().zone()).to(start, time.type());
    }

    /** A number counts seconds. */
    private static Typed timestamp(FunctionCall call) {
        Typed value = call.get(0);
        if (value.type().isWhole() && !value.type().is(TTypeKind.BOOLEAN)) {
            return Typed.of(NAIVE, "make_timestamp($1 * 1000000)", call.integer(0));
        }
        if (value.type().isFloating() || value.type().is(TTypeKind.DECIMAL)) {
            return Typed.of(
                    NAIVE, "make_timestamp(CAST(floor(trunc($1 * 1e9) / 1000) AS BIGINT))", call.as(0, SqlType.DOUBLE));
        }
        return Typed.of(NAIVE, "$1", moment(call, 0));
    }

    /** A timestamptz stays one. Text with an offset gives the time in UTC. */
    private static Typed moment(FunctionCall call, int position) {
        Typed value = call.get(position);
        SqlType type = value.type();
        if (type.is(TTypeKind.TEXT)) {
            return value.literal()
                    .map(text -> Casts.moment(TimeText.parse(text).instant(ZoneOffset.UTC), NAIVE))
                    .orElseGet(() -> Typed.of(NAIVE, PARSED, value));
        }
        if (!type.isDayOrMoment() && !type.is(TTypeKind.NULL_TYPE)) {
            throw call.refusal("argument " + (position + 1) + " is of type " + type + "; give a date or a timestamp");
        }
        return type.is(TTypeKind.TIMESTAMPTZ) ? value : call.as(position, NAIVE);
    }

    private static Typed local(Typed moment) {
        return new Casts(moment.type().zone()).to(moment, NAIVE);
    }

    private static Typed marked(Typed time) {
        return Typed.column(time.sql(), time.type().comparedInStoredZone(), time.collation());
    }

    /** The first argument, which is one of the known words, or its plural. */
    private static String word(FunctionCall call, Collection<String> known) {
        String given = call.constantText(0).toLowerCase(Locale.ROOT);
        return known.stream()
                .filter(word -> given.equals(word) || given.equals(word + "s"))
                .findFirst()
                .orElseThrow(() -> call.refusal("Squire lacks this unit; use one of " + String.join(", ", known)));
    }
}
