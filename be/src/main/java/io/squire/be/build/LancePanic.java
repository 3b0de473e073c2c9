package io.squire.be.build;

import io.squire.be.dataset.MemoryDatasets;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.lance.Dataset;
import org.lance.index.vector.IvfBuildParams;
import org.lance.index.vector.VectorTrainer;

/** For fault tests: asks Lance for zero clusters, at which it panics and aborts the process. */
public final class LancePanic {
    private LancePanic() {}

    public static void provoke(BufferAllocator allocator) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (FixedSizeListVector column = FixedSizeListVector.empty("v", 1, allocator)) {
            column.<Float4Vector>addOrGetVector(FieldType.nullable(MinorType.FLOAT4.getType()))
                    .getVector()
                    .setSafe(0, 1);
            column.setNotNull(0);
            column.setValueCount(1);
            try (ArrowStreamWriter writer = new ArrowStreamWriter(VectorSchemaRoot.of(column), null, bytes)) {
                writer.writeBatch();
            }
        }
        try (Dataset dataset = MemoryDatasets.of(
                new ArrowStreamReader(new ByteArrayInputStream(bytes.toByteArray()), allocator), allocator)) {
            VectorTrainer.trainIvfCentroids(
                    dataset,
                    "v",
                    new IvfBuildParams.Builder().setNumPartitions(0).build());
        }
    }
}
