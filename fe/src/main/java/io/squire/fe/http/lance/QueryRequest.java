package io.squire.fe.http.lance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import io.squire.common.index.FieldPath;
import io.squire.common.index.VectorColumn;
import io.squire.common.plan.QueryBatch;
import io.squire.common.plan.RowColumn;
import io.squire.fe.engine.LimitPushdown;
import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Expressions;
import io.squire.fe.expr.LanceFilter;
import io.squire.fe.sql.DataFusionText;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Property;
import io.squire.fe.sql.Query;
import io.squire.fe.sql.Selection;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Turns the JSON of a query into SELECT's tree. No text of the client's becomes SQL. */
final class QueryRequest {
    private static final int MAX_COLUMNS = 1024;

    /** LanceDB sends so many probes when it is told none. */
    private static final long UNSTATED_PROBES = 20;

    private final ApiRequest call;
    private final Fields body;
    private final long offset;
    private final Optional<Long> limit;

    QueryRequest(ApiRequest call, Fields body) {
        this.call = call;
        this.body = body;
        this.offset = body.count("offset").orElse(0L);
        this.limit = body.count("k").filter(k -> k < Integer.MAX_VALUE);
    }

    Query count() {
        Optional<Expression> where = condition("predicate");
        return new Query(
                List.of(new Query.Value(new Expression.CountAll(), "count")),
                Optional.of(table(Expressions.rowColumns(where.stream().toList()))),
                new Selection(where, List.of(), 0, OptionalLong.empty()));
    }

    /** Several vectors are a batch of searches, unless each row holds several too. */
    Query query() {
        if (body.flag("use_lsm", false)) {
            throw Refusal.unsupported("Squire reads no write-ahead log (MemWAL); leave use_lsm out");
        }
        JsonNode vector = vector();
        if (!vector.path(0).isArray() || holdsMultiVectors(vector.get(0).size())) {
            return query(vector, false);
        }
        return vector.size() == 1 ? query(vector.get(0), false) : query(vector, true);
    }

    private boolean holdsMultiVectors(int dimension) {
        Optional<String> named = body.text("vector_column");
        List<FieldPath> all = FieldPath.all(call.describe(request -> request).fields());
        Predicate<FieldPath> meant =
                path -> named.map(name -> DataFusionText.column(name).parts().equals(path.names()))
                        .orElseGet(() -> VectorColumn.dimensionOf(path) == dimension);
        return all.stream()
                .filter(meant)
                .anyMatch(path -> !path.leaf().isSetDimension() && VectorColumn.dimensionOf(path) > 0);
    }

    /** A search without a limit must not pass its first hits off as all. */
    void requireWhole(long rows) {
        if (limit.isEmpty() && (!vector().isEmpty() || text().isPresent()) && rows + offset >= LimitPushdown.MAX_ROWS) {
            throw SqlException.generic("A search gives at most " + LimitPushdown.MAX_ROWS + " rows; set a limit");
        }
    }

    private Query query(JsonNode vector, boolean batch) {
        Optional<Expression> filter = condition("filter");
        Optional<JsonNode> text = text();
        List<Selection.SortKey> order = body.list("order_by").stream()
                .map(Fields::new)
                .map(key -> new Selection.SortKey(
                        column(key.required("column_name")),
                        key.flag("ascending", true),
                        key.flag("nulls_first", false)))
                .toList();
        if (vector.isEmpty() && text.isEmpty()) {
            return scan(filter, order);
        }
        Set<RowColumn> rowColumns = rowColumns(Optional.empty(), order);
        List<Query.Argument> arguments = arguments(filter, rowColumns);
        arguments.addAll(List.of(
                Query.Argument.of("top_k", Math.max(1, limit.orElse(LimitPushdown.MAX_ROWS - offset))),
                Query.Argument.of("offset", offset),
                Query.Argument.of("fast_search", body.flag("fast_search", false)),
                Query.Argument.of("prefilter", body.flag("prefilter", true))));
        text.ifPresent(json -> arguments.addAll(List.of(
                Query.Argument.of("query_type", "json"), new Query.Argument("query", new Expression.Json(json)))));
        if (!vector.isEmpty()) {
            addVector(vector, text.isPresent() ? "vector_column" : "column", arguments);
        }
        String function = text.isPresent()
                ? (vector.isEmpty() ? "full_text_search" : "hybrid_search")
                : batch ? LimitPushdown.BATCH_SEARCH : "vector_search";
        List<String> ranks = text.isEmpty()
                ? List.of("_distance")
                : vector.isEmpty() ? List.of("_score") : List.of("_relevance_score");
        return new Query(
                batch ? numbered(items(ranks, rowColumns)) : items(ranks, rowColumns),
                Optional.of(new Query.TableFunction(function, arguments, Optional.empty())),
                new Selection(
                        Optional.empty(),
                        batch && !order.isEmpty()
                                ? Lists.asList(
                                        new Selection.SortKey(column(QueryBatch.INDEX_COLUMN), true, false),
                                        order.toArray(Selection.SortKey[]::new))
                                : order,
                        0,
                        limit.equals(Optional.of(0L)) ? OptionalLong.of(0) : OptionalLong.empty()));
    }

    private Query scan(Optional<Expression> filter, List<Selection.SortKey> order) {
        OptionalLong most = limit.map(OptionalLong::of).orElse(OptionalLong.empty());
        // The engine has few types, and would read every column of every row. So it only chooses the rows.
        if (filter.filter(QueryRequest::needsEngine).isPresent()
                && order.isEmpty()
                && chosen().values().stream().allMatch(Expression.ColumnName.class::isInstance)) {
            Set<RowColumn> rowColumns = rowColumns(Optional.empty(), order);
            return new Query(
                    items(List.of(), rowColumns),
                    Optional.of(new Query.TableFunction(
                            Query.TableFunction.FILTERED, arguments(filter, rowColumns), Optional.empty())),
                    new Selection(Optional.empty(), order, offset, most));
        }
        Set<RowColumn> rowColumns = rowColumns(filter, order);
        return new Query(
                items(List.of(), rowColumns),
                Optional.of(table(rowColumns)),
                new Selection(filter, order, offset, most));
    }

    private static boolean needsEngine(Expression filter) {
        return !LanceFilter.mayRender(filter)
                || !Expressions.rowColumns(List.of(filter)).isEmpty();
    }

    /** Those that every function of a table takes. */
    private List<Query.Argument> arguments(Optional<Expression> filter, Set<RowColumn> rowColumns) {
        List<Query.Argument> arguments =
                new ArrayList<>(List.of(new Query.Argument("table", new Expression.ColumnName(call.table()))));
        options(rowColumns).forEach(option -> arguments.add(Query.Argument.of(option.key(), option.value())));
        // Inside AND, text is a value, and not SQL.
        filter.ifPresent(
                condition -> arguments.add(new Query.Argument("filter", new Expression.And(List.of(condition)))));
        return arguments;
    }

    /** Puts first the column by which LanceDB tells the queries of a batch apart. */
    private static List<Query.Item> numbered(List<Query.Item> items) {
        return Stream.concat(
                        Stream.of(new Query.Value(column(QueryBatch.INDEX_COLUMN), "query_index")),
                        items.stream()
                                .map(item -> item instanceof Query.Star star
                                        ? new Query.Star(
                                                Optional.empty(),
                                                Lists.asList(
                                                        QueryBatch.INDEX_COLUMN,
                                                        star.except().toArray(String[]::new)))
                                        : item))
                .toList();
    }

    private void addVector(JsonNode vector, String columnKey, List<Query.Argument> arguments) {
        BiConsumer<String, Optional<?>> add =
                (key, value) -> value.ifPresent(given -> arguments.add(Query.Argument.of(key, given)));
        arguments.add(new Query.Argument("query_vector", new Expression.Json(vector)));
        arguments.add(Query.Argument.of("use_index", !body.flag("bypass_vector_index", false)));
        body.text("vector_column").ifPresent(name -> arguments.add(new Query.Argument(columnKey, column(name))));
        add.accept("metric", body.text("distance_type"));
        Optional<Long> least = body.count("minimum_nprobes").or(() -> body.count("nprobes"));
        add.accept("nprobes", least.filter(probes -> probes != UNSTATED_PROBES));
        // Zero is no limit.
        add.accept(
                "max_nprobes", body.count("maximum_nprobes").filter(probes -> probes > 0 && probes != UNSTATED_PROBES));
        add.accept("refine_factor", body.count("refine_factor"));
        add.accept("ef", body.count("ef"));
        add.accept("distance_lower_bound", body.number("lower_bound"));
        add.accept("distance_upper_bound", body.number("upper_bound"));
    }

    /** An array, which is empty for no vector. */
    private JsonNode vector() {
        Fields holder = body.get("vector").isObject() ? new Fields(body.get("vector")) : body;
        return JsonNodeFactory.instance
                .arrayNode()
                .addAll(Stream.of("vector", "single_vector", "multi_vector")
                        .flatMap(key -> holder.list(key).stream())
                        .toList());
    }

    /** As a structured query. */
    private Optional<JsonNode> text() {
        return body.object("full_text_query")
                .map(outer -> outer.object("structured_query")
                        .or(() -> outer.object("string_query"))
                        .orElse(outer))
                .map(inner -> inner.get("query").isObject()
                        ? inner.get("query")
                        : ApiRequest.object().set("multi_match", inner.json()));
    }

    /** @param rowColumns those that the source has */
    private List<Query.Item> items(List<String> ranks, Set<RowColumn> rowColumns) {
        Map<String, Expression> chosen = chosen();
        if (body.get("columns").isMissingNode()) {
            return List.of(new Query.Star(
                    Optional.empty(),
                    Sets.difference(rowColumns, flagged()).stream()
                            .map(RowColumn::column)
                            .toList()));
        }
        Stream.concat(ranks.stream(), flagged().stream().map(RowColumn::column))
                .forEach(name -> chosen.putIfAbsent(name, column(name)));
        if (chosen.isEmpty() || chosen.size() > MAX_COLUMNS) {
            throw Fields.wrong("columns", "1 to " + MAX_COLUMNS + " columns");
        }
        return chosen.entrySet().stream()
                .<Query.Item>map(entry -> new Query.Value(entry.getValue(), entry.getKey()))
                .toList();
    }

    /** By their labels. */
    private Map<String, Expression> chosen() {
        Fields holder = body.get("columns").isObject() ? new Fields(body.get("columns")) : body;
        boolean wrapped = holder.get("column_names").isArray()
                || holder.get("column_aliases").isObject();
        Map<String, Expression> chosen = new LinkedHashMap<>();
        if (body.get("columns").isObject()) {
            Fields aliases = wrapped ? holder.object("column_aliases").orElse(new Fields(ApiRequest.object())) : holder;
            aliases.json()
                    .fieldNames()
                    .forEachRemaining(label -> chosen.put(label, DataFusionText.expression(aliases.required(label))));
        }
        if (wrapped || !body.get("columns").isObject()) {
            holder.list(wrapped ? "column_names" : "columns")
                    .forEach(name -> chosen.put(name.asText(), column(name.asText())));
        }
        return chosen;
    }

    /** Those that the result has without being chosen. */
    private Set<RowColumn> flagged() {
        return body.flag("with_row_id", false) ? Set.of(RowColumn.ID) : Set.of();
    }

    /** Those that the source must have. */
    private Set<RowColumn> rowColumns(Optional<Expression> where, List<Selection.SortKey> order) {
        return Sets.union(
                flagged(),
                Expressions.rowColumns(Streams.concat(
                                chosen().values().stream(),
                                where.stream(),
                                order.stream().map(Selection.SortKey::value))
                        .toList()));
    }

    private Query.Table table(Set<RowColumn> rowColumns) {
        return new Query.Table(call.table(), options(rowColumns), Optional.empty());
    }

    private List<Property> options(Set<RowColumn> rowColumns) {
        return Streams.concat(
                        body.count("version").map(version -> new Property("version", version.toString())).stream(),
                        body.text("branch").map(branch -> new Property("branch", branch)).stream(),
                        rowColumns.stream().map(kind -> new Property(kind.key(), "true")))
                .toList();
    }

    private Optional<Expression> condition(String key) {
        return body.text(key).filter(text -> !text.isBlank()).map(DataFusionText::expression);
    }

    private static Expression column(String name) {
        return new Expression.ColumnName(DataFusionText.column(name));
    }
}
