package io.squire.be.dataset;

import com.google.common.collect.Lists;
import com.google.common.primitives.Longs;
import io.squire.be.arrow.VectorBatch;
import io.squire.be.lance.Batches;
import io.squire.be.lance.LanceScan;
import io.squire.be.train.Vectors;
import io.squire.common.index.FieldPath;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleConsumer;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.Dataset;

/**
 * Draws a seeded, uniform sample of a column's usable vectors: those that are not NULL and hold only finite numbers. It
 * fetches random rows, and scans only a table that has few usable vectors for the size of the sample.
 */
public final class VectorSampler {
    private static final long SEED = 0x5eed;

    /** Fetching one row costs about as much as scanning so many. */
    private static final int FETCH_COST = 4;
    /** Bounds the memory for positions. */
    private static final int MAX_DRAWS = 1 << 24;

    private final Dataset dataset;
    private final List<String> columns;
    private final int dimension;
    private final long rows;
    private final boolean zeroUsable;
    private final SplittableRandom random = new SplittableRandom(SEED);
    private long rowsRead;

    public VectorSampler(Dataset dataset, FieldPath column, long rows, boolean zeroUsable) {
        this.dataset = dataset;
        this.columns = List.of(column.dotted());
        this.dimension = column.leaf().getDimension();
        this.rows = rows;
        this.zeroUsable = zeroUsable;
    }

    /** Returns so many vectors in random order, or all usable ones if there are fewer. */
    public Vectors sample(int size, DoubleConsumer progress) throws IOException {
        for (long draws = size + size / 16L; draws * FETCH_COST < rows && draws <= MAX_DRAWS; ) {
            Reservoir reservoir = new Reservoir(size, dimension, zeroUsable, random);
            fetch(positions((int) draws), reservoir, progress);
            if (reservoir.size() == size) {
                return reservoir.vectors();
            }
            // The share that was usable tells how many draws it takes.
            draws = (long) Math.ceil(draws * Math.min(16, 1.25 * size / reservoir.size()));
        }
        Reservoir reservoir = new Reservoir((int) Math.min(size, rows), dimension, zeroUsable, random);
        scan(reservoir, progress);
        return reservoir.vectors();
    }

    long rowsRead() {
        return rowsRead;
    }

    /** One from each equal stretch of the table, so they are distinct and in order. */
    private List<Long> positions(int draws) {
        long[] positions = new long[draws];
        double stretch = (double) rows / draws;
        Arrays.setAll(
                positions, i -> random.nextLong((long) (i * stretch), Math.min(rows, (long) ((i + 1) * stretch))));
        return Longs.asList(positions);
    }

    private void fetch(List<Long> positions, Reservoir reservoir, DoubleConsumer progress) throws IOException {
        long before = rowsRead;
        for (List<Long> some : Lists.partition(positions, batchRows())) {
            try (ArrowReader reader = dataset.take(some, columns)) {
                while (reader.loadNextBatch()) {
                    reservoir.offer(reader.getVectorSchemaRoot().getVector(0));
                }
            }
            rowsRead += some.size();
            progress.accept((double) (rowsRead - before) / positions.size());
        }
    }

    private void scan(Reservoir reservoir, DoubleConsumer progress) throws IOException {
        long before = rowsRead;
        try (Batches batches = LanceScan.of(columns).batchRows(batchRows()).open(dataset)) {
            while (batches.next()) {
                reservoir.offer(batches.column(0));
                rowsRead += batches.rows();
                progress.accept((double) (rowsRead - before) / rows);
            }
        }
    }

    private int batchRows() {
        return VectorBatch.batchRows(dimension);
    }
}
