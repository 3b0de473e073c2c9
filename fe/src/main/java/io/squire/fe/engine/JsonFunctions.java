package io.squire.fe.engine;

import static io.squire.fe.engine.SqlType.BIGINT;
import static io.squire.fe.engine.SqlType.BOOLEAN;
import static io.squire.fe.engine.SqlType.JSON;
import static io.squire.fe.engine.SqlType.TEXT;

import io.squire.thrift.TTypeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** MySQL's functions of JSON. DuckDB's namesakes have other paths and results, so the backend has its own with the prefix {@code mysql_}. */
final class JsonFunctions {
    /** DuckDB follows a path of plain names as MySQL does, and faster than the backend's function. */
    private static final Pattern ONLY_NAMES = Pattern.compile("\\$(?:\\.[A-Za-z_]\\w*+|\\.\"[\\w -]++\")++");

    private static final Typed ROOT = Typed.text("$");

    private JsonFunctions() {}

    static void addTo(Functions table) {
        table.define("json_valid", BOOLEAN, "json_valid($1)", TEXT);
        table.define("json_extract_string get_json_string", TEXT, "json_extract_string($1, $2)", TEXT, TEXT);
        table.define(
                "json_unquote",
                TEXT,
                "CASE WHEN starts_with($1, '\"') AND suffix($1, '\"') AND strlen($1) > 1 THEN json_extract_string($1, '$') ELSE $1 END",
                TEXT);
        table.define("json_quote", TEXT, "to_json($1)", TEXT);
        table.define("json_type", TEXT, "mysql_json_type($1)", TEXT);
        table.define("json_depth", BIGINT, "mysql_json_depth($1)", TEXT);
        table.define("json_pretty", TEXT, "mysql_json_pretty($1)", TEXT);
        table.define("json_value", TEXT, "mysql_json_value($1, $2)", TEXT, TEXT);
        table.define("json_overlaps", BOOLEAN, "mysql_json_overlaps($1, $2)", TEXT, TEXT);
        withOptionalPath(table, "json_length", 1, BIGINT);
        withOptionalPath(table, "json_keys", 1, JSON);
        withOptionalPath(table, "json_contains", 2, BOOLEAN);
        table.add("json_extract", 2, FunctionTable.MANY, JsonFunctions::extract);
        table.add(
                "json_contains_path",
                3,
                FunctionTable.MANY,
                call -> Typed.of(BOOLEAN, "mysql_json_contains_path($*)", call.text(0), call.text(1), paths(call, 2)));
        table.add("json_search", 3, FunctionTable.MANY, JsonFunctions::search);
        table.add(
                "member_of",
                2,
                2,
                call -> Typed.of(BOOLEAN, "mysql_json_overlaps('[' || $1 || ']', $2)", element(call, 0), call.text(1)));
        table.add(
                "json_array",
                0,
                FunctionTable.MANY,
                call -> enclosed('[', ']', IntStream.range(0, call.count()).mapToObj(i -> orNull(call, i))));
        table.add("json_object", 0, FunctionTable.MANY, JsonFunctions::object);
    }

    private static void withOptionalPath(Functions table, String name, int required, SqlType result) {
        table.add(name, required, required + 1, call -> {
            List<Typed> arguments = new ArrayList<>(call.casts().all(call.arguments(), TEXT));
            arguments.add(ROOT);
            return Typed.of(result, "mysql_" + name + "($*)", arguments.subList(0, required + 1));
        });
    }

    private static Typed extract(FunctionCall call) {
        boolean plain = call.count() == 2
                && call.get(1)
                        .constantText()
                        .filter(ONLY_NAMES.asMatchPredicate())
                        .isPresent();
        return plain
                ? Typed.of(JSON, "mysql_json(CAST(json_extract($1, $2) AS VARCHAR))", call.text(0), call.text(1))
                : Typed.of(JSON, "mysql_json_extract($1, $2)", call.text(0), paths(call, 1));
    }

    /** The strings of a document compare by bytes, as they do in a JSON column of MySQL's. */
    private static Typed search(FunctionCall call) {
        String mode = call.constantText(1).toLowerCase(Locale.ROOT);
        if (!mode.equals("one") && !mode.equals("all")) {
            throw call.refusal("argument 2 must be 'one' or 'all'");
        }
        if (call.count() > 3
                && !call.get(3).type().is(TTypeKind.NULL_TYPE)
                && !call.constantText(3).matches("\\\\?")) {
            throw call.refusal("the only escape character is the backslash; pass NULL as argument 4");
        }
        Typed matches = call.operators().like(Typed.column("pair[2]", TEXT, Collation.STATED_BYTES), call.text(2));
        Typed found = Typed.of(
                SqlType.array(TEXT),
                "list_transform(list_filter(CAST(CAST(mysql_json_strings($1, $2) AS JSON) AS VARCHAR[][]), lambda pair: $3), lambda pair: pair[1])",
                call.text(0),
                call.count() > 4 ? paths(call, 4) : Typed.text("[\"$\"]"),
                matches);
        String first = "to_json(($1)[1])";
        return Typed.of(
                JSON,
                mode.equals("one")
                        ? first
                        : "CASE WHEN len($1) > 1 THEN mysql_json(CAST(to_json($1) AS VARCHAR)) ELSE " + first + " END",
                found);
    }

    private static Typed object(FunctionCall call) {
        if (call.count() % 2 != 0) {
            throw call.refusal("it takes pairs of a name and a value");
        }
        return enclosed(
                '{',
                '}',
                IntStream.range(0, call.count() / 2)
                        .mapToObj(i -> Typed.of(
                                TEXT,
                                "coalesce(CAST(to_json($1) AS VARCHAR), error('A name in json_object is NULL')) || ':' || $2",
                                call.text(2 * i),
                                orNull(call, 2 * i + 1))));
    }

    private static Typed enclosed(char open, char close, Stream<Typed> parts) {
        List<Typed> all = parts.toList();
        return Typed.of(
                JSON,
                "mysql_json('" + open + "' || " + (all.isEmpty() ? "''" : "concat_ws(',', $*)") + " || '" + close
                        + "')",
                all);
    }

    private static Typed orNull(FunctionCall call, int position) {
        return Typed.of(JSON, "coalesce($1, 'null')", element(call, position));
    }

    /** An argument as a JSON value. Text is a string, and is not parsed. */
    private static Typed element(FunctionCall call, int position) {
        Typed value = call.get(position);
        return Json.scalar(Json.is(value) || value.type().isNumeric() ? value : call.text(position));
    }

    /** The arguments from a position on, as a JSON array. */
    private static Typed paths(FunctionCall call, int first) {
        return Typed.of(TEXT, "to_json([$*])", call.casts().all(call.arguments().subList(first, call.count()), TEXT));
    }
}
