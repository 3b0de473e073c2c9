package io.squire.common.index;

import static io.squire.common.index.IndexProperty.EF_CONSTRUCTION;
import static io.squire.common.index.IndexProperty.HNSW_M;
import static io.squire.common.index.IndexProperty.MAX_ITERATIONS;
import static io.squire.common.index.IndexProperty.METRIC;
import static io.squire.common.index.IndexProperty.NUM_BITS;
import static io.squire.common.index.IndexProperty.NUM_PARTITIONS;
import static io.squire.common.index.IndexProperty.NUM_SUB_VECTORS;
import static io.squire.common.index.IndexProperty.SAMPLE_RATE;
import static io.squire.common.index.IndexProperty.TRAINER;

import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/** Chooses and checks the sizes of a vector index. */
public final class VectorSizing {
    private static final int MAX_DEFAULT_PARTITIONS = 4096;
    private static final int MAX_DEFAULT_SUB_VECTORS = 256;
    /** One code for a longer sub-vector would tell next to nothing about it. */
    private static final int MAX_DEFAULT_SUB_VECTOR_LENGTH = 128;

    private static final int MIN_ROWS_PER_PARTITION = 256;
    /** A graph gains from size, but a worker builds it in memory. */
    private static final int ROWS_PER_GRAPH = 1 << 18;

    private static final double HIGH_RECALL = 0.95;

    /** New rows drift from the training. On GloVe, a table that had grown by half had lost 0.027 of recall. */
    private static final double GROWTH_TO_RETRAIN = 1.25;

    private VectorSizing() {}

    /** Whether so many rows are too many for a training, and for the search settings that were measured with it. */
    public static boolean outgrows(long rows, long trainedRows) {
        return rows >= GROWTH_TO_RETRAIN * trainedRows;
    }

    static IndexSpec resolve(IndexSpec stated, FieldPath column, long rows) {
        IndexSpec spec = withTrainer(stated, column)
                .withDefault(METRIC, VectorLimits.onlyMetric(column).orElse("l2"))
                .withDefault(NUM_PARTITIONS, defaultPartitions(stated.kind(), rows))
                .withDefault(NUM_BITS, defaultBits(stated.kind()))
                .withDefault(HNSW_M, 20)
                .withDefault(EF_CONSTRUCTION, Math.max(150, stated.find(HNSW_M).orElse(0)));
        VectorLimits.check(spec, column);
        if (spec.kind().properties().contains(NUM_SUB_VECTORS)) {
            spec = withSubVectors(spec, column);
        }
        return spec;
    }

    /** Above a high recall, finer codes and a denser graph cost a search less than the refining that they save. */
    static IndexSpec suitedTo(double targetRecall, IndexSpec stated, FieldPath column) {
        VectorLimits.checkTunable(column, "target_recall");
        if (targetRecall < HIGH_RECALL) {
            return stated;
        }
        int dimension = VectorColumn.dimensionOf(column);
        int codesPerByte = Byte.SIZE / stated.find(NUM_BITS).orElse(defaultBits(stated.kind()));
        IndexSpec denser = stated.find(EF_CONSTRUCTION).isPresent() ? stated : stated.withDefault(HNSW_M, 32);
        return fittingSubVectors(dimension, codesPerByte, Math.max(1, usualLength(dimension, codesPerByte) / 2))
                .map(count -> denser.withDefault(NUM_SUB_VECTORS, count))
                .orElse(denser);
    }

    public static int defaultBits(IndexKind kind) {
        return kind == IndexKind.IVF_RQ ? 1 : 8;
    }

    /** Whether a resolved index is trained before Lance builds it. */
    public static boolean trainedBySquire(IndexSpec spec) {
        return spec.get(TRAINER).equals("squire");
    }

    /** The codes for each sub-vector of a resolved index; zero without product quantisation. */
    public static int codes(IndexSpec spec) {
        return spec.find(NUM_SUB_VECTORS).isPresent() ? 1 << spec.get(NUM_BITS) : 0;
    }

    /** Throws {@link InvalidIndexException} unless so many vectors can train the resolved index. */
    public static void checkEnoughVectors(IndexSpec spec, long usable) {
        if (usable < codes(spec)) {
            throw new TooFewVectorsException(
                    "%s needs at least %d vectors to train its codebook, but only %d are usable. Add rows, or use \"index_type\"=\"IVF_FLAT\", which needs one vector for each partition"
                            .formatted(spec.kind(), codes(spec), usable));
        }
        int partitions = spec.get(NUM_PARTITIONS);
        if (usable < partitions) {
            throw new TooFewVectorsException(
                    "%s needs at least as many vectors as partitions (%d), but only %d are usable; %s"
                            .formatted(
                                    spec.kind(),
                                    partitions,
                                    usable,
                                    usable == 0
                                            ? "add rows first, and until then search without an index"
                                            : "lower num_partitions"));
        }
    }

    /** Lance takes centroids only as float32, and only for vectors of that type. */
    private static IndexSpec withTrainer(IndexSpec spec, FieldPath column) {
        String element = column.leaf().getChildren().get(0).getNative_type();
        if (element.equals("float32")) {
            return spec.withDefault(TRAINER, "squire");
        }
        if (spec.find(TRAINER).isEmpty()) {
            // Lance's own defaults take many times as long for little more recall.
            return spec.withDefault(TRAINER, "lance")
                    .withDefault(MAX_ITERATIONS, 10)
                    .withDefault(SAMPLE_RATE, 32);
        }
        if (trainedBySquire(spec)) {
            throw new InvalidIndexException(
                    "Lance takes no outside training for the %s vectors of %s; leave out the property 'trainer'"
                            .formatted(column.leaf().isSetDimension() ? element : "lists of", column.dotted()));
        }
        return spec;
    }

    /** The square root balances the cost of ranking partitions against that of scanning one. */
    public static int defaultPartitions(IndexKind kind, long rows) {
        long partitions = kind.properties().contains(HNSW_M)
                ? (rows - 1) / ROWS_PER_GRAPH + 1
                : Math.min(Math.round(Math.sqrt((double) rows)), rows / MIN_ROWS_PER_PARTITION);
        return (int) Math.max(1, Math.min(partitions, MAX_DEFAULT_PARTITIONS));
    }

    private static IndexSpec withSubVectors(IndexSpec spec, FieldPath column) {
        int dimension = VectorColumn.dimensionOf(column);
        int codesPerByte = Byte.SIZE / spec.get(NUM_BITS);
        Optional<Integer> fitting = fittingSubVectors(dimension, codesPerByte, usualLength(dimension, codesPerByte));
        int subVectors = spec.find(NUM_SUB_VECTORS)
                .or(() -> fitting)
                .orElseThrow(() -> new InvalidIndexException(
                        "The dimension of %s (%d) does not split into short sub-vectors at %d bits; use \"index_type\"=\"IVF_SQ\" or \"IVF_FLAT\""
                                .formatted(column.dotted(), dimension, spec.get(NUM_BITS))));
        if (dimension % subVectors != 0 || subVectors % codesPerByte != 0) {
            throw new InvalidIndexException("num_sub_vectors (%d) must %sdivide the dimension of %s (%d); try %s"
                    .formatted(
                            subVectors,
                            codesPerByte > 1 ? "be even at 4 bits, and " : "",
                            column.dotted(),
                            dimension,
                            fitting.map(String::valueOf).orElse("IVF_SQ")));
        }
        return spec.withDefault(NUM_SUB_VECTORS, subVectors);
    }

    /** A byte for 8 dimensions, or for 4 in short vectors. */
    private static int usualLength(int dimension, int codesPerByte) {
        return (dimension >= 128 ? 8 : 4) / codesPerByte;
    }

    /** The number whose sub-vectors come nearest to the length. */
    private static Optional<Integer> fittingSubVectors(int dimension, int codesPerByte, int length) {
        return IntStream.rangeClosed(1, Math.min(dimension, MAX_DEFAULT_SUB_VECTORS))
                .filter(count -> dimension % count == 0
                        && count % codesPerByte == 0
                        && dimension / count <= MAX_DEFAULT_SUB_VECTOR_LENGTH)
                .boxed()
                .min(Comparator.comparingInt(count -> Math.abs(dimension / count - length)));
    }

    /** Where nothing better is known. Neighbours spread over about the root of the partitions, and over more by the dot product. */
    public static int probesByRule(int partitions, boolean byProduct) {
        return (int) Math.min(partitions, Math.ceil((byProduct ? 4 : 2) * Math.sqrt(partitions)));
    }
}
