package io.squire.be.build;

import static com.google.common.base.Preconditions.checkState;

import io.squire.be.arrow.VectorBatch;
import io.squire.be.lance.Batches;
import io.squire.be.lance.LanceScan;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.segment.PqSegment;
import io.squire.be.segment.Shuffle;
import io.squire.be.storage.LocalStorage;
import io.squire.be.train.Encoder;
import io.squire.be.train.Training;
import io.squire.be.train.Vectors;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.VectorSizing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.UUID;
import org.apache.arrow.vector.UInt8Vector;
import org.lance.Dataset;
import org.lance.index.Index;
import org.lance.index.IndexType;

/** Encodes an 8-bit IVF_PQ index on Squire's own kernel, and writes the segment that Lance would. */
final class PqBuilder implements IndexBuilder {
    private static final int RUN_BYTES = 16 << 20;

    /** The share of a build that is done once its vectors are encoded. */
    private static final double ENCODED = 0.9;

    private final Training training;
    private final IndexBuilder lance;

    /** @param lance builds whatever is not known to come out the same here */
    PqBuilder(Training training, IndexBuilder lance) {
        this.training = training;
        this.lance = lance;
    }

    @Override
    public Index build(BuildOrder order) throws IOException {
        boolean suited = order.spec().kind() == IndexKind.IVF_PQ
                && VectorSizing.codes(order.spec()) == Encoder.CODES
                && PqSegment.FORMATS.contains(order.snapshot().dataset().getLanceFileFormatVersion())
                && order.rows() > 0;
        Optional<Index> built = suited ? attempt(order) : Optional.empty();
        return built.isPresent() ? built.get() : lance.build(order);
    }

    /** Writes nothing to the dataset before every vector is encoded. */
    private Optional<Index> attempt(BuildOrder order) throws IOException {
        order.progress().at("encoding", ColumnTrainer.TRAINED);
        int codeBytes = order.spec().get(IndexProperty.NUM_SUB_VECTORS);
        int runRows = (int) Math.min(order.rows(), RUN_BYTES / (Long.BYTES + codeBytes));
        Path scratch = Files.createTempDirectory("segment");
        try (Shuffle shuffle = new Shuffle(scratch, training.centroids().count(), codeBytes, runRows)) {
            OptionalDouble loss = encode(order, shuffle);
            return loss.isEmpty() || shuffle.rows() == 0
                    ? Optional.empty()
                    : Optional.of(write(order, shuffle, loss.getAsDouble(), scratch));
        } finally {
            new LocalStorage(scratch).delete("");
        }
    }

    /** Returns the loss, or nothing at a vector that only Lance can judge. */
    private OptionalDouble encode(BuildOrder order, Shuffle shuffle) throws IOException {
        Encoder encoder = new Encoder(training, order.spec().get(IndexProperty.METRIC), order.rows());
        int dimension = training.centroids().dimension();
        int batchRows = (int) Math.min(order.rows(), VectorBatch.batchRows(dimension));
        Vectors vectors = new Vectors(new float[batchRows * dimension], dimension);
        LanceScan scan = LanceScan.of(order.column())
                .withRowIds(true)
                .inFragments(order.fragmentIds())
                .batchRows(batchRows);
        double loss = 0;
        long seen = 0;
        try (Batches batches = scan.open(order.snapshot().dataset())) {
            while (batches.next()) {
                int count = batches.rows();
                Optional<Encoder.Codes> codes = read(new VectorBatch(batches.column(0)), count, vectors)
                        ? encoder.encode(vectors, count)
                        : Optional.empty();
                if (codes.isEmpty()) {
                    return OptionalDouble.empty();
                }
                add(codes.get(), (UInt8Vector) batches.column(1), encoder.subVectors(), shuffle);
                loss += codes.get().loss();
                seen += count;
                order.progress().at("encoding", between(ColumnTrainer.TRAINED, ENCODED, (double) seen / order.rows()));
            }
        }
        checkState(seen == order.rows(), "Lance returned %s of %s rows", seen, order.rows());
        return OptionalDouble.of(loss);
    }

    /** Returns false if a vector has a NULL element. */
    private static boolean read(VectorBatch column, int count, Vectors into) {
        for (int row = 0; row < count; row++) {
            if (column.isNull(row)) {
                // The encoder leaves out what is not finite.
                into.values()[row * into.dimension()] = Float.NaN;
            } else if (!column.read(row, into.values(), row * into.dimension())) {
                return false;
            }
        }
        return true;
    }

    private static void add(Encoder.Codes codes, UInt8Vector rowIds, int codeBytes, Shuffle shuffle)
            throws IOException {
        for (int row = 0; row < codes.partitions.length; row++) {
            if (codes.partitions[row] != Encoder.LEFT_OUT) {
                shuffle.add(codes.partitions[row], rowIds.get(row), codes.bytes, row * codeBytes);
            }
        }
    }

    private Index write(BuildOrder order, Shuffle shuffle, double loss, Path scratch) throws IOException {
        Dataset dataset = order.snapshot().dataset();
        order.progress().at("writing", ENCODED);
        PqSegment segment =
                new PqSegment(order.spec(), training, dataset.getLanceFileFormatVersion(), dataset.allocator());
        segment.write(
                scratch, shuffle, loss, done -> order.progress().at("writing", between(ENCODED, Progress.BUILT, done)));
        for (String file : PqSegment.FILES) {
            order.storage().upload(scratch.resolve(file), IndexEntry.directory(order.uuid()) + "/" + file);
        }
        return Index.builder()
                .uuid(UUID.fromString(order.uuid()))
                .name(order.uuid())
                .fields(List.of(order.column().leaf().getId()))
                .fragments(order.fragmentIds().stream().sorted().toList())
                .datasetVersion(dataset.version())
                .indexType(IndexType.VECTOR)
                .indexVersion(PqSegment.INDEX_VERSION)
                .indexDetails(segment.details())
                .build();
    }

    private static double between(double from, double to, double share) {
        return from + (to - from) * share;
    }
}
