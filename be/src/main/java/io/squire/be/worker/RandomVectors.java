package io.squire.be.worker;

import io.squire.be.storage.Storage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.SplittableRandom;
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

    private RandomVectors() {}

    static void write(Storage storage, int rows, int dimension) throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        try (BufferAllocator allocator = new RootAllocator();
                FixedSizeListVector column = FixedSizeListVector.empty(WarmUp.NAME, dimension, allocator)) {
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
