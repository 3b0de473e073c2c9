package io.squire.be.lance;

import com.google.common.primitives.Longs;
import io.squire.be.arrow.Rows;
import io.squire.be.error.BackendException;
import io.squire.common.arrow.ArrowTypes;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TField;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;

/** A running Lance read. A batch's columns are valid until the next is loaded. */
public final class Batches implements Rows, Closeable {

    static final String ADDRESS = "_rowaddr";

    private final AutoCloseable source;
    private final ArrowReader reader;

    private Optional<Boolean> loadedAhead = Optional.empty();
    private boolean readerGiven;

    Batches(AutoCloseable source, ArrowReader reader) {
        this.source = source;
        this.reader = reader;
    }

    /** The columns of those rows that are not deleted, in the given order, and then their addresses. It is one batch. */
    public static Batches take(Snapshot snapshot, long[] addresses, List<FieldPath> columns) throws IOException {
        return new Batches(() -> {}, JoinedStructs.take(snapshot, addresses, columns));
    }

    /** The rows at the addresses, in that order. Some of the columns are their ranks, in which NaN is NULL. */
    public static Batches ranked(
            Snapshot snapshot,
            Addresses addresses,
            Map<String, float[]> ranks,
            List<TField> columns,
            boolean withAddresses,
            long batchBytes)
            throws IOException {
        return new Batches(() -> {}, new RankedReader(snapshot, addresses, ranks, columns, withAddresses, batchBytes));
    }

    /** An empty vector for a column that a search adds. */
    public static FieldVector rankColumn(TField column, BufferAllocator allocator) {
        return ArrowTypes.field(column.getName(), column).createVector(allocator);
    }

    /** Gives the column new memory, since its last may still be in use, and fills that. NaN is NULL. */
    public static FieldVector ranks(FieldVector column, float[] values, int from, int to) {
        column.setInitialCapacity(to - from);
        column.allocateNew();
        for (int row = from; row < to; row++) {
            if (column instanceof IntVector places) {
                places.set(row - from, (int) values[row]);
            } else if (!Float.isNaN(values[row])) {
                ((Float4Vector) column).set(row - from, values[row]);
            }
        }
        column.setValueCount(to - from);
        return column;
    }

    static ArrowReader takeAsItIs(Snapshot snapshot, long[] addresses, List<FieldPath> columns) throws IOException {
        // Lance would abort the process.
        if (columns.stream().anyMatch(column -> column.names().contains(""))) {
            throw BackendException.invalid("A search cannot read a column without a name; rename it, or leave it out");
        }
        List<String> names = Stream.concat(columns.stream().map(FieldPath::dotted), Stream.of(ADDRESS))
                .toList();
        return snapshot.unindexed().takeRows(Longs.asList(addresses), names);
    }

    /** Has Lance start the read now, so that an index that fails does so here. */
    void loadAhead() throws IOException {
        loadedAhead = Optional.of(reader.loadNextBatch());
    }

    @Override
    public boolean next() throws IOException {
        Optional<Boolean> loaded = loadedAhead;
        loadedAhead = Optional.empty();
        return loaded.isPresent() ? loaded.get() : reader.loadNextBatch();
    }

    @Override
    public int rows() throws IOException {
        return reader.getVectorSchemaRoot().getRowCount();
    }

    @Override
    public FieldVector column(int position) throws IOException {
        return reader.getVectorSchemaRoot().getVector(position);
    }

    /** For a scan with row ids. */
    public UInt8Vector rowIds() throws IOException {
        return (UInt8Vector) reader.getVectorSchemaRoot().getVector("_rowid");
    }

    /** For a take, or a scan with addresses. Row ids can stand in for them where they are not stable ones. */
    public UInt8Vector addresses() throws IOException {
        FieldVector addresses = reader.getVectorSchemaRoot().getVector(ADDRESS);
        return addresses == null ? rowIds() : (UInt8Vector) addresses;
    }

    @Override
    public DictionaryProvider dictionaries() {
        return reader;
    }

    /** Gives the addresses of the remaining rows to a consumer until that returns false, and closes the read. */
    public void forEachAddress(Runnable check, LongPredicate consumer) throws IOException {
        try {
            while (next()) {
                check.run();
                UInt8Vector some = addresses();
                for (int row = 0; row < some.getValueCount(); row++) {
                    if (!consumer.test(some.get(row))) {
                        return;
                    }
                }
            }
        } finally {
            close();
        }
    }

    /** The addresses of up to so many of the remaining rows, in their order. It closes the read. */
    public long[] firstAddresses(long most, Runnable check) throws IOException {
        LongStream.Builder found = LongStream.builder();
        long[] left = {most};
        forEachAddress(check, address -> {
            found.add(address);
            return --left[0] > 0;
        });
        return found.build().toArray();
    }

    public long[] allAddresses(Runnable check) throws IOException {
        return firstAddresses(Long.MAX_VALUE, check);
    }

    /** The caller closes it. */
    ArrowReader takeReader() {
        readerGiven = true;
        return reader;
    }

    @Override
    public void close() throws IOException {
        try {
            if (!readerGiven) {
                reader.close();
            }
        } finally {
            AutoCloseables.closeNoChecked(source);
        }
    }
}
