package io.squire.be.check;

import io.squire.be.dataset.Snapshot;
import io.squire.common.index.FieldPath;
import java.util.List;
import java.util.Set;
import org.lance.ipc.ScanOptions;

/** Chooses rows evenly from the fragments that an index covers. */
final class RowSample {
    private static final int BATCH_ROWS = 256;

    /** Every n-th id would miss all rows of a table whose every n-th row is deleted or NULL. */
    private static final String SCRAMBLED_ID = "_rowid % 2147483647 * 1597334677 % 2147483647";

    private RowSample() {}

    /** A scan of about so many rows of the column, with their ids. */
    static ScanOptions.Builder of(Snapshot snapshot, FieldPath column, List<Integer> fragments, int size) {
        Set<Integer> covered = Set.copyOf(fragments);
        long rows = snapshot.manifest().fragments().stream()
                .filter(fragment -> covered.contains(fragment.id()))
                .mapToLong(fragment -> fragment.rows().orElse(size))
                .sum();
        long stride = Math.max(1, rows / size);
        return new ScanOptions.Builder()
                .columns(List.of(column.dotted()))
                .withRowId(true)
                .useScalarIndex(false)
                .fragmentIds(fragments)
                .filter(SCRAMBLED_ID + " % " + stride + " = 0")
                .batchSize(BATCH_ROWS)
                .limit(2L * size);
    }
}
