package io.squire.fe.query;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.math.LongMath;
import io.squire.common.index.FieldPath;
import io.squire.fe.engine.LimitPushdown;
import io.squire.fe.expr.Environment;
import io.squire.fe.expr.Expressions;
import io.squire.fe.expr.TableScope;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Query;
import io.squire.fe.sql.Selection;
import io.squire.thrift.TDistanceForm;
import io.squire.thrift.TField;
import io.squire.thrift.TScanRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** ORDER BY a distance from a constant, with LIMIT. It becomes a search whose {@code _distance} is that distance, and whose filter is WHERE. */
final class OrderByDistance implements SearchFunction {
    /** No name that is typed has capitals once it is parsed. */
    static final String NAME = "ORDER BY";

    private static final String DISTANCE = "_distance";
    private static final double MOST_ELEMENT = 1e17;

    private static final ImmutableMap<String, Measure> MEASURES = ImmutableMap.of(
            "<->", new Measure("l2", TDistanceForm.ROOT),
            "l2_distance_approximate", new Measure("l2", TDistanceForm.ROOT),
            "<=>", new Measure("cosine", TDistanceForm.LANCE),
            "<#>", new Measure("dot", TDistanceForm.NEGATED_PRODUCT),
            "inner_product_approximate", new Measure("dot", TDistanceForm.PRODUCT));

    private record Measure(String metric, TDistanceForm form) {}

    /** The first key of ORDER BY, if it and the clauses around it may be served by a search. It needs no schema. */
    static Optional<Expression.Call> distance(Query query) {
        Selection rows = query.selection();
        if (rows.order().isEmpty()
                || LongMath.saturatedAdd(rows.limit().orElse(Long.MAX_VALUE), rows.offset()) > LimitPushdown.MAX_ROWS
                || !(query.source().orElse(null) instanceof Query.Table)
                || !LimitPushdown.limitCountsHits(query)) {
            return Optional.empty();
        }
        Selection.SortKey key = rows.order().get(0);
        return Expressions.selectedValue(query, key.value()) instanceof Expression.Call call
                        && call.arguments().size() == 2
                        && MEASURES.containsKey(call.function())
                        && key.ascending() != (MEASURES.get(call.function()).form() == TDistanceForm.PRODUCT)
                ? Optional.of(call)
                : Optional.empty();
    }

    /** The query as it is, unless the distance lies between a column of vectors and a constant.
     *
     * @param known gives the constant that an expression stands for, or the expression itself
     */
    static Query asSearch(
            Query query,
            Expression.Call distance,
            UnaryOperator<Expression> known,
            TableScope scope,
            Environment environment) {
        int side = distance.arguments().get(0) instanceof Expression.ColumnName ? 0 : 1;
        Expression other = known.apply(distance.arguments().get(1 - side));
        Optional<JsonNode> vector =
                Arguments.json(other, environment).filter(json -> json.isTextual() || json.isArray());
        if (vector.isEmpty()
                || !(distance.arguments().get(side) instanceof Expression.ColumnName column)
                || !isOfVectors(scope.resolve(column.name()).leaf())
                || !suitsFloats(vector.get(), scope.resolve(column.name()).leaf())
                || !FieldPath.matching(scope.fields(), List.of(DISTANCE)).isEmpty()) {
            return query;
        }
        Query.Table table = (Query.Table) query.source().orElseThrow();
        Measure measure = requireNonNull(MEASURES.get(distance.function()));
        Selection rows = query.selection();
        List<Query.Argument> arguments = new ArrayList<>(List.of(
                new Query.Argument("table", new Expression.ColumnName(table.name())),
                new Query.Argument("column", column),
                new Query.Argument("query_vector", other),
                Query.Argument.of("metric", measure.metric()),
                Query.Argument.of("form", measure.form()),
                Query.Argument.of("top_k", Math.max(1, rows.limit().orElseThrow())),
                Query.Argument.of("offset", Math.min(rows.offset(), LimitPushdown.MAX_ROWS - 1))));
        table.travel().forEach(property -> arguments.add(Query.Argument.of(property.key(), property.value())));
        // Inside AND, a constant is a condition, and not the text of one.
        rows.where()
                .ifPresent(where -> arguments.add(new Query.Argument("filter", new Expression.And(List.of(where)))));
        List<Selection.SortKey> order = new ArrayList<>(rows.order());
        order.set(
                0,
                new Selection.SortKey(
                        new Expression.ColumnName(
                                Name.of(scope.qualifier().get(scope.qualifier().size() - 1), DISTANCE)),
                        order.get(0).ascending(),
                        false));
        return new Query(
                query.with(),
                false,
                query.items().stream()
                        .map(item -> withRank(item, distance, DISTANCE))
                        .toList(),
                Optional.of(new Query.TableFunction(NAME, arguments, table.alias())),
                query.grouping(),
                new Selection(Optional.empty(), order, 0, rows.limit()));
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public List<String> keys() {
        return SearchOptions.keysWith(VectorSearchFunction.KEYS, "column", "form");
    }

    @Override
    public List<String> rankColumns() {
        return List.of(DISTANCE);
    }

    @Override
    public void plan(Arguments arguments, TableScope table, SearchOptions options, TScanRequest request) {
        request.setSearch(VectorSearchFunction.search(arguments, "column", table, options, false)
                .setForm(TDistanceForm.valueOf(arguments.required("form"))));
    }

    /** The entry of a select list, once a search adds the value of an expression as a column that no star shows. */
    static Query.Item withRank(Query.Item item, Expression rank, String column) {
        if (item instanceof Query.Star star) {
            return new Query.Star(
                    star.qualifier(),
                    ImmutableList.<String>builder()
                            .addAll(star.except())
                            .add(column)
                            .build());
        }
        Query.Value value = (Query.Value) item;
        return value.expression().equals(rank)
                ? new Query.Value(new Expression.ColumnName(Name.of(column)), value.label())
                : value;
    }

    /**
     * A search squares floats, so the engine takes a constant that is too large or too small for that. Only rows of
     * doubles are likely to lie that near to a constant of zeros.
     */
    private static boolean suitsFloats(JsonNode vector, TField column) {
        double largest = QueryVectors.largest(vector).orElse(1);
        return largest == 0
                ? !column.getChildren().get(0).getNative_type().equals("float64")
                : largest >= 1 / MOST_ELEMENT && largest <= MOST_ELEMENT;
    }

    private static boolean isOfVectors(TField column) {
        return column.isSetDimension()
                && column.getChildren().get(0).getNative_type().startsWith("float");
    }
}
