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
        IndexSpec spec = stated.withDefault(IndexProperty.METRIC, "l2")
                .withDefault(IndexProperty.NUM_PARTITIONS, defaultPartitions(rows))
                .withDefault(IndexProperty.NUM_SUB_VECTORS, defaultSubVectors(dimension))
                .withDefault(IndexProperty.NUM_BITS, 8);
        int subVectors = spec.get(IndexProperty.NUM_SUB_VECTORS);
        if (dimension % subVectors != 0) {
            throw new InvalidIndexException("num_sub_vectors (%d) must divide the dimension of %s (%d); try %d"
                    .formatted(subVectors, column.dotted(), dimension, defaultSubVectors(dimension)));
        }
        checkEnoughVectors(spec, rows);
        return spec;
    }

    /** Throws {@link InvalidIndexException} unless so many vectors can train the resolved index. */
    public static void checkEnoughVectors(IndexSpec spec, long usable) {
        int codes = 1 << spec.get(IndexProperty.NUM_BITS);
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
