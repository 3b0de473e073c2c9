package io.squire.be.query;

import io.squire.be.dataset.Cells;
import io.squire.be.error.BackendException;
import io.squire.common.Statuses;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TValue;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;

/** Cuts a scan into pages of values, bounded in rows and bytes. */
final class Pager {
    static final int PAGE_ROWS = 4096;
    static final int PAGE_BYTES = 2 << 20;

    private static final int MAX_ROW_BYTES = 64 << 20;

    private final Cells batches;
    private final List<Columns.Output> outputs;
    private final ZoneId zone;
    private long toSkip;
    private long remaining;
    private int row;
    private int batchRows;

    Pager(Cells batches, List<Columns.Output> outputs, ZoneId zone, long offset, long limit) {
        this.batches = batches;
        this.outputs = outputs;
        this.zone = zone;
        this.toSkip = offset;
        this.remaining = limit;
    }

    static TScanPage empty() {
        return new TScanPage(Statuses.ok()).setRow_count(0).setValues(List.of()).setLast(true);
    }

    static TScanPage single(long number) {
        return empty().setRow_count(1).setValues(List.of(List.of(TValue.whole(number))));
    }

    /** @param check throws if the query is no longer wanted */
    TScanPage next(Runnable check) throws IOException {
        List<List<TValue>> values =
                outputs.stream().<List<TValue>>map(output -> new ArrayList<>()).toList();
        int rows = 0;
        boolean more = advance(check);
        Values reader = new Values(zone, batches);
        while (more && rows < PAGE_ROWS && reader.bytes() < PAGE_BYTES) {
            long before = reader.bytes();
            for (int i = 0; i < outputs.size(); i++) {
                values.get(i)
                        .add(reader.of(
                                outputs.get(i).path().leaf(),
                                outputs.get(i).in(batches, row),
                                batches.index(outputs.get(i).position(), row)));
            }
            if (reader.bytes() - before > MAX_ROW_BYTES) {
                throw BackendException.invalid(
                        "A row is larger than " + (MAX_ROW_BYTES >> 20) + " MiB; leave out its largest column");
            }
            rows++;
            row++;
            remaining--;
            more = advance(check);
        }
        return new TScanPage(Statuses.ok()).setRow_count(rows).setLast(!more).setValues(values);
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
