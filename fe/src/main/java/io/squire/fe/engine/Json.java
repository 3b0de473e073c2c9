package io.squire.fe.engine;

import io.squire.fe.error.SqlException;
import io.squire.thrift.TTypeKind;
import java.util.List;

/** The engine holds JSON as text. These make it compare, sort and group by its values, as in MySQL. */
final class Json {
    private Json() {}

    static boolean is(Typed value) {
        return value.type().is(TTypeKind.JSON);
    }

    static boolean isArray(Typed array) {
        return array.type().member(0).is(TTypeKind.JSON);
    }

    static boolean isAmong(List<Typed> values) {
        return values.stream().anyMatch(Json::is);
    }

    /** What a value is when it meets JSON. Text is a string there, and is not parsed. */
    static Typed scalar(Typed value) {
        SqlType type = value.type();
        if (is(value) || type.is(TTypeKind.NULL_TYPE)) {
            return Typed.of(SqlType.JSON, "$1", value);
        }
        if (!type.isText() && !type.isNumeric()) {
            throw SqlException.generic(
                    "JSON cannot be compared with a value of type " + type + "; CAST the JSON value to that type");
        }
        return Typed.of(SqlType.JSON, "to_json($1)", value);
    }

    /** For a conversion to a number. */
    static Typed numberText(Typed json) {
        return Typed.of(
                SqlType.TEXT,
                "CASE trim($1) WHEN 'true' THEN '1' WHEN 'false' THEN '0' ELSE $2 END",
                json,
                unquoted(json));
    }

    static Typed unquoted(Typed json) {
        return Typed.of(SqlType.TEXT, "json_extract_string($1, '$')", json);
    }

    /** What to compare in place of text that stands for a JSON value or a duration. A value of another type stays. */
    static Typed sortKey(Typed value) {
        if (Durations.is(value)) {
            return Durations.micros(value);
        }
        return is(value) ? Typed.of(SqlType.TEXT, "json_sort_key($1)", value).collated(Collation.STATED_BYTES) : value;
    }

    /** The one spelling that all equal JSON values get. A value of another type stays. */
    static Typed canonical(Typed value) {
        return is(value) ? Typed.of(SqlType.JSON, "json_canonical($1)", value) : value;
    }

    /** Of each element of an array that meets JSON. */
    static Typed sortKeys(Typed array) {
        Typed key = sortKey(scalar(Typed.column("part", array.type().member(0), array.collation())));
        return Typed.of(SqlType.array(SqlType.TEXT), "list_transform($1, lambda part: $2)", array, key);
    }

    /** An array of JSON values in their order. */
    static Typed sorted(Typed array, boolean ascending, boolean nullsFirst) {
        // Every key lies between these two.
        String none = ascending == nullsFirst ? "''" : "'~'";
        return Typed.of(
                array.type(),
                "list_transform(list_sort(list_transform($1, lambda part: {'k': coalesce(json_sort_key(part), " + none
                        + "), 'v': part}), '" + (ascending ? "ASC" : "DESC") + "'), lambda pair: pair.v)",
                array);
    }

    /** The least or the greatest element of an array of JSON values, apart from NULL. */
    static Typed extreme(Typed array, boolean least) {
        return Typed.of(SqlType.JSON, "list_extract($1, 1)", sorted(array, least, false));
    }
}
