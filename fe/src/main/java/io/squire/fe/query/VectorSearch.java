package io.squire.fe.query;

import com.google.common.collect.ImmutableList;
import io.squire.common.Messages;
import io.squire.common.config.ValueType;
import io.squire.common.index.InvalidIndexException;
import io.squire.common.index.VectorColumn;
import io.squire.fe.expr.Environment;
import io.squire.fe.sql.Numbers;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TField;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TVectorSearch;
import java.math.BigDecimal;
import java.util.List;

/** Checks the arguments of {@code vector_search} against a table. */
final class VectorSearch implements Search {
    private static final ImmutableList<String> KEYS = SearchOptions.keysWith(
            "query_vector",
            "metric",
            "use_index",
            "nprobes",
            "refine_factor",
            "ef",
            "distance_lower_bound",
            "distance_upper_bound");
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
        SearchOptions options = SearchOptions.of(arguments, fields, environment);
        String metric = arguments.get("metric", METRIC).orElse("l2");
        VectorColumn column;
        try {
            column = VectorColumn.of(options.column(), metric);
        } catch (InvalidIndexException e) {
            throw arguments.refusal(Messages.of(e));
        }
        TVectorSearch search = new TVectorSearch()
                .setColumn(new TColumnRef(options.column().names()))
                .setQuery_vector(arguments.parsed("query_vector", text -> QueryVectors.parse(text, column)))
                .setTop_k(options.topK())
                .setOffset(options.offset())
                .setFilter(options.filter())
                .setPrefilter(options.prefilter())
                .setMetric(metric)
                .setMetric_of_index(!arguments.has("metric"))
                .setUse_index(arguments.get("use_index", ValueType.bool()).orElse(true));
        arguments.get("nprobes", ValueType.positive()).ifPresent(search::setNprobes);
        arguments.get("refine_factor", ValueType.positive()).ifPresent(search::setRefine_factor);
        arguments.get("ef", ValueType.positive()).ifPresent(search::setEf);
        arguments.get("distance_lower_bound", FINITE).ifPresent(search::setDistance_lower_bound);
        arguments.get("distance_upper_bound", FINITE).ifPresent(search::setDistance_upper_bound);
        if (column.multiple() && (search.isSetDistance_lower_bound() || search.isSetDistance_upper_bound())) {
            throw arguments.refusal("distance_lower_bound and distance_upper_bound do not apply to multi-vectors");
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
}
