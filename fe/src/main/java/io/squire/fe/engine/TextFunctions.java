package io.squire.fe.engine;

import static io.squire.fe.engine.SqlType.BIGINT;
import static io.squire.fe.engine.SqlType.BINARY;
import static io.squire.fe.engine.SqlType.BOOLEAN;
import static io.squire.fe.engine.SqlType.TEXT;

import java.util.List;

/** Functions of text. */
final class TextFunctions {
    /** The engine's memory limit does not count a value while it is being computed. */
    private static final int MAX_GROWTH = 65_536;

    private static final int MAX_UNCHECKED_REPLACEMENT = 8;
    private static final int MAX_PLACES = 30;

    private TextFunctions() {}

    static void addTo(Functions table) {
        table.add("lower lcase", 1, 1, call -> CaseMapping.LOWER.apply(call.text(0)));
        table.add("upper ucase", 1, 1, call -> CaseMapping.UPPER.apply(call.text(0)));
        table.define("length octet_length", BIGINT, "octet_length($1)", BINARY);
        table.define("bit_length", BIGINT, "8 * octet_length($1)", BINARY);
        table.define("char_length character_length", BIGINT, "length($1)", TEXT);
        table.define("ascii", BIGINT, "CAST('0x0' || hex(($1)[1:1]) AS BIGINT)", BINARY);
        table.define("reverse", TEXT, "reverse($1)", TEXT);
        table.add(
                "concat",
                1,
                FunctionTable.MANY,
                call -> Typed.computed(TEXT, Typed.join(" || ", texts(call)), call.arguments()));
        table.add("concat_ws", 2, FunctionTable.MANY, call -> Typed.of(TEXT, "concat_ws($*)", texts(call)));
        table.define("uuid", TEXT, "uuid()");
        table.add("format", 2, 2, call -> {
            int places = call.constantInteger(1, 0, MAX_PLACES);
            return Typed.of(
                    TEXT, "format('{:,." + places + "f}', round($1, " + places + "))", call.as(0, SqlType.DOUBLE));
        });
        addParts(table);
        addSearches(table);
        addGrowing(table);
        addEncodings(table);
    }

    private static void addParts(Functions table) {
        String inside = "CASE WHEN $2 = 0 OR abs($2) > length($1) THEN left($1, 0) ELSE ";
        table.define("substring substr mid", TEXT, inside + "substring($1, $2) END", TEXT, BIGINT);
        table.define(
                "substring substr mid",
                TEXT,
                inside + "substring($1, $2, " + length("$3") + ") END",
                TEXT,
                BIGINT,
                BIGINT);
        table.define("left", TEXT, "left($1, " + length("$2") + ")", TEXT, BIGINT);
        table.define("right", TEXT, "right($1, " + length("$2") + ")", TEXT, BIGINT);
        for (String name : List.of("trim", "ltrim", "rtrim")) {
            table.define(name, TEXT, name + "($1, ' ')", TEXT);
        }
        // These strip a whole text, where DuckDB's strip any of its characters.
        String run = "'(?:' || regexp_escape($2) || ')+'";
        table.define("ltrim", TEXT, "regexp_replace($1, '^' || " + run + ", '')", TEXT, TEXT);
        table.define("rtrim", TEXT, "regexp_replace($1, " + run + " || '$', '')", TEXT, TEXT);
        table.define(
                "trim",
                TEXT,
                "regexp_replace(regexp_replace($1, '^' || " + run + ", ''), " + run + " || '$', '')",
                TEXT,
                TEXT);
        table.define("split_by_string", SqlType.array(TEXT), "string_split($1, $2)", TEXT, TEXT);
        table.define("split_part", TEXT, "string_split($1, $2)[$3]", TEXT, TEXT, BIGINT);
        table.define(
                "substring_index",
                TEXT,
                "CASE WHEN $3 = 0 OR $2 = '' THEN left($1, 0) ELSE list_aggregate(CASE WHEN $3 > 0 THEN string_split($1, $2)[1:$3]"
                        + " ELSE string_split($1, $2)[$3:] END, 'string_agg', $2) END",
                TEXT,
                TEXT,
                BIGINT);
        table.add(
                "elt",
                2,
                FunctionTable.MANY,
                call -> Typed.of(
                        TEXT,
                        "CASE WHEN $1 > 0 THEN ($2)[$1] END",
                        call.integer(0),
                        Typed.of(SqlType.array(TEXT), "[$*]", texts(call).subList(1, call.count()))));
    }

    private static void addSearches(Functions table) {
        collated(table, "instr", BIGINT, "strpos($1, $2)");
        collated(table, "locate", BIGINT, "strpos($2, $1)");
        table.add(
                "locate",
                3,
                3,
                call -> Typed.of(
                        BIGINT,
                        "CASE WHEN $3 < 1 OR strpos(substring($2, $3), $1) = 0 THEN 0 ELSE strpos(substring($2, $3), $1) + $3 - 1 END",
                        key(call, 0),
                        key(call, 1),
                        call.integer(2)));
        collated(table, "starts_with", BOOLEAN, "starts_with($1, $2)");
        collated(table, "ends_with", BOOLEAN, "suffix($1, $2)");
        collated(table, "strcmp", BIGINT, "CAST($1 > $2 AS INT) - CAST($1 < $2 AS INT)");
        collated(
                table,
                "find_in_set",
                BIGINT,
                "CASE WHEN $1 || $2 IS NOT NULL THEN coalesce(list_position(string_split($2, ','), $1), 0) END");
        table.add("field", 2, FunctionTable.MANY, call -> {
            List<Typed> keys = call.operators().comparable(call.arguments());
            return Typed.of(
                    BIGINT,
                    "CASE WHEN $1 IS NULL THEN 0 ELSE coalesce(list_position($2, $1), 0) END",
                    keys.get(0),
                    Typed.of(SqlType.array(keys.get(0).type()), "[$*]", keys.subList(1, keys.size())));
        });
        table.add(
                "regexp_like",
                2,
                2,
                call -> Typed.of(BOOLEAN, "regexp_matches($1, $2, '" + caseOption(call) + "')", texts(call)));
        table.add(
                "regexp_extract",
                3,
                3,
                call -> Typed.of(
                        TEXT,
                        "regexp_extract($1, $2, " + call.constantInteger(2, 0, 9) + ", '" + caseOption(call) + "')",
                        call.text(0),
                        call.text(1)));
    }

    private static void addGrowing(Functions table) {
        table.define("repeat", TEXT, bounded("strlen($1) * CAST($2 AS DOUBLE)", "repeat($1, $2)"), TEXT, BIGINT);
        table.define("space", TEXT, bounded("$1", "repeat(' ', $1)"), BIGINT);
        for (String name : List.of("lpad", "rpad")) {
            table.define(
                    name,
                    TEXT,
                    bounded(
                            "$2",
                            "CASE WHEN $2 >= 0 AND ($3 <> '' OR $2 <= length($1)) THEN " + name
                                    + "($1, CAST($2 AS INT), $3) END"),
                    TEXT,
                    BIGINT,
                    TEXT);
        }
        table.add("replace", 3, 3, call -> replacing(call, "replace($1, $2, $3)", "replace($1, $2, '')"));
        table.add("regexp_replace", 3, 3, call -> {
            String options = ", 'g" + caseOption(call) + "')";
            return replacing(call, "regexp_replace($1, $2, $3" + options, "regexp_replace($1, $2, ''" + options);
        });
    }

    private static void addEncodings(Functions table) {
        table.add(
                "hex",
                1,
                1,
                call -> Typed.of(TEXT, "hex($1)", call.as(0, call.get(0).type().isNumeric() ? BIGINT : BINARY)));
        table.define("unhex", BINARY, "CASE WHEN regexp_full_match($1, '[0-9A-Fa-f]*') THEN from_hex($1) END", TEXT);
        table.define("md5", TEXT, "md5($1)", BINARY);
        table.define("sha sha1", TEXT, "sha1($1)", BINARY);
        table.define("to_base64", TEXT, "to_base64($1)", BINARY);
        table.define("from_base64", BINARY, "from_base64($1)", TEXT);
    }

    /** Replacements are often nested, so a short one goes without the check, which repeats the argument. */
    private static Typed replacing(FunctionCall call, String template, String removal) {
        boolean small = call.get(2)
                .constantText()
                .filter(text -> text.length() <= MAX_UNCHECKED_REPLACEMENT)
                .isPresent();
        String growth = "(strlen($1) - strlen(" + removal + ")) / greatest(1, strlen($2)) * (strlen($3) - strlen($2))";
        return Typed.of(TEXT, small ? template : bounded(growth, template), texts(call));
    }

    private static String bounded(String growth, String template) {
        return "CASE WHEN " + growth + " > " + MAX_GROWTH + " THEN error('A function may add at most " + MAX_GROWTH
                + " characters to a text') WHEN room_for(" + growth + ") IS NOT FALSE THEN " + template + " END";
    }

    /** DuckDB counts a negative length from the other end, and refuses a large one. */
    private static String length(String place) {
        return "CASE WHEN " + place + " < 0 THEN 0 WHEN " + place + " > 2147483647 THEN 2147483647 ELSE " + place
                + " END";
    }

    private static void collated(Functions table, String name, SqlType result, String template) {
        table.add(name, 2, 2, call -> Typed.of(result, template, key(call, 0), key(call, 1)));
    }

    private static Typed key(FunctionCall call, int position) {
        return Collation.of(call.arguments()).key(call.text(position));
    }

    private static String caseOption(FunctionCall call) {
        return Collation.of(call.arguments()).ignoresCase() ? "i" : "c";
    }

    private static List<Typed> texts(FunctionCall call) {
        return call.casts().all(call.arguments(), TEXT);
    }
}
