package io.squire.fe.query;

import com.google.common.collect.ImmutableList;
import io.squire.common.Messages;
import io.squire.common.config.ValueType;
import io.squire.common.index.FieldPath;
import io.squire.common.index.InvalidIndexException;
import io.squire.common.index.VectorColumn;
import io.squire.common.plan.PackedFloats;
import io.squire.common.plan.QueryBatch;
import io.squire.fe.expr.TableScope;
import io.squire.fe.sql.Numbers;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TVectorSearch;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Checks the arguments of {@code vector_search} against a table. */
final class VectorSearchFunction implements SearchFunction {
    static final ImmutableList<String> KEYS = ImmutableList.of(
            "query_vector",
            "metric",
            "use_index",
            "fast_search",
            "nprobes",
            "max_nprobes",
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
        return SearchOptions.keysWith(KEYS, "column");
    }

    @Override
    public List<String> rankColumns() {
        return List.of("_distance");
    }

    @Override
    public void plan(Arguments arguments, TableScope table, SearchOptions options, TScanRequest request) {
        request.setSearch(search(arguments, "column", table, options, false));
    }

    /** @param batch whether query_vector holds several vectors, each of which is a search */
    static TVectorSearch search(
            Arguments arguments, String columnKey, TableScope table, SearchOptions options, boolean batch) {
        FieldPath path = VectorColumns.meant(arguments, columnKey, table);
        boolean bits = VectorColumn.holdsBits(path);
        String metric = arguments.get("metric", METRIC).orElse(bits ? "hamming" : "l2");
        VectorColumn column;
        try {
            column = VectorColumn.of(path, metric);
        } catch (InvalidIndexException e) {
            throw arguments.refusal(Messages.of(e));
        }
        boolean perRow = arguments.isPerRow("query_vector");
        if (batch && perRow) {
            throw arguments.refusal("a join gives one vector for each row; use vector_search");
        }
        if (perRow && column.multiple()) {
            throw arguments.refusal(path.dotted()
                    + " has several vectors in each row, so a join cannot search it; give a constant 'query_vector'");
        }
        if (batch && column.multiple()) {
            throw arguments.refusal(path.dotted() + " has several vectors in each row; search it with vector_search");
        }
        int most = batch ? QueryBatch.MAX_VECTORS : column.multiple() ? VectorColumn.MAX_QUERY_VECTORS : 1;
        ByteBuffer vector = perRow
                ? standIn(column)
                : arguments.parsedJson("query_vector", json -> new QueryVectors(column, most).parse(json));
        TVectorSearch search = new TVectorSearch()
                .setColumn(new TColumnRef(path.names()))
                .setQuery_floats(vector.slice())
                .setTop_k(options.topK())
                .setOffset(options.offset())
                .setPrefilter(options.prefilter())
                .setMetric(metric)
                .setMetric_of_index(!arguments.has("metric") && !bits)
                .setUse_index(arguments.get("use_index", ValueType.bool()).orElse(true));
        if (batch) {
            search.setBatch(true);
        }
        if (SearchOptions.isFast(arguments)) {
            search.setIndex_only(true);
        }
        options.filter().ifPresent(filter -> search.setFilter(filter.sql()).setPredicate(filter.wirePredicate()));
        arguments.get("nprobes", ValueType.positive()).ifPresent(search::setNprobes);
        arguments.get("max_nprobes", ValueType.positive()).ifPresent(search::setMax_nprobes);
        if (search.isSetMax_nprobes() && search.getMax_nprobes() < search.getNprobes()) {
            throw arguments.refusal("max_nprobes must not be below nprobes");
        }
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
        if (metric.equals("cosine")
                && IntStream.range(0, vector.limit() / Float.BYTES)
                        .allMatch(i -> vector.getFloat(i * Float.BYTES) == 0)) {
            throw arguments.refusal("a vector of zeros has no cosine distance; use another vector or metric");
        }
        return search;
    }

    /** A valid vector to plan with, which the backend replaces with that of each row. */
    private static ByteBuffer standIn(VectorColumn column) {
        float[] ones = new float[column.dimension()];
        Arrays.fill(ones, 1);
        return PackedFloats.pack(ones);
    }
}
