package io.squire.be.plan;

import com.google.common.io.Closer;
import io.squire.be.arrow.Cells;
import io.squire.be.arrow.Rows;
import io.squire.be.filter.ResidentFilter;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Finds the rows that pass a filter in resident columns, in the order of the table. */
record ResidentScan(ResidentFilter filter, RowFetcher fetcher) implements AccessPath {
    @Override
    public long count() throws IOException {
        return filter.rows().size();
    }

    @Override
    public Rows rows(Closer resources) throws IOException {
        return fetcher.rows(addresses(), Map.of(), resources);
    }

    @Override
    public Cells cells(Closer resources) throws IOException {
        return fetcher.cells(addresses(), Map.of(), resources);
    }

    @Override
    public long mostRows() {
        return fetcher.snapshot().rows();
    }

    @Override
    public List<String> describe() {
        return List.of("Filter (resident columns): "
                + fetcher.spec().filter().orElseThrow().sql());
    }

    @Override
    public List<String> warnings() {
        return List.of();
    }

    private long[] addresses() throws IOException {
        return filter.rows()
                .addresses()
                .skip(fetcher.spec().offset())
                .limit(fetcher.spec().limit())
                .toArray();
    }
}
