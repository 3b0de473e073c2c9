package io.squire.be.plan;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.io.Closer;
import com.google.common.primitives.Floats;
import com.google.common.primitives.Longs;
import io.squire.be.arrow.Rows;
import io.squire.be.error.BackendException;
import io.squire.be.exec.Hits;
import io.squire.be.exec.QueryContext;
import io.squire.be.filter.Prefilter;
import io.squire.be.search.RowSearch;
import io.squire.be.search.Search;
import io.squire.common.plan.QueryBatch;
import io.squire.thrift.TScanRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.ListVector;

/** Searches once for each row of a join's left side, and then reads the hits of all in one pass. */
final class JoinScan implements AccessPath {
    /** What the arrays of one row's hits take beside their values. */
    private static final int ROW_BYTES = 96;

    private final TScanRequest request;
    /** Planned with stand-ins for the row's values. It has the filter, which all rows share. */
    private final Search template;

    private final OuterRows outer;
    private final RowFetcher fetcher;
    private final Set<String> warnings = new LinkedHashSet<>();
    private long hits;

    JoinScan(TScanRequest request, Search template, OuterRows outer, RowFetcher fetcher) {
        if (fetcher.spec().filter().isPresent()
                || !fetcher.spec().order().isEmpty()
                || fetcher.spec().hasWindow()) {
            throw BackendException.invalid("The hits of a join take no filter, order or limit");
        }
        this.request = request;
        this.template = template;
        this.outer = outer;
        this.fetcher = fetcher;
    }

    @Override
    public long count() {
        throw BackendException.invalid("Only the engine reads the hits of a join");
    }

    @Override
    public Rows rows(Closer resources) throws IOException {
        QueryContext context = fetcher.context();
        RowSearch searches = new RowSearch(
                fetcher.snapshot(), request, new Columns(fetcher.snapshot().schema(), List.of())::resolve, context);
        Prefilter passing = template.prefilter();
        List<long[]> addresses = new ArrayList<>();
        ListMultimap<String, float[]> ranks = ArrayListMultimap.create();
        for (int first = 0; outer.next(); first = outer.count()) {
            ListVector vectors = request.isSetSearch() ? (ListVector) outer.argument(0) : null;
            FieldVector words = request.isSetText_search() ? outer.argument(vectors == null ? 0 : 1) : null;
            for (int row = first; row < outer.count(); row++) {
                context.check();
                Optional<Search> search = searches.of(vectors, words, row - first);
                if (search.isPresent()) {
                    Hits found = search.get().hits(passing);
                    // Once in a row's own arrays, and once more when all are joined.
                    context.hold(
                            2L
                                            * found.size()
                                            * (Long.BYTES
                                                    + Float.BYTES
                                                            * fetcher.spec()
                                                                    .added()
                                                                    .size())
                                    + ROW_BYTES,
                            "The hits of the join",
                            "lower top_k, or filter its left side");
                    addresses.add(found.addresses());
                    search.get().ranks().columns().forEach((name, values) -> ranks.put(name, values.apply(found)));
                    float[] numbers = new float[found.size()];
                    Arrays.fill(numbers, row);
                    ranks.put(QueryBatch.INDEX_COLUMN, numbers);
                    warnings.addAll(search.get().warnings());
                    hits += found.size();
                }
            }
        }
        return fetcher.batches(
                Longs.concat(addresses.toArray(long[][]::new)),
                Maps.toMap(
                        Iterables.concat(template.ranks().columns().keySet(), List.of(QueryBatch.INDEX_COLUMN)),
                        name -> Floats.concat(ranks.get(name).toArray(float[][]::new))),
                resources);
    }

    @Override
    public long mostRows() {
        return hits;
    }

    @Override
    public List<String> describe() throws IOException {
        return Stream.concat(
                        Stream.of("For each row of the join's left side:"),
                        template.describe().stream().map(line -> "  " + line))
                .toList();
    }

    @Override
    public List<String> warnings() {
        return List.copyOf(warnings);
    }
}
