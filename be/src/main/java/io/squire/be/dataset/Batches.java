package io.squire.be.dataset;

import java.io.Closeable;
import java.io.IOException;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.Dataset;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/** A running Lance scan. A batch's columns are valid until the next is loaded. */
public final class Batches implements Closeable {
    private static final int READ_AHEAD = 2;

    private final LanceScanner scanner;
    private final ArrowReader reader;

    private boolean readerGiven;

    private Batches(LanceScanner scanner, ArrowReader reader) {
        this.scanner = scanner;
        this.reader = reader;
    }

    public static Batches scan(Dataset dataset, ScanOptions.Builder options) throws IOException {
        LanceScanner scanner =
                dataset.newScan(options.batchReadahead(READ_AHEAD).build());
        try {
            return new Batches(scanner, scanner.scanBatches());
        } catch (RuntimeException e) {
            release(scanner);
            throw e;
        }
    }

    public boolean next() throws IOException {
        return reader.loadNextBatch();
    }

    public int rows() throws IOException {
        return reader.getVectorSchemaRoot().getRowCount();
    }

    public FieldVector column(int position) throws IOException {
        return reader.getVectorSchemaRoot().getVector(position);
    }

    public DictionaryProvider dictionaries() {
        return reader;
    }

    /** Copies the remaining rows to a dataset in memory. */
    public Dataset toMemory(Dataset source) {
        readerGiven = true;
        return MemoryDatasets.of(reader, source.allocator());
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
