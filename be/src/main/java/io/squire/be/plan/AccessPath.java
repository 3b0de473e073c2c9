package io.squire.be.plan;

import com.google.common.io.Closer;
import io.squire.be.arrow.Cells;
import io.squire.be.arrow.Rows;
import java.io.IOException;
import java.util.List;

/** How the rows of a {@link ScanSpec} are found and read. */
public sealed interface AccessPath
        permits TableScan, ResidentScan, ResidualScan, SearchScan, MatchScan, JoinScan, Highlighting, FacetScan {
    /** The size of a page for a client, and of a batch that is fetched for one. */
    int PAGE_BYTES = 2 << 20;

    /** Where the result's columns are in its batches, given where the request's are in a plain read. */
    default List<Columns.Output> outputs(List<Columns.Output> asked) {
        return asked;
    }

    long count() throws IOException;

    /** As whole batches, which the engine needs. */
    Rows rows(Closer resources) throws IOException;

    /** The same rows, which may stay where they are in resident columns. */
    default Cells cells(Closer resources) throws IOException {
        return rows(resources);
    }

    /** How many of the first rows that it returns are still to be skipped. */
    default long offsetLeft() {
        return 0;
    }

    long mostRows();

    /** Its lines in EXPLAIN. */
    List<String> describe() throws IOException;

    /** Complete once the read has begun. */
    List<String> warnings();
}
