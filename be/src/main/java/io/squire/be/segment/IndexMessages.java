package io.squire.be.segment;

import com.google.protobuf.UnsafeByteOperations;
import io.squire.be.proto.DetailsPb;
import io.squire.be.proto.PartitionsPb;
import io.squire.be.proto.TensorPb;
import io.squire.be.proto.VectorDetailsPb;
import io.squire.be.train.Vectors;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Locale;

/** The protobuf messages that describe an IVF_PQ or IVF_FLAT index. */
final class IndexMessages {
    private IndexMessages() {}

    /** Says where each partition's rows are in its file. */
    static PartitionsPb partitions(long[] sizes) {
        PartitionsPb.Builder partitions = PartitionsPb.newBuilder();
        long offset = 0;
        for (long size : sizes) {
            partitions.addOffsets(offset).addRows((int) size);
            offset += size;
        }
        return partitions.build();
    }

    /** For a file without rows. */
    static PartitionsPb centroids(Vectors centroids, double loss) {
        return partitions(new long[centroids.count()]).toBuilder()
                .setCentroids(tensor(centroids.values(), centroids.count()))
                .setLoss(loss)
                .build();
    }

    static TensorPb tensor(float[] values, int rows) {
        ByteBuffer data = ByteBuffer.allocate(values.length * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        data.asFloatBuffer().put(values);
        return TensorPb.newBuilder()
                .setElement(TensorPb.Element.FLOAT32)
                .addShape(rows)
                .addShape(values.length / rows)
                .setData(UnsafeByteOperations.unsafeWrap(data))
                .build();
    }

    /** What the manifest keeps. Lance follows the hints when another program has it train the index again. */
    static DetailsPb details(IndexSpec spec) {
        VectorDetailsPb.Builder details = VectorDetailsPb.newBuilder()
                .setMetric(VectorDetailsPb.Metric.valueOf(
                        spec.get(IndexProperty.METRIC).toUpperCase(Locale.ROOT)));
        boolean flat = spec.kind() == IndexKind.IVF_FLAT;
        if (flat) {
            details.setFlat(VectorDetailsPb.Flat.getDefaultInstance());
        } else {
            details.setProductCodes(VectorDetailsPb.Codes.newBuilder()
                    .setBits(spec.get(IndexProperty.NUM_BITS))
                    .setSubVectors(spec.get(IndexProperty.NUM_SUB_VECTORS)));
        }
        for (String stage : flat ? List.of("lance.ivf.") : List.of("lance.ivf.", "lance.pq.")) {
            spec.find(IndexProperty.MAX_ITERATIONS)
                    .ifPresent(value -> details.putHints(stage + "max_iters", value.toString()));
            spec.find(IndexProperty.SAMPLE_RATE)
                    .ifPresent(value -> details.putHints(stage + "sample_rate", value.toString()));
        }
        return DetailsPb.newBuilder()
                .setType("/lance.index.pb.VectorIndexDetails")
                .setContent(details.build().toByteString())
                .build();
    }
}
