package io.squire.be.build;

import io.squire.be.lance.LanceScan;
import io.squire.be.train.Metric;
import io.squire.be.train.Training;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import io.squire.common.index.VectorColumn;
import io.squire.common.index.VectorSizing;
import java.io.IOException;
import java.util.Optional;
import org.lance.index.DistanceType;
import org.lance.index.Index;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.vector.HnswBuildParams;
import org.lance.index.vector.IvfBuildParams;
import org.lance.index.vector.PQBuildParams;
import org.lance.index.vector.RQBuildParams;
import org.lance.index.vector.SQBuildParams;
import org.lance.index.vector.VectorIndexParams;

/** Has Lance assign, encode and write the vectors of any IVF index. */
final class VectorBuilder implements IndexBuilder {
    private static final double NANOS_PER_DIMENSION = 0.3;

    /** Following a link of a graph takes as long as comparing so many dimensions, at a nanosecond each. */
    private static final int NANOS_PER_LINK = 100;

    private static final int LANCES_ITERATIONS = 50;
    private static final int LANCES_SAMPLE_RATE = 256;

    private final Optional<Training> training;

    /** @param training without it, Lance trains */
    VectorBuilder(Optional<Training> training) {
        this.training = training;
    }

    @Override
    public Index build(BuildOrder order) throws IOException {
        IndexSpec spec = order.spec();
        double nanos =
                estimate(spec, (double) order.rows(), VectorColumn.dimensionOf(order.column()), training.isPresent());
        order.progress()
                .whileComputing(
                        training.isPresent() ? "encoding" : "building",
                        training.isPresent()
                                ? Math.max(
                                        ColumnTrainer.TRAINED, order.progress().done())
                                : 0,
                        nanos);
        IndexType type = IndexType.valueOf(spec.kind().name());
        IndexParams parameters =
                IndexParams.builder().setVectorIndexParams(parameters(spec)).build();
        return buildsInPlace(order)
                ? order.writeFiles(type, parameters, order.fragmentIds())
                : order.writeFilesThroughClone(type, parameters);
    }

    /**
     * In place Lance does not train. It also picks the codes of a dot-product index by that product instead of by
     * nearness, after which a search finds almost none of the true neighbours, and it fails on the oldest file format.
     */
    private boolean buildsInPlace(BuildOrder order) {
        IndexSpec spec = order.spec();
        return training.isPresent()
                && !order.snapshot().manifest().hasOldestFileFormat()
                && !(VectorSizing.codes(spec) > 0 && metric(spec) == DistanceType.Dot);
    }

    private VectorIndexParams parameters(IndexSpec spec) {
        IvfBuildParams.Builder ivf =
                new IvfBuildParams.Builder().setNumPartitions(spec.get(IndexProperty.NUM_PARTITIONS));
        spec.find(IndexProperty.MAX_ITERATIONS).ifPresent(ivf::setMaxIters);
        spec.find(IndexProperty.SAMPLE_RATE).ifPresent(ivf::setSampleRate);
        training.ifPresent(trained -> ivf.setCentroids(trained.centroids().values()));
        VectorIndexParams.Builder index = new VectorIndexParams.Builder(ivf.build()).setDistanceType(metric(spec));
        switch (spec.kind()) {
            case IVF_PQ, IVF_HNSW_PQ -> index.setPqParams(productQuantiser(spec));
            case IVF_SQ, IVF_HNSW_SQ ->
                index.setSqParams(new SQBuildParams.Builder()
                        .setNumBits(spec.get(IndexProperty.NUM_BITS).shortValue())
                        .build());
            case IVF_RQ ->
                index.setRqParams(new RQBuildParams.Builder()
                        .setNumBits(spec.get(IndexProperty.NUM_BITS).byteValue())
                        .build());
            default -> {}
        }
        spec.find(IndexProperty.HNSW_M)
                .ifPresent(links -> index.setHnswParams(new HnswBuildParams.Builder()
                        .setM(links)
                        .setEfConstruction(spec.get(IndexProperty.EF_CONSTRUCTION))
                        .build()));
        return index.build();
    }

    private PQBuildParams productQuantiser(IndexSpec spec) {
        PQBuildParams.Builder pq = new PQBuildParams.Builder()
                .setNumSubVectors(spec.get(IndexProperty.NUM_SUB_VECTORS))
                .setNumBits(spec.get(IndexProperty.NUM_BITS));
        spec.find(IndexProperty.MAX_ITERATIONS).ifPresent(pq::setMaxIters);
        spec.find(IndexProperty.SAMPLE_RATE).ifPresent(pq::setSampleRate);
        training.flatMap(Training::codebook).ifPresent(codebook -> pq.setCodebook(codebook.values()));
        return pq.build();
    }

    private static DistanceType metric(IndexSpec spec) {
        return LanceScan.distanceType(Metric.named(spec.get(IndexProperty.METRIC)));
    }

    /** In nanoseconds of processor time. */
    static double estimate(IndexSpec spec, double rows, int dimension, boolean trained) {
        double partitions = spec.get(IndexProperty.NUM_PARTITIONS);
        double codes = VectorSizing.codes(spec);
        double rate = spec.find(IndexProperty.SAMPLE_RATE).orElse(LANCES_SAMPLE_RATE);
        // Each vector is compared with every centroid and every code, and so is a sample in each round of training.
        double rounds = trained ? 0 : spec.find(IndexProperty.MAX_ITERATIONS).orElse(LANCES_ITERATIONS);
        double comparisons = rows * (partitions + codes)
                + rounds * (Math.min(rows, rate * partitions) * partitions + Math.min(rows, rate * codes) * codes);
        double links = spec.find(IndexProperty.HNSW_M)
                .map(m -> rows * m * spec.get(IndexProperty.EF_CONSTRUCTION))
                .orElse(0.0);
        return NANOS_PER_DIMENSION * dimension * comparisons + links * (NANOS_PER_LINK + dimension);
    }
}
