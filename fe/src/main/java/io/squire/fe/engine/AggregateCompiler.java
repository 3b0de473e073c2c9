package io.squire.fe.engine;

import com.google.common.collect.Lists;
import io.squire.common.Spelling;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Selection;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Compiles a call that looks at the rows of a group or of a window. */
final class AggregateCompiler {
    private final Compilation compilation;
    private final SelectScope scope;
    private final ExpressionCompiler around;

    AggregateCompiler(Compilation compilation, SelectScope scope, ExpressionCompiler around) {
        this.compilation = compilation;
        this.scope = scope;
        this.around = around;
    }

    static boolean takes(Expression expression) {
        return expression instanceof Expression.CountAll
                || expression instanceof Expression.Aggregate
                || expression instanceof Expression.Window
                || (expression instanceof Expression.Call call
                        && Aggregates.OF_GROUPS.names().contains(call.function()));
    }

    Typed of(Expression expression) {
        if (expression instanceof Expression.Window window) {
            String over = " OVER ("
                    + (window.partition().isEmpty()
                            ? ""
                            : "PARTITION BY "
                                    + Typed.join(
                                            ", ", Lists.transform(around.all(window.partition()), Json::canonical)))
                    + order(window.order(), around)
                    + window.frame().map(AggregateCompiler::frame).orElse("") + ")";
            return call(window.function(), around, over);
        }
        int mark = scope.mark();
        Typed value = call(expression, ExpressionCompiler.ofRows(compilation, scope, "another aggregate"), "");
        scope.aggregate(mark);
        return value;
    }

    private static Typed call(Expression expression, ExpressionCompiler inside, String over) {
        if (expression instanceof Expression.CountAll) {
            return Typed.computed(SqlType.BIGINT, "count(*)" + over, List.of());
        }
        Expression.Aggregate aggregate = withClauses(expression);
        String function = aggregate.call().function();
        List<Expression> arguments = new ArrayList<>(aggregate.call().arguments());
        if (aggregate.separator().isPresent() && !function.equals("group_concat")) {
            throw SqlException.generic("Only group_concat takes SEPARATOR");
        }
        aggregate.separator().map(Expression.Text::new).ifPresent(arguments::add);
        FunctionTable<Aggregates.Plan> table =
                !over.isEmpty() && Aggregates.OF_WINDOWS.names().contains(function)
                        ? Aggregates.OF_WINDOWS
                        : Aggregates.OF_GROUPS;
        if (!table.names().contains(function)) {
            throw SqlException.generic("Function " + function + " is not an aggregate or window function"
                    + Spelling.suggestion(function, List.copyOf(table.names())));
        }
        FunctionCall given = inside.invocation(function, arguments);
        FunctionCall call = !aggregate.distinct()
                ? given
                : new FunctionCall(
                        function,
                        given.arguments().stream().map(Json::canonical).toList(),
                        given.casts(),
                        given.environment());
        Aggregates.Plan plan = table.apply(call);
        // DuckDB sorts distinct values only by themselves.
        boolean ownOrder = aggregate.distinct() && !aggregate.order().isEmpty();
        if (ownOrder
                && (aggregate.order().size() > 1
                        || !inside.of(aggregate.order().get(0).value()).equals(given.get(0)))) {
            throw call.refusal("with DISTINCT, ORDER BY takes only the argument itself");
        }
        if (ownOrder && function.equals("group_concat")) {
            return sortedDistinctText(call, plan, aggregate.order().get(0), over);
        }
        if (ownOrder && function.equals("array_agg") && Json.is(call.get(0))) {
            Selection.SortKey key = aggregate.order().get(0);
            return Json.sorted(distinctValues(call, over), key.ascending(), key.nullsFirst());
        }
        // To any other aggregate the order of distinct JSON values makes no difference.
        String order = ownOrder && Json.is(call.get(0))
                ? ""
                : ownOrder
                        ? ExpressionCompiler.orderBy(
                                aggregate.order(),
                                List.of(plan.arguments().get(0).collated(Collation.BYTES)))
                        : order(aggregate.order(), inside);
        return Typed.computed(
                plan.type(),
                plan.function() + "(" + (aggregate.distinct() ? "DISTINCT " : "") + Typed.join(", ", plan.arguments())
                        + order + ")" + over,
                plan.arguments());
    }

    /** Sorts before the values become text, so that 9 comes before 10. */
    private static Typed sortedDistinctText(
            FunctionCall call, Aggregates.Plan plan, Selection.SortKey key, String over) {
        Typed element = call.casts().to(Typed.column("element", call.get(0).type(), Collation.BYTES), SqlType.TEXT);
        Typed values = distinctValues(call, over);
        return Typed.of(
                SqlType.TEXT,
                "list_aggregate(list_transform($1, lambda element: $2), 'string_agg', $3)",
                Json.is(call.get(0))
                        ? Json.sorted(values, key.ascending(), false)
                        : Typed.of(
                                values.type(), "list_sort($1, '" + (key.ascending() ? "ASC" : "DESC") + "')", values),
                element,
                plan.arguments().get(1));
    }

    private static Typed distinctValues(FunctionCall call, String over) {
        return Typed.computed(
                SqlType.array(call.get(0).type()),
                "list(DISTINCT " + call.get(0).sql() + ")" + over,
                call.arguments());
    }

    private static Expression.Aggregate withClauses(Expression expression) {
        if (expression instanceof Expression.Call call) {
            return new Expression.Aggregate(call, false, List.of(), Optional.empty());
        }
        if (expression instanceof Expression.Aggregate aggregate) {
            return aggregate;
        }
        throw SqlException.generic("OVER follows only an aggregate or window function");
    }

    private static String order(List<Selection.SortKey> keys, ExpressionCompiler compiler) {
        return ExpressionCompiler.orderBy(keys, compiler.all(Lists.transform(keys, Selection.SortKey::value)));
    }

    private static String frame(Expression.Frame frame) {
        return (frame.rows() ? " ROWS" : " RANGE") + " BETWEEN " + edge(frame.start(), "PRECEDING") + " AND "
                + edge(frame.end(), "FOLLOWING");
    }

    private static String edge(OptionalLong distance, String unbounded) {
        if (distance.isEmpty()) {
            return "UNBOUNDED " + unbounded;
        }
        long rows = distance.getAsLong();
        return rows == 0 ? "CURRENT ROW" : rows < 0 ? -rows + " PRECEDING" : rows + " FOLLOWING";
    }
}
