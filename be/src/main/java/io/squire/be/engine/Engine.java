package io.squire.be.engine;

import io.squire.be.arrow.Rows;
import io.squire.common.Messages;
import io.squire.thrift.TField;
import io.squire.thrift.TInlineTable;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.LongPredicate;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** The backend's one DuckDB database, which is opened on first use. Its queries share one memory limit. Thread-safe. */
public final class Engine implements Closeable {
    /** DuckDB plans by recursion, and an overflow of the native stack would end the process. */
    private static final long STACK_BYTES = 64 << 20;

    private final BufferAllocator allocator;
    private final Limits limits;
    private final ExecutorService threads = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(null, task, "engine", STACK_BYTES);
        thread.setDaemon(true);
        return thread;
    });

    private @Nullable Connection database;

    /** A Lance scan, and the types of its leading columns. The engine sees only those. */
    public record Input(Rows rows, List<TField> types, long mostRows) {}

    /** What all queries together may take: memory, and then room in a directory.
     *
     * @param hasRoom whether the process can take so many bytes beside that
     */
    public record Limits(long memoryBytes, Path spill, long spillBytes, LongPredicate hasRoom) {}

    /** The allocator must be the one that Lance's batches belong to. */
    public Engine(BufferAllocator allocator, Limits limits) {
        this.allocator = allocator;
        this.limits = limits;
    }

    /**
     * The caller closes the query first, and the scans after it.
     *
     * @param check throws if the query is no longer wanted
     */
    public EngineQuery prepare(List<Input> scans, List<TInlineTable> tables, Runnable check) throws IOException {
        Map<String, InputReader> inputs = new LinkedHashMap<>();
        for (int i = 0; i < scans.size(); i++) {
            inputs.put("scan_" + i, new ScanReader(allocator, scans.get(i)));
        }
        for (int i = 0; i < tables.size(); i++) {
            inputs.put("rows_" + i, new InlineReader(allocator, tables.get(i)));
        }
        return new EngineQuery(connect(), inputs, allocator, threads, new EngineErrors(limits), check);
    }

    @Override
    public synchronized void close() throws IOException {
        threads.shutdown();
        try {
            if (database != null) {
                database.close();
            }
        } catch (SQLException e) {
            throw new IOException(e);
        }
    }

    private synchronized Connection connect() throws IOException {
        try {
            if (database == null) {
                database = DuckDb.open(limits);
            }
            return DuckDb.connect(database);
        } catch (SQLException | LinkageError e) {
            throw new IOException("The SQL engine cannot start: " + Messages.of(e), e);
        }
    }
}
