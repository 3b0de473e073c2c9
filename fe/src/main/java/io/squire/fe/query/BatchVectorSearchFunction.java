package io.squire.fe.query;

import io.squire.common.plan.QueryBatch;
import io.squire.fe.engine.LimitPushdown;
import io.squire.fe.expr.TableScope;
import io.squire.thrift.TScanRequest;
import java.util.List;

/** Searches for several vectors at once. They share one version, one filter and one read of the hits' columns. */
final class BatchVectorSearchFunction implements SearchFunction {
    @Override
    public String name() {
        return LimitPushdown.BATCH_SEARCH;
    }

    @Override
    public List<String> keys() {
        return SearchOptions.keysWith(VectorSearchFunction.KEYS, "column");
    }

    @Override
    public List<String> rankColumns() {
        return List.of("_distance", QueryBatch.INDEX_COLUMN);
    }

    @Override
    public void plan(Arguments arguments, TableScope table, SearchOptions options, TScanRequest request) {
        request.setSearch(VectorSearchFunction.search(arguments, "column", table, options, true));
    }
}
