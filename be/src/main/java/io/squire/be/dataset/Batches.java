package io.squire.be.dataset;

import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.Dataset;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/** A running Lance scan. A batch's columns are valid until the next is loaded. */
public final class Batches implements Rows, Closeable {
    private static final int READ_AHEAD = 2;

    private final LanceScanner scanner;
    private final ArrowReader reader;

    private final BufferAllocator allocator;
    private boolean readerGiven;

    private Batches(LanceScanner scanner, ArrowReader reader, BufferAllocator allocator) {
        this.allocator = allocator;
        this.scanner = scanner;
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

    @Override
    public boolean next() throws IOException {
        return reader.loadNextBatch();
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

    @Override
    public DictionaryProvider dictionaries() {
        return reader;
    }

    /** For a scan with row ids: gives each row's rank in their place. Use the result instead of this. */
    public Batches withRanks(String name, Map<Long, Float> ranks) {
        return new Batches(scanner, new RankedReader(reader, allocator, name, ranks), allocator);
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
            release(scanner);
        }
    }

    private static void release(LanceScanner scanner) throws IOException {
        try {
            scanner.close();
        } catch (Exception e) {
            throw new IOException(e);
        }
    }
}
