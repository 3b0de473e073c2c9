package io.squire.be.dataset;

import com.google.common.primitives.Longs;
import io.squire.be.error.BackendException;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TField;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.Dataset;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/** A running Lance read. A batch's columns are valid until the next is loaded. */
public final class Batches implements Rows, Closeable {
    private static final int READ_AHEAD = 2;
    static final String ADDRESS = "_rowaddr";

    private final AutoCloseable source;
    private final ArrowReader reader;
    private final BufferAllocator allocator;
    private Optional<Boolean> loadedAhead = Optional.empty();
    private boolean readerGiven;

    private Batches(AutoCloseable source, ArrowReader reader, BufferAllocator allocator) {
        this.allocator = allocator;
        this.source = source;
        this.reader = reader;
    }

    public static Batches scan(Dataset dataset, ScanOptions.Builder options) throws IOException {
        LanceScanner scanner =
                dataset.newScan(options.batchReadahead(READ_AHEAD).build());
        try {
            return new Batches(scanner, scanner.scanBatches(), dataset.allocator());
        } catch (RuntimeException e) {
            release(scanner);
            throw e;
        }
    }

    /** The columns of those rows that are not deleted, in the given order, and then their addresses. It is one batch. */
    public static Batches take(Snapshot snapshot, long[] addresses, List<FieldPath> columns) throws IOException {
        return of(JoinedStructs.take(snapshot, addresses, columns), snapshot.allocator());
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
        return of(
                new RankedReader(snapshot, addresses, ranks, columns, withAddresses, batchBytes), snapshot.allocator());
    }

    /** Gives the column new memory, since its last may still be in use, and fills that. NaN is NULL. */
    public static Float4Vector ranks(Float4Vector column, float[] values, int from, int to) {
        column.allocateNew(to - from);
        IntStream.range(from, to)
                .filter(row -> !Float.isNaN(values[row]))
                .forEach(row -> column.set(row - from, values[row]));
        column.setValueCount(to - from);
        return column;
    }

    /** For a scan. Lance names a quoted column with its quotes, so only those are quoted that must be. */
    public static String spelling(TField column) {
        return column.getName().contains("`") ? new FieldPath(List.of(column)).dotted() : column.getName();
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

    private static Batches of(ArrowReader reader, BufferAllocator allocator) {
        return new Batches(() -> {}, reader, allocator);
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

    /** Copies the remaining rows to a dataset in memory; empty if they are too large. */
    public Optional<Dataset> toMemory(long maxBytes) {
        readerGiven = true;
        BoundedReader bounded = new BoundedReader(reader, allocator, maxBytes);
        Dataset copy = MemoryDatasets.of(bounded, allocator);
        if (bounded.wasCutShort()) {
            copy.close();
            return Optional.empty();
        }
        return Optional.of(copy);
    }

    @Override
    public void close() throws IOException {
        try {
            if (!readerGiven) {
                reader.close();
            }
        } finally {
            release(source);
        }
    }

    private static void release(AutoCloseable source) throws IOException {
        try {
            source.close();
        } catch (Exception e) {
            throw new IOException(e);
        }
    }
}
