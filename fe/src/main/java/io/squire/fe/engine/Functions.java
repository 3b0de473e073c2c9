package io.squire.fe.engine;

import io.squire.fe.error.SqlException;
import io.squire.fe.sql.Expression.Operator;
import io.squire.thrift.TTypeKind;
import java.util.List;
import java.util.stream.IntStream;

/** The allow-list of functions of one row. */
final class Functions extends FunctionTable.Builder<Typed> {
    static final FunctionTable<Typed> SCALAR = new Functions().build();

    private Functions() {
        add(
                "if",
                3,
                3,
                call -> call.operators()
                        .choice(call.arguments().subList(0, 1), call.arguments().subList(1, 3)));
        add("coalesce", 1, FunctionTable.MANY, Functions::coalesce);
        add("ifnull nvl", 2, 2, Functions::coalesce);
        add(
                "nullif",
                2,
                2,
                call -> call.operators()
                        .choice(
                                List.of(call.operators().compare(call.get(0), Operator.EQUAL, call.get(1))),
                                List.of(Typed.NULL, call.get(0))));
        add("isnull", 1, 1, call -> Typed.condition(call.get(0).sql() + " IS NULL"));
        add("<=>", 2, 2, Functions::same);
        add("row", 0, FunctionTable.MANY, call -> {
            throw SqlException.generic(
                    "Several values in parentheses can only be compared with as many others, or stand before IN");
        });
        define("xor", SqlType.BOOLEAN, "$1 <> $2", SqlType.BOOLEAN, SqlType.BOOLEAN);
        add("greatest", 1, FunctionTable.MANY, call -> extreme("greatest", call));
        add("least", 1, FunctionTable.MANY, call -> extreme("least", call));
        TextFunctions.addTo(this);
        NumberFunctions.addTo(this);
        TimeFunctions.addTo(this);
        TimeFormats.addTo(this);
        Durations.addTo(this);
        JsonFunctions.addTo(this);
        NestedFunctions.addTo(this);
        DistanceFunctions.addTo(this);
        LanceDbJsonFunctions.addTo(this);
        LanceDbTimeFunctions.addTo(this);
    }

    /** A function whose arguments are converted to fixed types. */
    void define(String names, SqlType result, String template, SqlType... parameters) {
        add(
                names,
                parameters.length,
                parameters.length,
                call -> Typed.of(
                        result,
                        template,
                        IntStream.range(0, parameters.length)
                                .mapToObj(i -> call.as(i, parameters[i]))
                                .toList()));
    }

    /** Between vectors it is pgvector's cosine distance. */
    private static Typed same(FunctionCall call) {
        boolean vectors = call.arguments().stream()
                        .map(Typed::type)
                        .anyMatch(type ->
                                type.is(TTypeKind.ARRAY) && type.member(0).isNumeric())
                && call.arguments().stream().noneMatch(value -> value.type().is(TTypeKind.NULL_TYPE));
        return vectors
                ? SCALAR.apply(new FunctionCall("cosine_distance", call.arguments(), call.casts(), call.environment()))
                : call.operators().same(call.get(0), call.get(1));
    }

    private static Typed coalesce(FunctionCall call) {
        return Typed.of(
                Casts.common(call.arguments()), "coalesce($*)", call.casts().unified(call.arguments()));
    }

    /** DuckDB skips a NULL, where MySQL gives NULL. */
    private static Typed extreme(String function, FunctionCall call) {
        boolean json = Json.isAmong(call.arguments());
        List<Typed> values = json
                ? call.arguments().stream().map(Json::scalar).toList()
                : call.casts().unified(call.arguments());
        String chosen = json
                ? Json.extreme(Typed.of(SqlType.array(SqlType.JSON), "[$*]", values), function.equals("least"))
                        .sql()
                : values.stream().anyMatch(Durations::is)
                        ? Durations.extreme(function, values).sql()
                        : function + "(" + Typed.join(", ", values) + ")";
        return Typed.computed(
                values.get(0).type(),
                "CASE WHEN " + Typed.join(" IS NOT NULL AND ", values) + " IS NOT NULL THEN " + chosen + " END",
                values);
    }
}
