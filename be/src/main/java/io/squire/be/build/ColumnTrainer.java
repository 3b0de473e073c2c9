package io.squire.be.build;

import io.squire.be.train.IvfPqTrainer;
import io.squire.be.train.LanceKMeans;
import io.squire.be.train.Training;
import io.squire.be.train.Vectors;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import io.squire.common.index.VectorSizing;
import java.io.IOException;
import java.util.Optional;

/** Trains a vector index on a sample of the whole table. */
final class ColumnTrainer {
    /** The share of a build that is done once it is trained. */
    static final double TRAINED = 0.4;

    private static final double SAMPLED = 0.1;

    private final BuildTarget target;
    private final Progress progress;

    ColumnTrainer(BuildTarget target, Progress progress) {
        this.target = target;
        this.progress = progress;
    }

    Training train() throws IOException {
        IndexSpec spec = target.spec();
        String metric = spec.get(IndexProperty.METRIC);
        int partitions = spec.get(IndexProperty.NUM_PARTITIONS);
        progress.at("sampling", 0);
        Vectors sample = new VectorSampler(
                        target.column(),
                        metric.equals("cosine"),
                        IvfPqTrainer.sampleSize(partitions, target.dimension()))
                .sample(target.snapshot(), target.rows(), seen -> progress.at("sampling", SAMPLED * seen));
        VectorSizing.checkEnoughVectors(spec, sample.count());
        progress.at("training", SAMPLED);
        IvfPqTrainer trainer =
                new IvfPqTrainer(new LanceKMeans(target.snapshot().dataset().allocator()));
        Vectors centroids = trainer.centroids(sample, partitions);
        if (VectorSizing.codes(spec) == 0) {
            return new Training(centroids, Optional.empty());
        }
        int parts = spec.get(IndexProperty.NUM_SUB_VECTORS);
        float[] codebook = trainer.codebook(
                sample,
                metric.equals("dot") ? Optional.empty() : Optional.of(centroids),
                parts,
                VectorSizing.codes(spec),
                share -> progress.at("training", SAMPLED + (TRAINED - SAMPLED) * share));
        return new Training(centroids, Optional.of(new Vectors(codebook, target.dimension() / parts)));
    }
}
