package io.squire.be.query;

import com.google.common.primitives.Longs;
import io.squire.be.arrow.Cells;
import io.squire.be.arrow.Rows;
import io.squire.be.error.BackendException;
import io.squire.be.lance.Jsonb;
import io.squire.be.lance.Widths;
import io.squire.be.plan.AccessPath;
import io.squire.be.plan.Columns;
import io.squire.common.Messages;
import io.squire.common.arrow.Page;
import io.squire.common.arrow.ValueCopier;
import io.squire.thrift.TScanPage;
import java.io.IOException;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.FieldVector;

/** Cuts rows into pages, which are bounded in rows and bytes. A batch of a suitable size becomes a page as it is. */
final class Pager {
    static final int PAGE_ROWS = 4096;
    private static final int MAX_ROW_BYTES = 64 << 20;

    private final Cells batches;
    private final List<Columns.Output> outputs;
    private final PageFormat format;
    private final int pageRows;
    private long toSkip;
    private long remaining;
    private int row;
    private int batchRows;

    Pager(Cells batches, List<Columns.Output> outputs, PageFormat format, long offset, long limit) {
        this.batches = batches;
        this.outputs = outputs;
        this.format = format;
        // Even a NULL takes the whole width of a vector.
        this.pageRows = (int)
                Longs.constrainToRange(AccessPath.PAGE_BYTES / (1 + Widths.byTypes(format.columns())), 1, PAGE_ROWS);
        this.toSkip = offset;
        this.remaining = limit;
    }

    /** @param check throws if the query is no longer wanted */
    TScanPage next(Runnable check) throws IOException {
        boolean more = advance(check);
        Optional<List<FieldVector>> whole = more ? wholeBatch() : Optional.empty();
        if (whole.isPresent()) {
            TScanPage page = format.encodeAsTheyAre(whole.get(), batchRows);
            remaining -= batchRows;
            row = batchRows;
            return page.setLast(!advance(check));
        }
        ValueCopier copier = new ValueCopier(batches.dictionaries(), Jsonb::text);
        try (Page page = format.allocate((int) Math.min(pageRows, Math.min(remaining, batchRows - row)))) {
            int rows = 0;
            for (long bytes = 0;
                    more
                            && rows < pageRows
                            && bytes < AccessPath.PAGE_BYTES
                            && wholeBatch().isEmpty();
                    more = advance(check)) {
                bytes += copyRow(copier, page, rows++);
                row++;
                remaining--;
            }
            return format.encode(page, rows, !more);
        } catch (DateTimeException e) {
            throw BackendException.invalid(Messages.of(e));
        }
    }

    /** The columns of the batch, if it can be sent as one page without a copy of each value. */
    private Optional<List<FieldVector>> wholeBatch() throws IOException {
        if (row > 0
                || batchRows > remaining
                || batchRows < pageRows / 2
                || !(batches instanceof Rows source)
                || outputs.stream().anyMatch(output -> output.path().fields().size() > 1)) {
            return Optional.empty();
        }
        List<FieldVector> columns = new ArrayList<>();
        for (Columns.Output output : outputs) {
            columns.add(source.column(output.position()));
        }
        return Optional.of(columns).filter(format::takesAsTheyAre);
    }

    private long copyRow(ValueCopier copier, Page page, int at) throws IOException {
        long bytes = 0;
        for (int i = 0; i < outputs.size(); i++) {
            Columns.Output output = outputs.get(i);
            bytes += copier.copy(page.column(i), at, output.in(batches, row), batches.index(output.position(), row));
        }
        if (bytes > MAX_ROW_BYTES) {
            throw BackendException.invalid(
                    "A row is larger than " + (MAX_ROW_BYTES >> 20) + " MiB; leave out its largest column");
        }
        return bytes;
    }

    /** Moves to the next row to send, if there is one. */
    private boolean advance(Runnable check) throws IOException {
        while (remaining > 0) {
            int skipped = (int) Math.min(toSkip, batchRows - row);
            row += skipped;
            toSkip -= skipped;
            if (row < batchRows) {
                return true;
            }
            check.run();
            if (!batches.next()) {
                return false;
            }
            row = 0;
            batchRows = batches.rows();
        }
        return false;
    }
}
