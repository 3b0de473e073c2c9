package io.squire.fe.query;

import io.squire.common.config.ValueType;
import io.squire.fe.expr.TableScope;
import io.squire.fe.sql.Numbers;
import io.squire.thrift.TFusion;
import io.squire.thrift.TScanRequest;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;

/** Checks the arguments of {@code hybrid_search}, which are those of the two searches that it fuses. */
final class HybridSearchFunction implements SearchFunction {
    private static final int USUAL_RRF_K = 60;
    private static final long USUAL_CANDIDATES = 20;
    private static final ValueType<Double> SHARE = new ValueType<>(
            "a number from 0 to 1",
            text -> Numbers.parse(text).map(BigDecimal::doubleValue).filter(share -> share >= 0 && share <= 1));

    @Override
    public String name() {
        return "hybrid_search";
    }

    @Override
    public List<String> keys() {
        return SearchOptions.keysWith(
                Stream.concat(VectorSearchFunction.KEYS.stream(), TextSearchFunction.KEYS.stream())
                        .distinct()
                        .toList(),
                "vector_column",
                "text_column",
                "rrf_k",
                "candidates",
                "vector_weight");
    }

    @Override
    public List<String> rankColumns() {
        return List.of("_relevance_score", "_distance", "_score");
    }

    @Override
    public void plan(Arguments arguments, TableScope table, SearchOptions options, TScanRequest request) {
        long candidates = arguments.get("candidates", SearchOptions.TOP_K).orElse(USUAL_CANDIDATES);
        SearchOptions each = new SearchOptions(candidates, 0, options.filter(), options.prefilter());
        request.setSearch(VectorSearchFunction.search(arguments, "vector_column", table, each, false))
                .setText_search(TextSearchFunction.search(arguments, "text_column", table, each))
                .setFusion(new TFusion(
                        options.topK(),
                        options.offset(),
                        arguments.get("rrf_k", ValueType.integer(0, 1_000_000)).orElse(USUAL_RRF_K),
                        arguments.get("vector_weight", SHARE).orElse(0.5)));
    }
}
