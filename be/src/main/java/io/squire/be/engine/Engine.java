package io.squire.be.engine;

import io.squire.be.arrow.Rows;
import io.squire.thrift.TField;
import io.squire.thrift.TInlineTable;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;
import org.apache.arrow.memory.BufferAllocator;

/** The backend's one DuckDB database, which is opened on first use. Its queries share one memory limit. Thread-safe. */
public final class Engine implements Closeable {
    private final BufferAllocator allocator;
    private final Limits limits;
    private final Database database;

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
        this.database = new Database(limits);
    }

    /**
     * The caller closes the query first, and the scans after it.
     *
     * @param check throws if the query is no longer wanted
     * @param givesWay whether the query should from now on run at a low priority
     */
    public EngineQuery prepare(List<Input> scans, List<TInlineTable> tables, Runnable check, BooleanSupplier givesWay)
            throws IOException {
        Database.Use use = database.use();
        Map<String, InputReader> inputs = new LinkedHashMap<>();
        for (int i = 0; i < scans.size(); i++) {
            Input scan = scans.get(i);
            inputs.put(
                    "scan_" + i,
                    new ScanReader(
                            allocator, new Input(use.threads().input(scan.rows()), scan.types(), scan.mostRows())));
        }
        for (int i = 0; i < tables.size(); i++) {
            inputs.put("rows_" + i, new InlineReader(allocator, tables.get(i)));
        }
        return new EngineQuery(use, inputs, allocator, new EngineErrors(limits), check, givesWay);
    }

    @Override
    public void close() throws IOException {
        database.close();
    }
}
