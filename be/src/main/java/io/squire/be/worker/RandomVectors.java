package io.squire.be.worker;

import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import io.squire.common.index.IndexKind;
import io.squire.common.index.SchemaContract;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexMutationType;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.SplittableRandom;
import java.util.UUID;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.lance.Dataset;

/** A scratch table of random vectors, on which a process warms up. */
final class RandomVectors {
    static final String NAME = "warm_up";

    private RandomVectors() {}

    /** Writes the table, and returns the request for an index on it. */
    static TLanceIndexMutationRequest create(
            Storage storage, int rows, int dimension, IndexKind kind, String properties) throws IOException {
        write(storage, rows, dimension);
        return new TLanceIndexMutationRequest(
                        NAME,
                        0,
                        Long.MAX_VALUE,
                        TLanceIndexMutationType.CREATE,
                        NAME,
                        NAME,
                        kind.name(),
                        storage.uri(),
                        1)
                .setSchema_contract_json(SchemaContract.of(
                                new Versions(storage).latest().schema().get(0))
                        .toJson())
                .setProperties_json(properties)
                .setSegment_uuid(UUID.randomUUID().toString());
    }

    private static void write(Storage storage, int rows, int dimension) throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        try (BufferAllocator allocator = new RootAllocator();
                FixedSizeListVector column = FixedSizeListVector.empty(NAME, dimension, allocator)) {
            Float4Vector numbers = column.<Float4Vector>addOrGetVector(
                            FieldType.nullable(new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE)))
                    .getVector();
            for (int row = 0; row < rows; row++) {
                for (int at = column.startNewValue(row), end = at + dimension; at < end; at++) {
                    numbers.setSafe(at, random.nextFloat() - 0.5f);
                }
            }
            column.setValueCount(rows);
            try (ArrowStreamWriter writer = new ArrowStreamWriter(VectorSchemaRoot.of(column), null, stream)) {
                writer.writeBatch();
            }
            Dataset.write()
                    .allocator(allocator)
                    .reader(new ArrowStreamReader(new ByteArrayInputStream(stream.toByteArray()), allocator))
                    .uri(storage.uri())
                    .execute()
                    .close();
        }
    }
}
