package io.squire.be.plan;

import com.google.common.io.Closer;
import io.squire.be.arrow.Rows;
import io.squire.be.error.BackendException;
import io.squire.be.filter.Prefilter;
import io.squire.be.lance.Addresses;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Fetches the rows that the engine has found to pass a filter, in the order of the table and in their stored types. */
record ResidualScan(Prefilter.Residual filter, RowFetcher fetcher) implements AccessPath {
    ResidualScan {
        if (fetcher.spec().filter().isPresent() || !fetcher.spec().order().isEmpty()) {
            throw BackendException.invalid("A scan that the engine filters takes no other filter and no order");
        }
    }

    @Override
    public long count() throws IOException {
        return filter.rows().size();
    }

    @Override
    public Rows rows(Closer resources) throws IOException {
        ScanSpec spec = fetcher.spec();
        return fetcher.rows(
                Addresses.of(filter.rows().addresses().skip(spec.offset()).limit(spec.limit())), Map.of(), resources);
    }

    @Override
    public long mostRows() {
        return fetcher.snapshot().rows();
    }

    @Override
    public List<String> describe() {
        return List.of("Filter: in the engine", "Fetch: by row address");
    }

    @Override
    public List<String> warnings() {
        return List.of();
    }
}
