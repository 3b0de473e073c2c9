package io.squire.cli.demo;

import com.google.common.collect.ImmutableList;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;

/** The demo's dataset. A product's embedding has one axis for each kind of product, and one for each material. */
final class SampleProducts extends ArrowReader {
    static final int ROWS = 5000;
    /** Where the embedding of an oak chair would be. */
    static final String OAK_CHAIR = "[1,0,0,0, 1,0,0,0]";

    private static final ImmutableList<String> KINDS = ImmutableList.of("chair", "table", "lamp", "shelf");
    private static final ImmutableList<String> MATERIALS = ImmutableList.of("oak", "steel", "glass", "bamboo");
    private static final int DIMENSION = KINDS.size() + MATERIALS.size();
    private static final double NOISE = 0.15;

    private boolean delivered;

    private SampleProducts(BufferAllocator allocator) {
        super(allocator);
    }

    static void write(Path dataset) throws IOException {
        try (BufferAllocator allocator = new RootAllocator();
                ArrowReader rows = new SampleProducts(allocator)) {
            Dataset.write()
                    .allocator(allocator)
                    .reader(rows)
                    .uri(dataset.toString())
                    .execute()
                    .close();
        }
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        if (delivered) {
            return false;
        }
        delivered = true;
        VectorSchemaRoot batch = getVectorSchemaRoot();
        batch.allocateNew();
        SplittableRandom random = new SplittableRandom(1);
        for (int row = 0; row < ROWS; row++) {
            fill(batch, row, random);
        }
        batch.setRowCount(ROWS);
        return true;
    }

    @Override
    public long bytesRead() {
        return 0;
    }

    @Override
    protected void closeReadSource() {}

    @Override
    protected Schema readSchema() {
        Field element = Field.nullable("item", new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE));
        return new Schema(List.of(
                Field.notNullable("id", new ArrowType.Int(Long.SIZE, true)),
                Field.notNullable("name", ArrowType.Utf8.INSTANCE),
                Field.notNullable("category", ArrowType.Utf8.INSTANCE),
                Field.notNullable("price", new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE)),
                new Field(
                        "embedding", FieldType.notNullable(new ArrowType.FixedSizeList(DIMENSION)), List.of(element))));
    }

    private static void fill(VectorSchemaRoot batch, int row, SplittableRandom random) {
        int kind = random.nextInt(KINDS.size());
        int material = random.nextInt(MATERIALS.size());
        ((BigIntVector) batch.getVector("id")).setSafe(row, row + 1L);
        ((VarCharVector) batch.getVector("name"))
                .setSafe(row, (MATERIALS.get(material) + " " + KINDS.get(kind)).getBytes(StandardCharsets.UTF_8));
        ((VarCharVector) batch.getVector("category"))
                .setSafe(row, KINDS.get(kind).getBytes(StandardCharsets.UTF_8));
        ((Float8Vector) batch.getVector("price")).setSafe(row, random.nextInt(1000, 50_000) / 100.0);
        FixedSizeListVector embeddings = (FixedSizeListVector) batch.getVector("embedding");
        int start = embeddings.startNewValue(row);
        for (int axis = 0; axis < DIMENSION; axis++) {
            double centre = axis == kind || axis == KINDS.size() + material ? 1 : 0;
            ((Float4Vector) embeddings.getDataVector())
                    .setSafe(start + axis, (float) random.nextGaussian(centre, NOISE));
        }
    }
}
