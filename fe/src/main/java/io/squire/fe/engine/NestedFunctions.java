package io.squire.fe.engine;

import static io.squire.fe.engine.SqlType.BIGINT;
import static io.squire.fe.engine.SqlType.BOOLEAN;
import static io.squire.fe.engine.SqlType.DOUBLE;
import static io.squire.fe.engine.SqlType.TEXT;

import com.google.common.collect.Lists;
import io.squire.common.Spelling;
import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Expressions;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Name;
import io.squire.thrift.TTypeKind;
import java.util.List;
import java.util.Optional;

/** Functions of arrays, vectors, maps and structs. Positions count from 1, and negative ones from the end. */
final class NestedFunctions {
    private static final SqlType VECTOR = SqlType.array(DOUBLE);
    private static final int MAX_ELEMENTS = 65_536;

    private NestedFunctions() {}

    static void addTo(Functions table) {
        table.add(
                "array",
                0,
                MAX_ELEMENTS,
                call -> Typed.of(
                        SqlType.array(Casts.common(call.arguments())),
                        "[$*]",
                        call.casts().unified(call.arguments())));
        table.add("element_at", 2, 2, NestedFunctions::element);
        table.add("struct_element", 2, 2, call -> member(call.of(0, TTypeKind.STRUCT), call.constantText(1)));
        table.add(
                "size cardinality array_size array_length map_size",
                1,
                1,
                call -> call.get(0).type().is(TTypeKind.MAP)
                        ? Typed.of(BIGINT, "cardinality($1)", call.get(0))
                        : Typed.of(BIGINT, "len($1)", array(call)));
        table.add(
                "map_keys",
                1,
                1,
                call -> Typed.of(SqlType.array(map(call).type().member(0)), "map_keys($1)", map(call)));
        table.add(
                "map_values",
                1,
                1,
                call -> Typed.of(SqlType.array(map(call).type().member(1)), "map_values($1)", map(call)));
        table.add(
                "map_contains_key",
                2,
                2,
                call -> Typed.of(
                        BOOLEAN,
                        "map_contains($1, $2)",
                        map(call),
                        call.as(1, map(call).type().member(0))));
        addArrays(table);
    }

    /** Ignores case, unless a member is spelt exactly so. */
    static Typed member(Typed struct, String name) {
        List<String> names = struct.type().is(TTypeKind.STRUCT)
                ? Lists.transform(struct.type().members(), SqlType.Member::name)
                : List.of();
        int position = Expressions.selected(new Expression.ColumnName(Name.of(name)), names)
                .orElseThrow(() -> SqlException.generic("A value of type " + struct.type() + " has no member '" + name
                        + "'" + Spelling.suggestion(name, names)));
        return Typed.of(struct.type().member(position), "struct_extract($1, 'm" + position + "')", struct);
    }

    private static void addArrays(Functions table) {
        table.add("array_contains array_has", 2, 2, call -> search(call, BOOLEAN, "list_contains($1, $2)"));
        table.add(
                "array_position",
                2,
                2,
                call -> search(call, BIGINT, "CASE WHEN $1 IS NOT NULL THEN coalesce(list_position($1, $2), 0) END"));
        table.add("array_min", 1, 1, call -> extreme(array(call), "min"));
        table.add("array_max", 1, 1, call -> extreme(array(call), "max"));
        table.add("array_sum", 1, 1, call -> {
            SqlType type = Aggregates.sumType(array(call).type().member(0));
            return Typed.of(type, "list_aggregate($1, 'sum')", call.as(0, SqlType.array(type)));
        });
        table.define("array_avg", DOUBLE, "list_aggregate($1, 'avg')", VECTOR);
        table.add(
                "array_sort",
                1,
                1,
                call -> Json.isArray(array(call))
                        ? Json.sorted(array(call), true, true)
                        : Typed.of(array(call).type(), "list_sort($1, 'ASC', 'NULLS FIRST')", array(call)));
        table.add("array_slice", 2, 2, call -> Typed.of(array(call).type(), "($1)[$2:]", array(call), call.integer(1)));
        table.add(
                "array_slice",
                3,
                3,
                call -> Typed.of(
                        array(call).type(), "(($1)[$2:])[1:$3]", array(call), call.integer(1), call.integer(2)));
        table.add("array_concat", 2, 2, call -> Typed.of(Casts.common(arrays(call)), "$1 || $2", arrays(call)));
        table.add(
                "arrays_overlap array_has_any",
                2,
                2,
                call -> Typed.of(BOOLEAN, "list_has_any($1, $2)", comparableArrays(call)));
        table.add("array_has_all", 2, 2, call -> Typed.of(BOOLEAN, "list_has_all($1, $2)", comparableArrays(call)));
        table.add(
                "array_join",
                2,
                2,
                call -> Typed.of(
                        TEXT,
                        "CASE WHEN len($1) = 0 THEN '' ELSE list_aggregate($1, 'string_agg', $2) END",
                        call.casts().to(array(call), SqlType.array(TEXT)),
                        Typed.text(call.constantText(1))));
    }

    private static Typed element(FunctionCall call) {
        SqlType type = call.get(0).type();
        return switch (type.kind()) {
            case MAP -> Typed.of(type.member(1), "map_extract_value($1, $2)", call.get(0), call.as(1, type.member(0)));
            case STRUCT -> member(call.get(0), call.constantText(1));
            default -> Typed.of(array(call).type().member(0), "list_extract($1, $2)", call.get(0), call.integer(1));
        };
    }

    /** The wanted value is read as it would be in a comparison with an element. */
    private static Typed search(FunctionCall call, SqlType result, String template) {
        Typed element = Typed.column("NULL", array(call).type().member(0), Collation.STATED_BYTES);
        Optional<Typed> sought = call.operators().asValueOf(element.type(), call.get(1));
        if (sought.isEmpty()) {
            return Typed.of(result, "CASE WHEN $1 IS NOT NULL THEN 0 END", array(call));
        }
        Typed wanted =
                call.operators().comparable(List.of(element, sought.get())).get(1);
        Typed elements = Json.isAmong(List.of(element, sought.get()))
                ? Json.sortKeys(array(call))
                : call.as(0, SqlType.array(wanted.type()));
        return Typed.of(result, template, elements, wanted);
    }

    private static Typed extreme(Typed array, String function) {
        return Json.isArray(array)
                ? Json.extreme(array, function.equals("min"))
                : Typed.of(array.type().member(0), "list_aggregate($1, '" + function + "')", array);
    }

    private static List<Typed> comparableArrays(FunctionCall call) {
        List<Typed> given = List.of(array(call), call.of(1, TTypeKind.ARRAY));
        return given.stream().anyMatch(Json::isArray) ? Lists.transform(given, Json::sortKeys) : arrays(call);
    }

    private static Typed array(FunctionCall call) {
        return call.of(0, TTypeKind.ARRAY);
    }

    private static List<Typed> arrays(FunctionCall call) {
        return call.casts().unified(List.of(array(call), call.of(1, TTypeKind.ARRAY)));
    }

    private static Typed map(FunctionCall call) {
        return call.of(0, TTypeKind.MAP);
    }
}
