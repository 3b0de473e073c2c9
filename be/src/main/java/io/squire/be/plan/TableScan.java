package io.squire.be.plan;

import com.google.common.collect.Lists;
import com.google.common.io.Closer;
import com.google.common.math.LongMath;
import com.google.common.primitives.Longs;
import io.squire.be.arrow.Rows;
import io.squire.be.error.BackendException;
import io.squire.be.exec.QueryContext;
import io.squire.be.lance.Addresses;
import io.squire.be.lance.Batches;
import io.squire.be.lance.FilteredRead;
import io.squire.be.lance.LanceScan;
import io.squire.be.lance.PassingRows;
import io.squire.be.lance.Snapshot;
import io.squire.be.lance.Widths;
import io.squire.common.Messages;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TField;
import io.squire.thrift.TStatusCode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads the rows of a table that pass a filter, in an order. */
record TableScan(Snapshot snapshot, ScanSpec spec, Optional<FilteredRead> filter, Fetch fetch, QueryContext context)
        implements AccessPath {
    static final int BATCH_ROWS = 1024;
    /** Without a filter no row is read in vain, so a batch is as large as a page. */
    private static final int UNFILTERED_BATCH_ROWS = 4096;

    private static final int SAMPLE_ROWS = 64;
    private static final long ENGINE_BATCH_BYTES = 8 << 20;

    /** How the columns are read. */
    enum Fetch {
        /** The scan that finds the rows also returns their columns. */
        WITH_THE_SCAN,
        /** The scan finds addresses, and the columns are fetched for one page at a time. */
        BY_PAGE,
        /** The same in larger batches, for the engine. */
        BY_BATCH
    }

    @Override
    public long count() throws IOException {
        return filter.isPresent() ? filter.get().count() : snapshot.rows();
    }

    @Override
    public Rows rows(Closer resources) throws IOException {
        return spec.withRowColumns(snapshot, fetch == Fetch.WITH_THE_SCAN ? scan() : fetchByAddress(), resources);
    }

    /** Lance 7 applies a limit rightly only without a filter, or after a sort. */
    @Override
    public long offsetLeft() {
        return fetch == Fetch.WITH_THE_SCAN && !lanceLimits() ? spec.offset() : 0;
    }

    @Override
    public long mostRows() {
        return snapshot.rows();
    }

    @Override
    public List<String> describe() throws IOException {
        List<String> lines = new ArrayList<>();
        if (filter.isPresent()) {
            lines.add("Filter (" + filter.get().describe() + "): "
                    + filter.get().filter().sql());
        }
        if (fetch != Fetch.WITH_THE_SCAN) {
            lines.add("Fetch: by row address");
        }
        return lines;
    }

    @Override
    public List<String> warnings() {
        return filter.map(FilteredRead::warnings).orElse(List.of());
    }

    private Batches scan() throws IOException {
        List<TField> fields = spec.columns().fields();
        return read(LanceScan.ofFields(fields)
                .batchRows(Longs.constrainToRange(
                        PAGE_BYTES / (1 + Widths.atMost(snapshot.layout(), fields)),
                        1,
                        filter.isEmpty() ? UNFILTERED_BATCH_ROWS : BATCH_ROWS))
                // Lance needs something to return, and addresses to fetch columns after a sort.
                .withAddresses(fields.isEmpty()
                        || !spec.order().isEmpty()
                        || spec.columns().needsAddresses()));
    }

    /** Left to fetch the columns after its sort, Lance would fetch those of all rows at once. */
    private Batches fetchByAddress() throws IOException {
        return Batches.ranked(
                snapshot,
                spec.order().isEmpty()
                        ? new PassingRows(snapshot, filter, spec.offset(), spec.limit(), context::check)
                        : Addresses.of(read(LanceScan.ofAddresses()).allAddresses(context::check)),
                Map.of(),
                spec.columns().fields(),
                spec.columns().needsAddresses(),
                fetch == Fetch.BY_PAGE ? PAGE_BYTES : ENGINE_BATCH_BYTES);
    }

    private boolean lanceLimits() {
        return filter.isEmpty() || !spec.order().isEmpty();
    }

    private Batches read(LanceScan scan) throws IOException {
        if (!spec.order().isEmpty()) {
            reserveForSort();
            scan.orderBy(spec.order());
        }
        if (lanceLimits() && spec.hasWindow()) {
            // Lance adds the offset and the limit, and sizes its sort by the sum.
            scan.offset(Math.min(spec.offset(), mostRows())).limit(Math.max(1, Math.min(spec.limit(), mostRows())));
        }
        return filter.isPresent() ? filter.get().rows(scan) : scan.open(snapshot);
    }

    /** Lance sorts the keys in memory. If they do not fit, the frontend turns to the engine, which spills. */
    private void reserveForSort() throws IOException {
        long rows = Math.min(snapshot.rows(), LongMath.saturatedAdd(spec.offset(), spec.limit()));
        long width =
                Long.BYTES + Widths.atMost(snapshot.layout(), Lists.transform(spec.sortColumns(), FieldPath::leaf));
        if (rows > context.memoryBytes() / width) {
            width = Long.BYTES + sampledKeyWidth();
        }
        if (rows > context.memoryBytes() / width) {
            rows = count();
        }
        if (rows > context.memoryBytes() / width) {
            throw new BackendException(
                    TStatusCode.MEM_LIMIT_EXCEEDED,
                    Messages.of(context.exceeded("The sort", "add a LIMIT or a filter")));
        }
        context.reserve(rows * width);
    }

    /** Going by the table's first rows. */
    private long sampledKeyWidth() throws IOException {
        long[] first = new PassingRows(snapshot, Optional.empty(), 0, SAMPLE_ROWS, context::check).next(SAMPLE_ROWS);
        long bytes = 0;
        for (FieldPath key : Set.copyOf(spec.sortColumns())) {
            try (Batches sample = Batches.take(snapshot, first, List.of(key))) {
                bytes += sample.next() ? sample.column(0).getBufferSize() : 0;
            }
        }
        return bytes / Math.max(1, first.length);
    }
}
