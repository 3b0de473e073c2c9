package io.squire.common.index;

import java.util.Optional;

/** Refuses the vector indexes that Lance cannot build, or builds without complaint and then searches wrongly. */
final class VectorLimits {
    private VectorLimits() {}

    /** Takes a definition whose metric, bits and graph settings are filled in. */
    static void check(IndexSpec spec, FieldPath column) {
        checkMetric(spec.get(IndexProperty.METRIC), column);
        spec.find(IndexProperty.QUERY_TABLE).ifPresent(any -> checkTunable(column, IndexProperty.QUERY_TABLE.key()));
        IndexKind kind = spec.kind();
        boolean dot = spec.get(IndexProperty.METRIC).equals("dot");
        int bits = spec.find(IndexProperty.NUM_BITS).orElse(0);
        switch (kind) {
            case IVF_SQ, IVF_HNSW_SQ -> {
                require(
                        bits == 8,
                        "Lance builds " + kind
                                + " with 8 bits only; leave out num_bits, or use IVF_PQ for a smaller index");
                require(
                        !dot,
                        "With the metric dot, Lance's " + kind
                                + " misses most true neighbours; use IVF_FLAT, IVF_PQ, IVF_RQ or IVF_HNSW_PQ, or the metric cosine if the vectors have length one");
            }
            case IVF_PQ, IVF_HNSW_PQ -> {
                require(bits == 4 || bits == 8, "num_bits of " + kind + " must be 4 or 8, but is " + bits);
                require(
                        kind != IndexKind.IVF_PQ || !dot || bits == 8,
                        "With the metric dot and 4 bits, Lance's " + kind
                                + " misses most true neighbours unless the vectors are centred on zero; use 8 bits");
            }
            case IVF_RQ -> {
                require(
                        bits == 1,
                        "IVF_RQ takes 1 bit only, as later releases of Lance cannot search what this one writes for more; leave out num_bits, or use IVF_SQ for more precision");
                int dimension = column.leaf().getDimension();
                require(
                        dimension % Byte.SIZE == 0,
                        "IVF_RQ needs a dimension that 8 divides, but %s has %d; use IVF_PQ"
                                .formatted(column.dotted(), dimension));
            }
            default -> {}
        }
        spec.find(IndexProperty.HNSW_M)
                .ifPresent(links -> require(
                        spec.get(IndexProperty.EF_CONSTRUCTION) >= links,
                        "ef_construction must be at least m (" + links
                                + "), since a node's links are chosen among so many candidates"));
    }

    /** Empty for a column of single vectors of floats, which has a choice. */
    static Optional<String> onlyMetric(FieldPath column) {
        return VectorColumn.isPlain(column)
                ? Optional.empty()
                : Optional.of(VectorColumn.holdsBits(column) ? "hamming" : "cosine");
    }

    static void checkTunable(FieldPath column, String key) {
        require(
                VectorColumn.isPlain(column),
                "Squire searches %s exactly, so it cannot measure the recall of an index there; leave out %s"
                        .formatted(column.dotted(), key));
    }

    private static void checkMetric(String metric, FieldPath column) {
        Optional<String> only = onlyMetric(column);
        only.ifPresent(needed -> require(
                metric.equals(needed),
                "Lance indexes the vectors of %s only for the metric %s; state that one"
                        .formatted(column.dotted(), needed)));
        require(
                only.isPresent() || !metric.equals("hamming"),
                "The metric hamming is for vectors of uint8, but %s holds floats; use l2, cosine or dot"
                        .formatted(column.dotted()));
    }

    private static void require(boolean condition, String complaint) {
        if (!condition) {
            throw new InvalidIndexException(complaint);
        }
    }
}
