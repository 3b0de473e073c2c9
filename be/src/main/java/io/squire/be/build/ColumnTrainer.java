package io.squire.be.build;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.arrow.MemberBatch;
import io.squire.be.dataset.VectorSampler;
import io.squire.be.lance.Batches;
import io.squire.be.lance.LanceScan;
import io.squire.be.train.Share;
import io.squire.be.train.Trainer;
import io.squire.be.train.Training;
import io.squire.be.train.Vectors;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import io.squire.common.index.VectorColumn;
import io.squire.common.index.VectorSizing;
import java.io.IOException;
import java.util.stream.IntStream;
import org.apache.arrow.vector.complex.BaseListVector;

/** Trains a vector index on a sample of the whole table. */
final class ColumnTrainer {
    /** The share of a build that is done once it is trained. */
    static final double TRAINED = 0.3;

    private static final double SAMPLED = 0.05;

    private static final int COUNTED_AT_ONCE = 64;

    private final BuildTarget target;
    private final Progress progress;

    ColumnTrainer(BuildTarget target, Progress progress) {
        this.target = target;
        this.progress = progress;
    }

    Training train() throws IOException {
        Trainer trainer = new Trainer(target.spec(), target.dimension());
        return trainer.train(sample(trainer.sampleSize()), this::training);
    }

    Vectors centroids(Share share) throws IOException {
        Trainer trainer = new Trainer(target.spec(), target.dimension());
        return trainer.centroids(sample(trainer.sampleSize()), share, this::training);
    }

    Vectors codebook(Vectors centroids, Share share) throws IOException {
        Trainer trainer = new Trainer(target.spec(), target.dimension());
        return trainer.codebook(sample(trainer.codebookSampleSize()), centroids, share, this::training);
    }

    private void training(double done) {
        progress.at("training", SAMPLED + (TRAINED - SAMPLED) * done);
    }

    /** For an index that Lance trains, whose own complaint about too few vectors would mislead. */
    void checkEnoughVectors() throws IOException {
        int needed = Math.max(target.spec().get(IndexProperty.NUM_PARTITIONS), VectorSizing.codes(target.spec()));
        if (VectorColumn.isPlain(target.column())) {
            sample(needed);
        } else {
            VectorSizing.checkEnoughVectors(target.spec(), filledRows(needed));
        }
    }

    /** Counts the rows that hold a vector, until there are enough. */
    private long filledRows(int enough) throws IOException {
        long filled = 0;
        try (Batches batches =
                LanceScan.of(target.column()).batchRows(COUNTED_AT_ONCE).open(target.snapshot())) {
            while (filled < enough && batches.next()) {
                MemberBatch column = new MemberBatch(batches.column(0));
                filled += IntStream.range(0, batches.column(0).getValueCount())
                        .filter(row -> !column.isNull(row)
                                && !(column.values() instanceof BaseListVector lists
                                        && lists.getElementStartIndex(row) == lists.getElementEndIndex(row)))
                        .count();
            }
        }
        return filled;
    }

    @CanIgnoreReturnValue
    private Vectors sample(int size) throws IOException {
        progress.at("sampling", 0);
        IndexSpec spec = target.spec();
        Vectors sample = new VectorSampler(
                        target.snapshot().dataset(),
                        target.column(),
                        target.rows(),
                        !spec.get(IndexProperty.METRIC).equals("cosine"))
                .sample(size, seen -> progress.at("sampling", SAMPLED * seen));
        VectorSizing.checkEnoughVectors(spec, sample.count());
        training(0);
        return sample;
    }
}
