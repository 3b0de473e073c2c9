package io.squire.fe.query;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import io.squire.common.config.ValueType;
import io.squire.common.index.FieldPath;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Numbers;
import io.squire.fe.sql.SqlText;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TField;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TVectorSearch;
import java.math.BigDecimal;
import java.util.List;

/** Checks the arguments of {@code vector_search} against a table. */
final class VectorSearch implements Search {
    private static final ImmutableList<String> KEYS = ImmutableList.<String>builder()
            .add(
                    "table",
                    "column",
                    "query_vector",
                    "top_k",
                    "offset",
                    "metric",
                    "use_index",
                    "filter",
                    "prefilter",
                    "nprobes",
                    "refine_factor",
                    "ef",
                    "distance_lower_bound",
                    "distance_upper_bound")
            .addAll(TimeTravel.KEYS)
            .build();

    private static final long MAX_ROWS = 4_294_967_295L;
    private static final long DEFAULT_TOP_K = 10;
    private static final ValueType<Double> FINITE = new ValueType<>(
            "a finite number",
            text -> Numbers.parse(text)
                    .map(BigDecimal::doubleValue)
                    .filter(number -> Float.isFinite(number.floatValue())));
    private static final ValueType<String> METRIC = ValueType.oneOf("l2", "cosine", "dot", "dot_product", "hamming")
            .map(metric -> metric.equals("dot_product") ? "dot" : metric);

    @Override
    public String name() {
        return "vector_search";
    }

    @Override
    public List<String> keys() {
        return KEYS;
    }

    @Override
    public String rankColumn() {
        return "_distance";
    }

    @Override
    public void plan(Arguments arguments, List<TField> fields, Environment environment, TScanRequest request) {
        request.setSearch(search(arguments, fields, environment));
    }

    private static TVectorSearch search(Arguments arguments, List<TField> fields, Environment environment) {
        TableScope scope = new TableScope(fields, List.of());
        String metric = arguments.get("metric", METRIC).orElse("l2");
        FieldPath column = arguments.parsed("column", text -> column(text, scope, metric));
        TVectorSearch search = new TVectorSearch()
                .setColumn(new TColumnRef(column.names()))
                .setQuery_vector(arguments.parsed("query_vector", text -> vector(text, column)))
                .setTop_k(arguments
                        .get("top_k", ValueType.wholeNumber(1, MAX_ROWS))
                        .orElse(DEFAULT_TOP_K))
                .setOffset(arguments
                        .get("offset", ValueType.wholeNumber(0, MAX_ROWS))
                        .orElse(0L))
                .setMetric(metric)
                .setUse_index(arguments.get("use_index", ValueType.bool()).orElse(true))
                .setPrefilter(arguments.get("prefilter", ValueType.bool()).orElse(true));
        arguments.get("nprobes", ValueType.positive()).ifPresent(search::setNprobes);
        arguments.get("refine_factor", ValueType.positive()).ifPresent(search::setRefine_factor);
        arguments.get("ef", ValueType.positive()).ifPresent(search::setEf);
        arguments.get("distance_lower_bound", FINITE).ifPresent(search::setDistance_lower_bound);
        arguments.get("distance_upper_bound", FINITE).ifPresent(search::setDistance_upper_bound);
        if (arguments.has("filter")) {
            search.setFilter(arguments.parsed(
                    "filter", text -> LanceFilter.render(SqlText.expression(text), scope, environment)));
        }
        if (search.getTop_k() + search.getOffset() > MAX_ROWS) {
            throw arguments.refusal("top_k plus offset must not exceed " + MAX_ROWS);
        }
        if (search.isSetDistance_lower_bound()
                && search.isSetDistance_upper_bound()
                && search.getDistance_lower_bound() >= search.getDistance_upper_bound()) {
            throw arguments.refusal("distance_lower_bound must be below distance_upper_bound");
        }
        if (metric.equals("cosine") && search.getQuery_vector().stream().allMatch(number -> number == 0)) {
            throw arguments.refusal("a vector of zeros has no cosine distance; use another vector or metric");
        }
        return search;
    }

    private static FieldPath column(String text, TableScope scope, String metric) {
        // A top-level name needs no backticks here, whatever it holds.
        boolean plain = !FieldPath.matching(scope.fields(), List.of(text)).isEmpty();
        FieldPath path = scope.resolve(plain ? Name.of(text) : SqlText.name(text));
        TField field = path.leaf();
        String element = field.isSetDimension() ? elementType(path) : "";
        if (!element.matches("float(16|32|64)|u?int<8>")) {
            throw SqlException.generic(path.dotted() + " is " + field.getSql_type()
                    + ", but a search needs a fixed-size list of floats, int8 or uint8");
        }
        if (element.equals("uint<8>") != metric.equals("hamming")) {
            throw SqlException.generic("the metric hamming is for vectors of uint8, which take no other; "
                    + path.dotted() + " holds " + element);
        }
        return path;
    }

    private static List<Double> vector(String text, FieldPath column) {
        String array = text.strip();
        if (!array.startsWith("[") || !array.endsWith("]")) {
            throw SqlException.generic("expected a JSON array of numbers, such as [0.1, 0.2]");
        }
        List<String> parts = Splitter.on(',').trimResults().splitToList(array.substring(1, array.length() - 1));
        if (parts.size() != column.leaf().getDimension()) {
            throw SqlException.generic("it has " + (parts.equals(List.of("")) ? 0 : parts.size()) + " numbers, but "
                    + column.dotted() + " has dimension " + column.leaf().getDimension());
        }
        ValueType<Double> element = switch (elementType(column)) {
            case "int<8>" -> ValueType.integer(Byte.MIN_VALUE, Byte.MAX_VALUE).map(Integer::doubleValue);
            case "uint<8>" -> ValueType.integer(0, 255).map(Integer::doubleValue);
            default -> FINITE;
        };
        return parts.stream()
                .map(part -> element.parse(part)
                        .orElseThrow(
                                () -> SqlException.generic(Value.of(part).quoted() + " is not " + element.expected())))
                .toList();
    }

    private static String elementType(FieldPath column) {
        return column.leaf().getChildren().get(0).getNative_type();
    }
}
