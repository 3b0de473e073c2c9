package io.squire.be.build;

import io.squire.be.dataset.Batches;
import io.squire.be.dataset.Snapshot;
import io.squire.be.train.Vectors;
import io.squire.common.index.FieldPath;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleConsumer;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.lance.ipc.ScanOptions;

/** Draws a uniform sample of a column's usable vectors: those that are not NULL and hold only finite numbers. */
final class VectorSampler {
    private static final long SEED = 0x5eed;
    private static final int BATCH_VALUES = 1 << 19;

    private final FieldPath column;
    private final boolean normalise;
    private final int size;
    private final int dimension;
    private final SplittableRandom random = new SplittableRandom(SEED);

    /** @param normalise scale to length one; a zero vector is then not usable */
    VectorSampler(FieldPath column, boolean normalise, int size) {
        this.column = column;
        this.normalise = normalise;
        this.size = size;
        this.dimension = column.leaf().getDimension();
    }

    /** Returns all usable vectors if there are no more than were asked for. They come in random order. */
    Vectors sample(Snapshot snapshot, long rows, DoubleConsumer progress) throws IOException {
        int capacity = (int) Math.min(size, rows);
        float[] reservoir = new float[Math.multiplyExact(capacity, dimension)];
        float[] vector = new float[dimension];
        int filled = 0;
        long offered = 0;
        long seen = 0;
        ScanOptions.Builder options = new ScanOptions.Builder()
                .columns(List.of(column.dotted()))
                .batchSize(Math.max(1, BATCH_VALUES / dimension));
        try (Batches batches = Batches.scan(snapshot.dataset(), options)) {
            while (batches.next()) {
                FixedSizeListVector vectors = (FixedSizeListVector) batches.column(0);
                for (int row = 0; row < batches.rows(); row++) {
                    if (vectors.isNull(row)) {
                        continue;
                    }
                    long slot = random.nextLong((filled < capacity ? filled : offered) + 1);
                    if (slot < capacity && !read(vectors, row, vector)) {
                        continue;
                    }
                    offered++;
                    if (filled < capacity) {
                        System.arraycopy(reservoir, (int) slot * dimension, reservoir, filled++ * dimension, dimension);
                    }
                    if (slot < capacity) {
                        System.arraycopy(vector, 0, reservoir, (int) slot * dimension, dimension);
                    }
                }
                seen += batches.rows();
                progress.accept((double) seen / rows);
            }
        }
        return new Vectors(reservoir, dimension).first(filled);
    }

    private boolean read(FixedSizeListVector vectors, int row, float[] into) {
        ValueVector elements = vectors.getDataVector();
        double squares = 0;
        for (int i = 0; i < dimension; i++) {
            int at = row * dimension + i;
            if (elements.isNull(at)) {
                return false;
            }
            into[i] = (float) ((FloatingPointVector) elements).getValueAsDouble(at);
            squares += (double) into[i] * into[i];
        }
        if (!Double.isFinite(squares) || (normalise && squares == 0)) {
            return false;
        }
        if (normalise) {
            float length = (float) Math.sqrt(squares);
            for (int i = 0; i < dimension; i++) {
                into[i] /= length;
            }
        }
        return true;
    }
}
