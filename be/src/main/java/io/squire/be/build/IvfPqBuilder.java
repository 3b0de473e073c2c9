package io.squire.be.build;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.dataset.Metrics;
import io.squire.be.train.IvfPqTrainer;
import io.squire.be.train.KMeans;
import io.squire.be.train.Vectors;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import io.squire.common.index.VectorSizing;
import java.io.IOException;
import java.util.Optional;
import org.lance.index.DistanceType;
import org.lance.index.Index;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.vector.IvfBuildParams;
import org.lance.index.vector.PQBuildParams;
import org.lance.index.vector.VectorIndexParams;

/** Builds IVF_PQ: samples, trains, and has Lance assign and encode every vector. */
final class IvfPqBuilder implements IndexBuilder {
    private static final double SAMPLED = 0.1;
    private static final double PARTITIONED = 0.25;
    private static final double TRAINED = 0.6;
    private static final double NANOS_PER_DIMENSION = 0.3;

    private final IvfPqTrainer trainer;

    IvfPqBuilder(KMeans kmeans) {
        this.trainer = new IvfPqTrainer(kmeans);
    }

    @Override
    public Index build(BuildOrder order) throws IOException {
        IndexSpec spec = order.spec();
        DistanceType metric = Metrics.named(spec.get(IndexProperty.METRIC));
        IvfBuildParams.Builder ivf = new IvfBuildParams.Builder()
                .setNumPartitions(spec.get(IndexProperty.NUM_PARTITIONS))
                .setMaxIters(KMeans.ITERATIONS)
                .setSampleRate(IvfPqTrainer.POINTS_PER_CLUSTER);
        PQBuildParams.Builder pq = new PQBuildParams.Builder()
                .setNumSubVectors(spec.get(IndexProperty.NUM_SUB_VECTORS))
                .setNumBits(spec.get(IndexProperty.NUM_BITS))
                .setMaxIters(KMeans.ITERATIONS)
                .setSampleRate(IvfPqTrainer.POINTS_PER_CLUSTER);
        // Lance takes supplied centroids only for single-precision vectors, and trains the others itself.
        boolean single =
                order.column().leaf().getChildren().get(0).getNative_type().equals("float32");
        if (single) {
            train(order, metric, sample(order, metric), ivf, pq);
        } else {
            sample(order, metric);
        }

        // Each vector is compared with every centroid and every code.
        int comparisons = spec.get(IndexProperty.NUM_PARTITIONS) + (1 << spec.get(IndexProperty.NUM_BITS));
        double nanos =
                NANOS_PER_DIMENSION * order.rows() * order.column().leaf().getDimension() * comparisons;
        order.progress().whileComputing(single ? "encoding" : "building", single ? TRAINED : SAMPLED, nanos);
        IndexParams parameters = IndexParams.builder()
                .setVectorIndexParams(new VectorIndexParams.Builder(ivf.build())
                        .setPqParams(pq.build())
                        .setDistanceType(metric)
                        .build())
                .build();
        // Built in place, an index for the dot product finds almost none of the true neighbours.
        return single && metric != DistanceType.Dot
                ? order.writeFiles(IndexType.IVF_PQ, parameters, order.fragmentIds())
                : order.writeFilesThroughClone(IndexType.IVF_PQ, parameters);
    }

    /** Throws if too few vectors are usable. */
    @CanIgnoreReturnValue
    private static Vectors sample(BuildOrder order, DistanceType metric) throws IOException {
        int size = IvfPqTrainer.sampleSize(
                order.spec().get(IndexProperty.NUM_PARTITIONS),
                order.column().leaf().getDimension());
        order.progress().at("sampling", 0);
        Vectors sample = new VectorSampler(order.column(), metric == DistanceType.Cosine, size)
                .sample(order.snapshot(), order.rows(), seen -> order.progress().at("sampling", SAMPLED * seen));
        VectorSizing.checkEnoughVectors(order.spec(), sample.count());
        return sample;
    }

    private void train(
            BuildOrder order, DistanceType metric, Vectors sample, IvfBuildParams.Builder ivf, PQBuildParams.Builder pq)
            throws IOException {
        Progress progress = order.progress();
        progress.at("training", SAMPLED);
        Vectors centroids = trainer.centroids(sample, order.spec().get(IndexProperty.NUM_PARTITIONS));
        ivf.setCentroids(centroids.values());
        progress.at("training", PARTITIONED);
        // Lance encodes the difference from the centroid, except for the dot product.
        pq.setCodebook(trainer.codebook(
                sample,
                metric == DistanceType.Dot ? Optional.empty() : Optional.of(centroids),
                order.spec().get(IndexProperty.NUM_SUB_VECTORS),
                1 << order.spec().get(IndexProperty.NUM_BITS),
                share -> progress.at("training", PARTITIONED + (TRAINED - PARTITIONED) * share)));
    }
}
