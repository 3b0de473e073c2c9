package io.squire.common.index;

import java.util.Comparator;
import java.util.stream.IntStream;

/** Chooses and checks the sizes of a vector index. */
public final class VectorSizing {
    private static final int MAX_DEFAULT_PARTITIONS = 4096;
    private static final int MAX_DEFAULT_SUB_VECTORS = 256;
    private static final int MIN_ROWS_PER_PARTITION = 256;

    private VectorSizing() {}

    static IndexSpec resolve(IndexSpec stated, FieldPath column, long rows) {
        int dimension = column.leaf().getDimension();
        boolean single = column.leaf().getChildren().get(0).getNative_type().equals("float32");
        IndexSpec spec = stated.withDefault(IndexProperty.METRIC, "l2")
                .withDefault(IndexProperty.TRAINER, single ? "squire" : "lance")
                .withDefault(IndexProperty.NUM_PARTITIONS, defaultPartitions(rows))
                .withDefault(IndexProperty.NUM_SUB_VECTORS, defaultSubVectors(dimension))
                .withDefault(IndexProperty.NUM_BITS, stated.kind() == IndexKind.IVF_RQ ? 1 : 8)
                .withDefault(IndexProperty.HNSW_M, 20)
                .withDefault(IndexProperty.EF_CONSTRUCTION, 150);
        if (!single) {
            spec = spec.withDefault(IndexProperty.MAX_ITERATIONS, 10).withDefault(IndexProperty.SAMPLE_RATE, 32);
        }
        int subVectors = spec.find(IndexProperty.NUM_SUB_VECTORS).orElse(1);
        if (dimension % subVectors != 0) {
            throw new InvalidIndexException("num_sub_vectors (%d) must divide the dimension of %s (%d); try %d"
                    .formatted(subVectors, column.dotted(), dimension, defaultSubVectors(dimension)));
        }
        checkEnoughVectors(spec, rows);
        return spec;
    }

    /** Whether a resolved index is trained before Lance builds it. */
    public static boolean trainedBySquire(IndexSpec spec) {
        return spec.get(IndexProperty.TRAINER).equals("squire");
    }

    /** The codes for each sub-vector of a resolved index; zero without product quantisation. */
    public static int codes(IndexSpec spec) {
        return spec.find(IndexProperty.NUM_SUB_VECTORS).isPresent() ? 1 << spec.get(IndexProperty.NUM_BITS) : 0;
    }

    /** Throws {@link InvalidIndexException} unless so many vectors can train the resolved index. */
    public static void checkEnoughVectors(IndexSpec spec, long usable) {
        int codes = codes(spec);
        if (usable < codes) {
            throw new InvalidIndexException(
                    "%s needs at least %d vectors to train its codebook, but only %d are usable. Add rows, or search without an index, which is exact and fast at this size"
                            .formatted(spec.kind(), codes, usable));
        }
        int partitions = spec.get(IndexProperty.NUM_PARTITIONS);
        if (usable < partitions) {
            throw new InvalidIndexException(
                    "%d partitions need at least as many vectors, but only %d are usable; lower num_partitions"
                            .formatted(partitions, usable));
        }
    }

    /** The square root balances the cost of ranking partitions against that of scanning one. */
    private static int defaultPartitions(long rows) {
        long partitions = Math.min(Math.round(Math.sqrt((double) rows)), rows / MIN_ROWS_PER_PARTITION);
        return (int) Math.max(1, Math.min(partitions, MAX_DEFAULT_PARTITIONS));
    }

    /** Sub-vectors of 8 dimensions where possible, of 4 for short vectors, and otherwise of the nearest length that fits. */
    private static int defaultSubVectors(int dimension) {
        int length = dimension >= 128 ? 8 : 4;
        return IntStream.rangeClosed(1, Math.min(dimension, MAX_DEFAULT_SUB_VECTORS))
                .filter(count -> dimension % count == 0)
                .boxed()
                .min(Comparator.comparingInt(count -> Math.abs(dimension / count - length)))
                .orElse(1);
    }
}
