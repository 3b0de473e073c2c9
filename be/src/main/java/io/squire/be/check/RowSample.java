package io.squire.be.check;

import io.squire.be.lance.Batches;
import io.squire.be.lance.LanceScan;
import io.squire.be.lance.Snapshot;
import io.squire.common.index.FieldPath;
import java.io.IOException;
import org.roaringbitmap.RoaringBitmap;

/** Chooses rows evenly from the fragments that an index covers. */
final class RowSample {
    private static final int BATCH_ROWS = 256;

    /** Every n-th id would miss all rows of a table whose every n-th row is deleted or NULL. */
    private static final String SCRAMBLED_ID = "_rowaddr % 2147483647 * 1597334677 % 2147483647";

    private RowSample() {}

    /** A scan of about so many rows of the column, with their addresses. */
    static Batches of(Snapshot snapshot, FieldPath column, RoaringBitmap fragments, int size) throws IOException {
        long rows = snapshot.layout().rowsIn(fragments);
        long stride = Math.max(1, rows / size);
        return LanceScan.of(column)
                .withAddresses(true)
                .inFragments(fragments)
                .where(SCRAMBLED_ID + " % " + stride + " = 0")
                .batchRows(BATCH_ROWS)
                .limit(2L * size)
                .open(snapshot);
    }
}
