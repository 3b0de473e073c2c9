package io.squire.be.dataset;

import java.util.UUID;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.Dataset;

/** Datasets that live in memory until their handle is closed. */
public final class MemoryDatasets {
    /** The first file format that holds every Arrow type, maps and NULL structs among them. */
    private static final String FORMAT = "2.2";

    private MemoryDatasets() {}

    /** Reads and closes the reader. A row's address is its position. */
    public static Dataset of(ArrowReader rows, BufferAllocator allocator) {
        return Dataset.write()
                .allocator(allocator)
                .reader(rows)
                .dataStorageVersion(FORMAT)
                .maxRowsPerFile(Integer.MAX_VALUE)
                .uri("memory://" + UUID.randomUUID())
                .execute();
    }
}
