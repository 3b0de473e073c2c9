package io.squire.be.segment;

import com.google.common.collect.ImmutableList;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.squire.be.manifest.ProtoBuilder;
import io.squire.be.train.Vectors;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** The protobuf messages that describe an IVF_PQ index, with the field numbers of Lance's index.proto. */
final class IndexMessages {
    private static final int FLOAT32 = 2;
    private static final ImmutableList<String> METRICS = ImmutableList.of("l2", "cosine", "dot");

    private IndexMessages() {}

    /** An IVF message that says where each partition's rows are in its file. */
    static ByteString partitions(long[] sizes) {
        ProtoBuilder ivf = new ProtoBuilder();
        long offset = 0;
        for (long size : sizes) {
            ivf.number(2, offset).number(3, size);
            offset += size;
        }
        return ivf.build();
    }

    /** An IVF message with centroids, for a file without rows. */
    static ByteString centroids(Vectors centroids, double loss) {
        return partitions(new long[centroids.count()])
                .concat(new ProtoBuilder()
                        .bytes(4, tensor(centroids.values(), centroids.count()))
                        .real(5, loss)
                        .build());
    }

    static ByteString tensor(float[] values, int rows) {
        ByteBuffer data = ByteBuffer.allocate(values.length * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        data.asFloatBuffer().put(values);
        return new ProtoBuilder()
                .number(1, FLOAT32)
                .number(2, rows)
                .number(2, values.length / rows)
                .bytes(3, UnsafeByteOperations.unsafeWrap(data))
                .build();
    }

    /** What the manifest keeps. Lance follows the hints when another program has it train the index again. */
    static ByteString details(IndexSpec spec) {
        ProtoBuilder details = new ProtoBuilder()
                .number(1, METRICS.indexOf(spec.get(IndexProperty.METRIC)))
                .bytes(
                        4,
                        new ProtoBuilder()
                                .number(1, spec.get(IndexProperty.NUM_BITS))
                                .number(2, spec.get(IndexProperty.NUM_SUB_VECTORS))
                                .build());
        for (String stage : List.of("lance.ivf.", "lance.pq.")) {
            spec.find(IndexProperty.MAX_ITERATIONS)
                    .ifPresent(value -> details.bytes(9, hint(stage + "max_iters", value)));
            spec.find(IndexProperty.SAMPLE_RATE)
                    .ifPresent(value -> details.bytes(9, hint(stage + "sample_rate", value)));
        }
        return new ProtoBuilder()
                .text(1, "/lance.index.pb.VectorIndexDetails")
                .bytes(2, details.build())
                .build();
    }

    private static ByteString hint(String key, int value) {
        return new ProtoBuilder().text(1, key).text(2, Integer.toString(value)).build();
    }
}
