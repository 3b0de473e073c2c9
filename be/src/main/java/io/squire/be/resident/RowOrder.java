package io.squire.be.resident;

import com.google.common.math.IntMath;
import java.io.IOException;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.lucene.util.IntroSorter;

/**
 * The rows of a fragment that are not NULL in one column, sorted by their values. At even steps it also keeps the set
 * of all earlier rows, so that a wide range costs little more than a narrow one. Thread-safe until it is closed.
 */
final class RowOrder implements Part {
    private static final int CHECKPOINTS = 16;

    /** The number of rows and that of the sorted ones, then the checkpoints, then the sorted rows. */
    private final ArrowBuf memory;

    private final int words;
    private final int size;
    private final LongBuffer checkpoints;
    private final IntBuffer sorted;

    private RowOrder(ArrowBuf memory) {
        ByteBuffer bytes = Slab.view(memory);
        this.memory = memory;
        this.words = words(bytes.getInt());
        this.size = bytes.getInt();
        this.checkpoints = bytes.asLongBuffer();
        this.sorted = bytes.position(bytes.position() + CHECKPOINTS * words * Long.BYTES)
                .asIntBuffer();
    }

    static RowOrder of(ResidentColumn column, BufferAllocator allocator) {
        int[] rows = sort(new ColumnKeys(column));
        ArrowBuf memory = Slab.of(allocator, bytes(column.rows()));
        memory.setZero(0, memory.capacity());
        Slab.view(memory).putInt(column.rows()).putInt(rows.length);
        RowOrder order = new RowOrder(memory);
        order.sorted.put(0, rows);
        long[] earlier = new long[order.words];
        for (int checkpoint = 1; checkpoint <= CHECKPOINTS; checkpoint++) {
            order.flip(order.place(checkpoint - 1), order.place(checkpoint), earlier);
            order.checkpoints.put((checkpoint - 1) * order.words, earlier);
        }
        return order;
    }

    /** Of a segment. */
    static RowOrder of(ArrowRecordBatch stored) {
        RowOrder order = new RowOrder(stored.getBuffers().get(0));
        order.memory.getReferenceManager().retain();
        return order;
    }

    static void write(ResidentColumn column, WriteChannel out) throws IOException {
        try (BufferAllocator allocator = new RootAllocator();
                RowOrder order = of(column, allocator);
                ArrowRecordBatch batch =
                        new ArrowRecordBatch(0, List.of(), List.of(order.memory.slice(0, order.bytes())))) {
            MessageSerializer.serialize(out, new Schema(List.of()));
            MessageSerializer.serialize(out, batch);
        }
    }

    static long bytes(int rows) {
        return Integer.BYTES * (2L + rows) + (long) CHECKPOINTS * words(rows) * Long.BYTES;
    }

    int size() {
        return size;
    }

    /** The first place whose row is not below a value. */
    int search(IntPredicate isBelow) {
        int low = 0;
        for (int high = size; low < high; ) {
            int middle = (low + high) >>> 1;
            if (isBelow.test(sorted.get(middle))) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** Adds the rows from one place up to another. */
    void addRows(int from, int to, BitSet into) {
        if (to - from <= size / CHECKPOINTS / 2) {
            for (int place = from; place < to; place++) {
                into.set(sorted.get(place));
            }
            return;
        }
        BitSet rows = before(to);
        rows.andNot(before(from));
        into.or(rows);
    }

    @Override
    public long bytes() {
        return memory.capacity();
    }

    @Override
    public void close() {
        memory.close();
    }

    private BitSet before(int place) {
        int nearest = (int) Math.round((double) place * CHECKPOINTS / size);
        long[] rows = new long[words];
        if (nearest > 0) {
            checkpoints.get((nearest - 1) * words, rows);
        }
        flip(Math.min(place, place(nearest)), Math.max(place, place(nearest)), rows);
        return BitSet.valueOf(rows);
    }

    private void flip(int from, int to, long[] rows) {
        for (int place = from; place < to; place++) {
            int row = sorted.get(place);
            rows[row >>> 6] ^= 1L << row;
        }
    }

    private int place(int checkpoint) {
        return (int) ((long) size * checkpoint / CHECKPOINTS);
    }

    private static int words(int rows) {
        return IntMath.divide(rows, Long.SIZE, RoundingMode.CEILING);
    }

    private static int[] sort(ColumnKeys values) {
        int[] rows = IntStream.range(0, values.column().rows())
                .filter(row -> !values.isNull(row))
                .toArray();
        long[] keys = IntStream.of(rows).mapToLong(values::key).toArray();
        boolean texts = values.holdsTexts();
        new IntroSorter() {
            private long pivotKey;
            private int pivotRow;

            @Override
            protected void setPivot(int at) {
                pivotKey = keys[at];
                pivotRow = rows[at];
            }

            @Override
            protected int comparePivot(int at) {
                return pivotKey == keys[at] && texts
                        ? values.compareTexts(pivotRow, rows[at])
                        : Long.compare(pivotKey, keys[at]);
            }

            @Override
            protected void swap(int one, int other) {
                long key = keys[one];
                keys[one] = keys[other];
                keys[other] = key;
                int row = rows[one];
                rows[one] = rows[other];
                rows[other] = row;
            }
        }.sort(0, rows.length);
        return rows;
    }
}
