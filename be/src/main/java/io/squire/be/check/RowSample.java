package io.squire.be.check;

import io.squire.be.dataset.Snapshot;
import io.squire.common.index.FieldPath;
import java.util.List;
import java.util.Set;
import org.lance.ipc.ScanOptions;

/** Chooses rows evenly from the fragments that an index covers. */
final class RowSample {
    private static final int BATCH_ROWS = 256;

    private RowSample() {}

    /** A scan of about so many rows of the column, with their ids. */
    static ScanOptions.Builder of(Snapshot snapshot, FieldPath column, List<Integer> fragments, int size) {
        Set<Integer> covered = Set.copyOf(fragments);
        long rows = snapshot.manifest().fragments().stream()
                .filter(fragment -> covered.contains(fragment.id()))
                .mapToLong(fragment -> fragment.rows().orElse(size))
                .sum();
        // Odd, since a row id has its fragment's number in the upper half.
        long stride = rows / size | 1;
        return new ScanOptions.Builder()
                .columns(List.of(column.dotted()))
                .withRowId(true)
                .useScalarIndex(false)
                .fragmentIds(fragments)
                .filter("_rowid % " + stride + " = 0")
                .batchSize(BATCH_ROWS)
                .limit(2L * size);
    }
}
