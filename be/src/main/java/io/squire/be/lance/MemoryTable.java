package io.squire.be.lance;

import io.squire.common.plan.Filter;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.Dataset;

/** Some rows that are copied into a Lance dataset in memory, so that Lance can filter and sort them. A row's address is its position. */
public final class MemoryTable implements Closeable {
    /** The first file format that holds every Arrow type, maps and NULL structs among them. */
    private static final String FORMAT = "2.2";

    private final Dataset dataset;

    private MemoryTable(Dataset dataset) {
        this.dataset = dataset;
    }

    /** Empty if the rows take more than so many bytes. */
    public static Optional<MemoryTable> copyOf(Batches rows, long maxBytes, BufferAllocator allocator) {
        Bounded bounded = new Bounded(rows.takeReader(), allocator, maxBytes);
        Dataset copy = Dataset.write()
                .allocator(allocator)
                .reader(bounded)
                .dataStorageVersion(FORMAT)
                .maxRowsPerFile(Integer.MAX_VALUE)
                .uri("memory://" + UUID.randomUUID())
                .execute();
        if (bounded.bytesLeft < 0) {
            copy.close();
            return Optional.empty();
        }
        return Optional.of(new MemoryTable(copy));
    }

    /** Of the rows that pass the filter, in the given order. */
    public int[] positions(Optional<Filter> filter, List<LanceScan.SortKey> order, Runnable check) throws IOException {
        LanceScan scan = LanceScan.ofAddresses().orderBy(order);
        filter.ifPresent(given -> scan.where(given.sql()));
        return LongStream.of(scan.open(dataset).allAddresses(check))
                .mapToInt(Math::toIntExact)
                .toArray();
    }

    @Override
    public void close() {
        dataset.close();
    }

    /** Ends early once its batches have held too many bytes. An exception would have to cross Lance's native frames. */
    private static final class Bounded extends ForwardingReader {
        long bytesLeft;

        Bounded(ArrowReader source, BufferAllocator allocator, long maxBytes) {
            super(source, allocator);
            this.bytesLeft = maxBytes;
        }

        @Override
        public boolean loadNextBatch() throws IOException {
            if (bytesLeft < 0 || !super.loadNextBatch()) {
                return false;
            }
            bytesLeft -= getVectorSchemaRoot().getFieldVectors().stream()
                    .mapToLong(FieldVector::getBufferSize)
                    .sum();
            return bytesLeft >= 0;
        }
    }
}
