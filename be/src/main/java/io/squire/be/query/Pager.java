package io.squire.be.query;

import io.squire.be.dataset.Rows;
import io.squire.be.engine.Engine;
import io.squire.be.error.BackendException;
import io.squire.common.Statuses;
import io.squire.thrift.TColumnData;
import io.squire.thrift.TScanPage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ValueVector;
import org.jspecify.annotations.Nullable;

/** Cuts a scan into pages of text values, bounded in rows and bytes. */
final class Pager {
    static final int PAGE_ROWS = 4096;
    static final int PAGE_BYTES = 2 << 20;

    private static final int MAX_ROW_BYTES = 64 << 20;

    private final Rows batches;
    private final List<Columns.Output> outputs;
    private final ValueText text;
    private long toSkip;
    private long remaining;
    private int row;
    private int batchRows;

    Pager(Rows batches, List<Columns.Output> outputs, ValueText text, long offset, long limit) {
        this.batches = batches;
        this.outputs = outputs;
        this.text = text;
        this.toSkip = offset;
        this.remaining = limit;
    }

    static TScanPage empty() {
        return new TScanPage(Statuses.ok())
                .setRow_count(0)
                .setColumns(List.of())
                .setLast(true);
    }

    static TScanPage single(long number) {
        ByteBuffer value = StandardCharsets.US_ASCII.encode(Long.toString(number));
        return empty().setRow_count(1).setColumns(List.of(new TColumnData(List.of(value), ByteBuffer.allocate(0))));
    }

    /** For a scan of whole, distinct columns without limits, in place of its pages. */
    Engine.Input asInput(long mostRows) {
        return new Engine.Input(
                batches, outputs.stream().map(output -> output.path().leaf()).toList(), mostRows);
    }

    /** @param check throws if the query is no longer wanted */
    TScanPage next(Runnable check) throws IOException {
        List<List<ByteBuffer>> values = outputs.stream()
                .<List<ByteBuffer>>map(output -> new ArrayList<>())
                .toList();
        List<BitSet> nulls = outputs.stream().map(output -> new BitSet()).toList();
        int rows = 0;
        long bytes = 0;
        boolean more = advance(check);
        while (more && rows < PAGE_ROWS && bytes < PAGE_BYTES) {
            long before = bytes;
            for (int i = 0; i < outputs.size(); i++) {
                byte[] value = value(outputs.get(i));
                nulls.get(i).set(rows, value == null);
                values.get(i).add(value == null ? ByteBuffer.allocate(0) : ByteBuffer.wrap(value));
                bytes += Integer.BYTES + (value == null ? 0L : value.length);
            }
            if (bytes - before > MAX_ROW_BYTES) {
                throw BackendException.invalid(
                        "A row is larger than " + (MAX_ROW_BYTES >> 20) + " MiB; leave out its largest column");
            }
            rows++;
            row++;
            remaining--;
            more = advance(check);
        }
        return new TScanPage(Statuses.ok())
                .setRow_count(rows)
                .setLast(!more)
                .setColumns(IntStream.range(0, outputs.size())
                        .mapToObj(i -> new TColumnData(
                                values.get(i), ByteBuffer.wrap(nulls.get(i).toByteArray())))
                        .toList());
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

    private byte @Nullable [] value(Columns.Output output) throws IOException {
        ValueVector vector = output.in(batches, row);
        return vector == null ? null : text.of(new Cell(output.path().leaf(), vector, row, batches.dictionaries()));
    }
}
