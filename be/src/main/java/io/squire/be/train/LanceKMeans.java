package io.squire.be.train;

import io.squire.be.dataset.MemoryDatasets;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;
import org.lance.index.vector.IvfBuildParams;
import org.lance.index.vector.VectorTrainer;

/** Lance's k-means, which reads its points from a dataset. */
public final class LanceKMeans implements KMeans {
    private static final String COLUMN = "point";

    private final BufferAllocator allocator;

    public LanceKMeans(BufferAllocator allocator) {
        this.allocator = allocator;
    }

    /** For fault tests: asks for zero clusters, at which Lance panics and aborts the process. */
    public static void provokePanic(BufferAllocator allocator) throws IOException {
        new LanceKMeans(allocator).cluster(new Vectors(new float[] {1, 2, 3, 4}, 2), 0);
    }

    @Override
    public Vectors cluster(Vectors points, int k) throws IOException {
        IvfBuildParams parameters = new IvfBuildParams.Builder()
                .setNumPartitions(k)
                .setMaxIters(ITERATIONS)
                .build();
        try (Dataset dataset = MemoryDatasets.of(new PointReader(points, allocator), allocator)) {
            float[] found = VectorTrainer.trainIvfCentroids(dataset, COLUMN, parameters);
            // Among many equal points Lance can find fewer clusters. Points stand in for the missing ones.
            float[] centroids = Arrays.copyOf(points.values(), k * points.dimension());
            System.arraycopy(found, 0, centroids, 0, Math.min(found.length, centroids.length));
            return new Vectors(centroids, points.dimension());
        }
    }

    /** Offers the points as one batch. */
    private static final class PointReader extends ArrowReader {
        private final Vectors points;
        private boolean read;

        PointReader(Vectors points, BufferAllocator allocator) {
            super(allocator);
            this.points = points;
        }

        @Override
        public boolean loadNextBatch() throws IOException {
            if (read) {
                return false;
            }
            read = true;
            VectorSchemaRoot root = getVectorSchemaRoot();
            FixedSizeListVector lists = (FixedSizeListVector) root.getVector(0);
            lists.setInitialCapacity(points.count());
            lists.allocateNew();
            Float4Vector elements = (Float4Vector) lists.getDataVector();
            float[] values = points.values();
            for (int i = 0; i < values.length; i++) {
                elements.set(i, values[i]);
            }
            for (int i = 0; i < points.count(); i++) {
                lists.setNotNull(i);
            }
            root.setRowCount(points.count());
            return true;
        }

        @Override
        public long bytesRead() {
            return read ? (long) points.values().length * Float.BYTES : 0;
        }

        @Override
        protected void closeReadSource() {}

        @Override
        protected Schema readSchema() {
            Field element = Field.nullable("item", new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE));
            return new Schema(List.of(new Field(
                    COLUMN, FieldType.notNullable(new ArrowType.FixedSizeList(points.dimension())), List.of(element))));
        }
    }
}
