package io.squire.be.plan;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.io.Closer;
import io.squire.be.arrow.Cells;
import io.squire.be.arrow.Rows;
import io.squire.be.error.BackendException;
import io.squire.be.exec.Hits;
import io.squire.be.exec.QueryContext;
import io.squire.be.lance.Addresses;
import io.squire.be.lance.Batches;
import io.squire.be.lance.MemoryTable;
import io.squire.be.lance.Snapshot;
import io.squire.be.lance.Widths;
import io.squire.be.search.Search;
import io.squire.be.train.Share;
import io.squire.thrift.TColumnRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Reads the hits of a search. A filter or an order on the hits themselves applies after the search has chosen them. */
final class SearchScan implements AccessPath {
    private final Snapshot snapshot;
    private final ScanSpec spec;
    private final Search search;
    private final RowFetcher fetcher;
    private final QueryContext context;
    private final List<String> warnings = new ArrayList<>();

    SearchScan(Snapshot snapshot, ScanSpec spec, Search search, Share share, QueryContext context) {
        this.snapshot = snapshot;
        this.spec = spec;
        this.search = search;
        this.fetcher = new RowFetcher(snapshot, spec, share, context);
        this.context = context;
    }

    @Override
    public long count() throws IOException {
        return hits().size();
    }

    @Override
    public Rows rows(Closer resources) throws IOException {
        Hits hits = hits();
        return fetcher.batches(hits.addresses(), ranks(hits), resources);
    }

    @Override
    public Cells cells(Closer resources) throws IOException {
        Hits hits = hits();
        return fetcher.cells(hits.addresses(), ranks(hits), resources);
    }

    @Override
    public long mostRows() {
        return search.mostHits();
    }

    @Override
    public List<String> describe() throws IOException {
        List<String> lines = new ArrayList<>(search.describe());
        spec.filter().ifPresent(filter -> lines.add("Filter on the hits: " + filter.sql()));
        return lines;
    }

    @Override
    public List<String> warnings() {
        return Stream.concat(search.warnings().stream(), warnings.stream()).toList();
    }

    int shares() throws IOException {
        return search.shares();
    }

    /** Those that pass the filter, in the request's order and within its limits. */
    private Hits hits() throws IOException {
        // Few rows may match a text, but every row has a distance.
        if (search.ranks().columns().containsKey(Search.DISTANCE)) {
            requireFitting(search.mostHits());
        }
        Hits found = search.hits();
        requireFitting(found.size());
        if (spec.aggregated()) {
            search.cutWarning(found).ifPresent(warnings::add);
        }
        boolean asRanked = spec.filter().isEmpty()
                && spec.order().stream()
                        .allMatch(key -> key.ascending() == search.ranks().ascending()
                                && key.column()
                                        .names()
                                        .equals(List.of(search.ranks().first())));
        return (asRanked ? found : filterAndSort(found)).slice(spec.offset(), spec.limit());
    }

    /** The columns for that are copied to memory, where a rank is a column like any other. */
    private Hits filterAndSort(Hits all) throws IOException {
        Columns keys = new Columns(snapshot.schema(), spec.added());
        keys.read(new TColumnRef(List.of(search.ranks().first())));
        spec.sortColumns().forEach(column -> keys.read(new TColumnRef(column.names())));
        spec.filter().ifPresent(keys::readFor);
        context.reserve(Math.min(context.memoryBytes(), all.size() * Widths.byTypes(keys.fields())));
        Hits kept;
        try (Batches rows = Batches.ranked(
                        snapshot, Addresses.of(all.addresses()), ranks(all), keys.fields(), false, PAGE_BYTES);
                MemoryTable copy = MemoryTable.copyOf(rows, context.memoryBytes(), snapshot.allocator())
                        .orElseThrow(this::tooManyHits)) {
            kept = all.at(copy.positions(spec.filter(), spec.order(), context::check));
        }
        if (kept.size() < all.size()
                && snapshot.schema().stream()
                        .anyMatch(field -> spec.filter().orElseThrow().reads(List.of(field.getName())))) {
            warnings.add(
                    "WHERE removed %d of the search's %d hits, as it runs after the search; to search among the rows that pass it, give it as \"filter\""
                            .formatted(all.size() - kept.size(), all.size()));
        }
        return kept;
    }

    private Map<String, float[]> ranks(Hits hits) {
        return ImmutableMap.copyOf(Maps.transformValues(search.ranks().columns(), ranks -> ranks.apply(hits)));
    }

    private void requireFitting(long hits) {
        if (!context.fits(hits, spec.columns().fields())) {
            throw tooManyHits();
        }
    }

    private BackendException tooManyHits() {
        return context.exceeded("The search's hits", "lower top_k, or select fewer columns");
    }
}
