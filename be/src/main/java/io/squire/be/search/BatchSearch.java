package io.squire.be.search;

import io.squire.be.error.BackendException;
import io.squire.be.exec.Hits;
import io.squire.be.exec.QueryContext;
import io.squire.be.filter.Prefilter;
import io.squire.be.lance.Snapshot;
import io.squire.be.train.Share;
import io.squire.common.index.FieldPath;
import io.squire.common.plan.QueryBatch;
import io.squire.thrift.TVectorSearch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One vector search for each of several query vectors. Each gives what it would alone, and their hits follow each other. */
final class BatchSearch implements Ranking {
    private final List<VectorSearch> searches = new ArrayList<>();
    private final QueryContext context;

    BatchSearch(Snapshot snapshot, TVectorSearch asked, FieldPath column, QueryContext context) throws IOException {
        this.context = context;
        byte[] numbers = asked.getQuery_floats();
        int width = Float.BYTES * column.leaf().getDimension();
        if (width == 0 || numbers.length == 0 || numbers.length / width > QueryBatch.MAX_VECTORS) {
            throw BackendException.invalid("A batch takes 1 to " + QueryBatch.MAX_VECTORS
                    + " query vectors, and a column with one vector in each row");
        }
        TVectorSearch shared = asked.deepCopy().setQuery_floats(new byte[0]);
        shared.unsetBatch();
        for (int at = 0; at < numbers.length; at += width) {
            byte[] one = Arrays.copyOfRange(numbers, at, Math.min(numbers.length, at + width));
            searches.add(
                    VectorPlanner.plan(snapshot, shared.deepCopy().setQuery_floats(one), column, Share.WHOLE, context));
        }
    }

    @Override
    public int queries() {
        return searches.size();
    }

    @Override
    public Hits best(int wanted, Prefilter filter) throws IOException {
        return page(0, wanted, filter);
    }

    @Override
    public Hits page(int from, int to, Prefilter filter) throws IOException {
        List<Hits> pages = new ArrayList<>();
        for (VectorSearch search : searches) {
            context.check();
            pages.add(search.page(from, to, filter));
        }
        return Hits.ofBatch(pages);
    }

    @Override
    public List<String> describe() {
        return Ranking.under("For each of " + searches.size() + " query vectors", searches.subList(0, 1));
    }

    @Override
    public List<String> warnings() {
        return Ranking.warnings(searches);
    }
}
