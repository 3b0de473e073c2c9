package io.squire.fe.engine;

import static io.squire.fe.engine.SqlType.BIGINT;
import static io.squire.fe.engine.SqlType.DOUBLE;
import static io.squire.fe.engine.SqlType.TEXT;

import io.squire.fe.result.Value;
import io.squire.thrift.TTypeKind;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;

/** The allow-lists of functions of several rows. */
final class Aggregates {
    /** These also work over a window. */
    static final FunctionTable<Plan> OF_GROUPS = ofGroups();

    static final FunctionTable<Plan> OF_WINDOWS = ofWindows();

    /** DuckDB's function, with its arguments converted. */
    record Plan(String function, SqlType type, List<Typed> arguments) {
        Plan(String function, SqlType type, Typed... arguments) {
            this(function, type, List.of(arguments));
        }
    }

    private Aggregates() {}

    static SqlType sumType(SqlType of) {
        return of.isWhole()
                ? BIGINT
                : of.is(TTypeKind.DECIMAL) ? SqlType.decimal(SqlType.MAX_DIGITS, of.scale()) : DOUBLE;
    }

    private static FunctionTable<Plan> ofGroups() {
        FunctionTable.Builder<Plan> table = new FunctionTable.Builder<>();
        table.add(
                "count",
                1,
                FunctionTable.MANY,
                call -> new Plan("count", BIGINT, call.count() == 1 ? call.get(0) : tuple(call.arguments())));
        table.add(
                "count_if",
                1,
                1,
                call -> new Plan(
                        "count", BIGINT, Typed.of(BIGINT, "CASE WHEN $1 THEN 1 END", call.as(0, SqlType.BOOLEAN))));
        table.add(
                "approx_count_distinct ndv",
                1,
                1,
                call -> new Plan("approx_count_distinct", BIGINT, Json.canonical(call.get(0))));
        table.add("sum", 1, 1, call -> new Plan("sum", sumType(call.number(0).type()), call.number(0)));
        table.add("avg", 1, 1, call -> new Plan("avg", DOUBLE, call.number(0)));
        table.add("any_value", 1, 1, call -> new Plan("any_value", call.get(0).type(), call.get(0)));
        for (String name : List.of("min", "max")) {
            table.add(
                    name,
                    1,
                    1,
                    call -> Json.is(call.get(0)) || Durations.is(call.get(0))
                            ? chosenBy(name, call.get(0), call.get(0))
                            : new Plan(name, call.get(0).type(), call.get(0)));
            table.add(name + "_by", 2, 2, call -> chosenBy(name, call.get(0), call.get(1)));
        }
        Map.of(
                        "std stddev stddev_pop",
                        "stddev_pop",
                        "stddev_samp",
                        "stddev_samp",
                        "variance var_pop",
                        "var_pop",
                        "var_samp",
                        "var_samp",
                        "median",
                        "median")
                .forEach((names, function) ->
                        table.add(names, 1, 1, call -> new Plan(function, DOUBLE, call.as(0, DOUBLE))));
        table.add("percentile", 2, 2, Aggregates::percentile);
        table.add("corr", 2, 2, call -> new Plan("corr", DOUBLE, call.casts().all(call.arguments(), DOUBLE)));
        for (String name : List.of("bit_and", "bit_or", "bit_xor")) {
            table.add(name + " group_" + name, 1, 1, call -> new Plan(name, BIGINT, call.integer(0)));
        }
        table.add(
                "group_concat",
                1,
                2,
                call -> new Plan(
                        "string_agg", TEXT, call.text(0), Typed.text(call.count() == 1 ? "," : call.constantText(1))));
        table.add(
                "array_agg",
                1,
                1,
                call -> new Plan("list", SqlType.array(call.get(0).type()), call.get(0)));
        return table.build();
    }

    private static FunctionTable<Plan> ofWindows() {
        FunctionTable.Builder<Plan> table = new FunctionTable.Builder<>();
        for (String name : List.of("row_number", "rank", "dense_rank")) {
            table.add(name, 0, 0, call -> new Plan(name, BIGINT));
        }
        for (String name : List.of("percent_rank", "cume_dist")) {
            table.add(name, 0, 0, call -> new Plan(name, DOUBLE));
        }
        for (String name : List.of("first_value", "last_value")) {
            table.add(name, 1, 1, call -> new Plan(name, call.get(0).type(), call.get(0)));
        }
        for (String name : List.of("lag", "lead")) {
            table.add(name, 1, 3, call -> {
                List<Typed> values =
                        call.casts().unified(List.of(call.get(0), call.count() == 3 ? call.get(2) : Typed.NULL));
                return new Plan(
                        name,
                        values.get(0).type(),
                        values.get(0),
                        call.count() == 1 ? Typed.of(Value.of(1)) : call.integer(1),
                        values.get(1));
            });
        }
        table.add("ntile", 1, 1, call -> new Plan("ntile", BIGINT, call.integer(0)));
        table.add("nth_value", 2, 2, call -> new Plan("nth_value", call.get(0).type(), call.get(0), call.integer(1)));
        return table.build();
    }

    private static Plan chosenBy(String extreme, Typed value, Typed key) {
        return new Plan("arg_" + extreme + "_null", value.type(), value, Json.sortKey(key));
    }

    /** NULL if any part is, so that count leaves it out. */
    private static Typed tuple(List<Typed> parts) {
        return Typed.column(
                "(CASE WHEN " + Typed.join(" IS NOT NULL AND ", parts) + " IS NOT NULL THEN row("
                        + Typed.join(", ", parts) + ") END)",
                SqlType.NULL,
                Collation.BYTES);
    }

    private static Plan percentile(FunctionCall call) {
        BigDecimal share = call.constantNumber(1);
        if (share.signum() < 0 || share.compareTo(BigDecimal.ONE) > 0) {
            throw call.refusal("the share must be from 0 to 1");
        }
        return new Plan("quantile_cont", DOUBLE, call.casts().all(call.arguments(), DOUBLE));
    }
}
