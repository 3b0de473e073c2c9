package io.squire.be.table;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.squire.be.arrow.Ranges;
import io.squire.be.lance.Batches;
import io.squire.be.lance.LanceScan;
import io.squire.be.lance.Snapshot;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/** Reads some fragments and their replacement side by side. */
final class Proof {
    private static final ImmutableList<String> LINEAGE =
            ImmutableList.of("_rowid", "_row_created_at_version", "_row_last_updated_at_version");

    private Proof() {}

    /**
     * Throws unless both have the same live rows in the same order, with every value and stable row id.
     *
     * @param done is told the rows compared so far
     */
    static void require(Snapshot before, Snapshot after, int batchRows, LongConsumer done) throws IOException {
        List<String> columns = new ArrayList<>(Lists.transform(before.schema(), LanceScan::spelling));
        if (before.layout().hasStableRowIds()) {
            columns.addAll(LINEAGE);
        }
        try (Cursor old = new Cursor(before, columns, batchRows);
                Cursor made = new Cursor(after, columns, batchRows)) {
            long compared = 0;
            for (int count = Math.min(old.left(), made.left()); count > 0; count = Math.min(old.left(), made.left())) {
                for (int column = 0; column < columns.size(); column++) {
                    if (!Ranges.same(
                            old.batches.column(column), old.row, made.batches.column(column), made.row, count)) {
                        throw differs("column " + columns.get(column));
                    }
                }
                old.row += count;
                made.row += count;
                compared += count;
                done.accept(compared);
            }
            if (old.left() + made.left() > 0 || compared != before.rows()) {
                throw differs("the number of rows");
            }
        }
    }

    private static NotRewritableException differs(String what) {
        return new NotRewritableException("the rows that Lance 7 wrote differ from the table's in " + what);
    }

    private static final class Cursor implements Closeable {
        private final Batches batches;
        private int row;
        private int rows;
        private boolean ended;

        Cursor(Snapshot table, List<String> columns, int batchRows) throws IOException {
            batches = LanceScan.of(columns).batchRows(batchRows).open(table.dataset());
        }

        /** In the current batch; zero at the end. */
        int left() throws IOException {
            while (row == rows && !ended) {
                ended = !batches.next();
                row = 0;
                rows = ended ? 0 : batches.rows();
            }
            return rows - row;
        }

        @Override
        public void close() throws IOException {
            batches.close();
        }
    }
}
