package io.squire.be.plan;

import com.google.common.io.Closer;
import io.squire.be.arrow.Cells;
import io.squire.be.arrow.Rows;
import io.squire.be.error.BackendException;
import io.squire.be.search.EveryMatch;
import io.squire.be.search.MatchSet;
import io.squire.be.search.Search;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Reads every row that matches a text search, in the order of the table. */
record MatchScan(EveryMatch search, RowFetcher fetcher) implements AccessPath {
    MatchScan {
        if (!fetcher.spec().order().isEmpty()) {
            throw BackendException.invalid("A search for every match takes no order");
        }
    }

    @Override
    public long count() throws IOException {
        return search.find(false).size();
    }

    @Override
    public Rows rows(Closer resources) throws IOException {
        MatchSet found = find();
        long[] addresses = addresses(found);
        return fetcher.batches(addresses, scores(found, addresses), resources);
    }

    @Override
    public Cells cells(Closer resources) throws IOException {
        MatchSet found = find();
        long[] addresses = addresses(found);
        return fetcher.cells(addresses, scores(found, addresses), resources);
    }

    @Override
    public long mostRows() {
        return fetcher.snapshot().rows();
    }

    @Override
    public List<String> describe() throws IOException {
        return search.describe();
    }

    @Override
    public List<String> warnings() {
        return search.warnings();
    }

    private boolean isScored() {
        return fetcher.spec().added().contains(Search.SCORE);
    }

    private MatchSet find() throws IOException {
        if (isScored()) {
            fetcher.context()
                    .hold(
                            Float.BYTES * fetcher.snapshot().layout().storedRows(),
                            "The scores of MATCH",
                            "use it only as a condition, or search with full_text_search");
        }
        return search.find(isScored());
    }

    private long[] addresses(MatchSet found) {
        ScanSpec spec = fetcher.spec();
        fetcher.context()
                .hold(
                        (Long.BYTES + Float.BYTES) * Math.min(found.size(), spec.limit()),
                        "The rows that match",
                        "use rarer words, or add a filter");
        return found.addresses().skip(spec.offset()).limit(spec.limit()).toArray();
    }

    private Map<String, float[]> scores(MatchSet found, long[] addresses) {
        return isScored() ? Map.of(Search.SCORE, found.scores(addresses)) : Map.of();
    }
}
