package io.squire.fe.engine;

import static io.squire.fe.engine.SqlType.DATE;
import static io.squire.fe.engine.SqlType.DATETIME;
import static io.squire.fe.engine.SqlType.TEXT;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.squire.thrift.TTypeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Prints and reads dates and times by MySQL's formats. */
final class TimeFormats {
    /** From the letters of MySQL's formats to strftime's. */
    private static final ImmutableMap<String, String> SPECIFIERS = pairs(
            "a=%a,b=%b,c=%-m,d=%d,e=%-d,f=%f,H=%H,h=%I,I=%I,i=%M,j=%j,k=%-H,l=%-I,M=%B,m=%m,p=%p,r=%I:%M:%S %p,S=%S,s=%S,"
                    + "T=%H:%M:%S,U=%U,v=%V,W=%A,w=%w,x=%G,Y=%Y,y=%y,%=%%");

    /** What strftime lacks, as SQL over the datetime. */
    private static final ImmutableMap<String, String> OF_DATES = ImmutableMap.of(
            "D",
            "day($1) || CASE WHEN day($1) IN (1, 21, 31) THEN 'st' WHEN day($1) IN (2, 22) THEN 'nd' WHEN day($1) IN (3, 23) THEN 'rd' ELSE 'th' END",
            "u",
            "lpad(" + TimeFunctions.week("mysql_week", "$1", "1") + ", 2, '0')",
            "V",
            "right(" + TimeFunctions.week("mysql_yearweek", "$1", "0") + ", 2)",
            "X",
            "lpad(left(" + TimeFunctions.week("mysql_yearweek", "$1", "0") + ", -2), 4, '0')");

    /** What differs for a duration, as SQL over a datetime so long after the epoch. It has a date of zeros, and no names. */
    private static final ImmutableMap<String, String> OF_DURATIONS = ImmutableMap.<String, String>builder()
            .put("H", "printf('%02d', epoch_us($1) // 3600000000)")
            .put("k", "CAST(epoch_us($1) // 3600000000 AS VARCHAR)")
            .put("T", "printf('%02d', epoch_us($1) // 3600000000) || strftime($1, ':%M:%S')")
            .putAll(pairs("Y='0000',y='00',m='00',d='00',c='0',e='0'"))
            .putAll(Maps.toMap(Splitter.on(' ').split("a b D j M U u V v W w X x"), letter -> "NULL"))
            .buildOrThrow();

    /** For each standard, the formats of a date, a time and a datetime. */
    private static final ImmutableMap<String, String> STANDARDS = pairs("usa=%m.%d.%Y|%h:%i:%s %p|%Y-%m-%d %H.%i.%s,"
            + "jis=%Y-%m-%d|%H:%i:%s|%Y-%m-%d %H:%i:%s,iso=%Y-%m-%d|%H:%i:%s|%Y-%m-%d %H:%i:%s,"
            + "eur=%d.%m.%Y|%H.%i.%s|%Y-%m-%d %H.%i.%s,internal=%Y%m%d|%H%i%s|%Y%m%d%H%i%s");

    private static final Pattern SPECIFIER = Pattern.compile("%(.?)", Pattern.DOTALL);
    private static final Pattern CLOCK_SPECIFIER = Pattern.compile("%-?[HIMSf]");
    private static final Pattern DAY_SPECIFIER = Pattern.compile("%-?[abmdjBUVAwGYy]");

    private TimeFormats() {}

    static void addTo(Functions table) {
        table.add("date_format", 2, 2, call -> formatted(call.as(0, DATETIME), call));
        table.add("time_format", 2, 2, call -> {
            Typed micros = Durations.micros(call.get(0), call.casts());
            Typed printed = print(Typed.of(DATETIME, "make_timestamp(abs($1))", micros), call, OF_DURATIONS);
            return Typed.of(TEXT, "CASE WHEN $1 < 0 THEN '-' WHEN $1 >= 0 THEN '' END || $2", micros, printed);
        });
        table.add("str_to_date", 2, 2, TimeFormats::parse);
        table.add("get_format", 2, 2, call -> {
            int kind = switch (call.constantText(0).toLowerCase(Locale.ROOT)) {
                case "date" -> 0;
                case "time" -> 1;
                case "datetime", "timestamp" -> 2;
                default -> throw call.refusal("argument 1 must be DATE, TIME or DATETIME");
            };
            return format(call)
                    .map(standard -> STANDARDS.get(standard.toLowerCase(Locale.ROOT)))
                    .map(formats ->
                            Typed.text(Splitter.on('|').splitToList(formats).get(kind)))
                    .orElse(Typed.NULL);
        });
    }

    /** By the format in the call's second argument. */
    static Typed formatted(Typed datetime, FunctionCall call) {
        return print(datetime, call, OF_DATES);
    }

    private static Typed print(Typed datetime, FunctionCall call, Map<String, String> own) {
        String format = format(call).orElse("");
        List<Typed> pieces = new ArrayList<>();
        StringBuilder run = new StringBuilder();
        Matcher found = SPECIFIER.matcher(format);
        while (found.find()) {
            String letter = found.group(1).isEmpty() ? "%" : found.group(1);
            String sql = own.get(letter);
            // Any other letter stands for itself.
            found.appendReplacement(
                    run, sql == null ? Matcher.quoteReplacement(SPECIFIERS.getOrDefault(letter, letter)) : "");
            if (sql != null) {
                flush(datetime, run, pieces);
                pieces.add(Typed.of(TEXT, sql, datetime));
                Typed.checkLength((long) pieces.size() * datetime.sql().length());
            }
        }
        flush(datetime, found.appendTail(run), pieces);
        return pieces.isEmpty() ? Typed.none(TEXT) : Typed.computed(TEXT, Typed.join(" || ", pieces), pieces);
    }

    private static void flush(Typed datetime, StringBuilder run, List<Typed> pieces) {
        if (!run.isEmpty()) {
            pieces.add(Typed.of(TEXT, "strftime($1, $2)", datetime, Typed.text(run.toString())));
            run.setLength(0);
        }
    }

    private static Typed parse(FunctionCall call) {
        String format = SPECIFIER
                .matcher(call.constantText(1))
                .replaceAll(found -> Optional.ofNullable(SPECIFIERS.get(found.group(1)))
                        .orElseThrow(() -> call.refusal("the format " + found.group() + " is not supported")));
        SqlType type = !CLOCK_SPECIFIER.matcher(format).find()
                ? DATE
                : (DAY_SPECIFIER.matcher(format).find() ? DATETIME : SqlType.TIME)
                        .withScale(format.contains("%f") ? SqlType.MICROS : 0);
        return Typed.of(type, "try_strptime($1, $2)", call.text(0), Typed.text(format));
    }

    /** Empty for NULL. */
    private static Optional<String> format(FunctionCall call) {
        return call.get(1).type().is(TTypeKind.NULL_TYPE) ? Optional.empty() : Optional.of(call.constantText(1));
    }

    private static ImmutableMap<String, String> pairs(String text) {
        return ImmutableMap.copyOf(Splitter.on(',').withKeyValueSeparator('=').split(text));
    }
}
