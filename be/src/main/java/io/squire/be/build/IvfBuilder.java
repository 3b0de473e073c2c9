package io.squire.be.build;

import static com.google.common.base.Preconditions.checkState;

import io.squire.be.arrow.VectorBatch;
import io.squire.be.lance.Batches;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.segment.IvfSegment;
import io.squire.be.segment.Shuffle;
import io.squire.be.segment.VectorFiles;
import io.squire.be.storage.LocalStorage;
import io.squire.be.train.Encoder;
import io.squire.be.train.Training;
import io.squire.be.train.Vectors;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.VectorSizing;
import io.squire.thrift.TField;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.UUID;
import org.apache.arrow.vector.UInt8Vector;
import org.lance.Dataset;
import org.lance.index.Index;
import org.lance.index.IndexType;

/** Encodes an 8-bit IVF_PQ index, or an IVF_FLAT index of float32, on Squire's own kernel, and writes the segment that Lance would. */
final class IvfBuilder implements IndexBuilder {
    private static final int RUN_BYTES = 16 << 20;

    /** The share of a build that is done once its vectors are encoded. */
    private static final double ENCODED = 0.9;

    private final Training training;
    private final IndexBuilder lance;

    /** @param lance builds whatever is not known to come out the same here */
    IvfBuilder(Training training, IndexBuilder lance) {
        this.training = training;
        this.lance = lance;
    }

    @Override
    public Index build(BuildOrder order) throws IOException {
        boolean suited = hasKnownCodes(order)
                && IvfSegment.FORMATS.contains(order.snapshot().dataset().getLanceFileFormatVersion())
                && order.rows() > 0;
        Optional<Index> built = suited ? attempt(order) : Optional.empty();
        return built.isPresent() ? built.get() : lance.build(order);
    }

    private static boolean hasKnownCodes(BuildOrder order) {
        TField column = order.column().leaf();
        return order.spec().kind() == IndexKind.IVF_FLAT
                ? column.isSetDimension()
                        && column.getChildren().get(0).getNative_type().equals("float32")
                : order.spec().kind() == IndexKind.IVF_PQ && VectorSizing.codes(order.spec()) == Encoder.CODES;
    }

    /** Writes nothing to the dataset before every vector is encoded. */
    private Optional<Index> attempt(BuildOrder order) throws IOException {
        order.progress().at("encoding", ColumnTrainer.TRAINED);
        int codeBytes = Encoder.codeBytes(training);
        int runRows = (int) Math.min(order.rows(), RUN_BYTES / (Long.BYTES + codeBytes));
        Path scratch = Files.createTempDirectory("segment");
        try (Shuffle shuffle = new Shuffle(scratch, training.centroids().count(), codeBytes, runRows)) {
            // Reading a flat segment again costs as much as reading its rows.
            List<IndexEntry> earlier = training.codebook().isEmpty() ? List.of() : sameTraining(order);
            ReplacedSegments.Moves moves = order.replaced().moves(order, earlier);
            OptionalDouble loss = encode(order, moves.pending, shuffle);
            if (loss.isEmpty()) {
                return Optional.empty();
            }
            double reusedLoss = 0;
            for (IndexEntry segment : earlier) {
                reusedLoss += reuse(new VectorFiles(order.home(), segment.uuid()), moves, shuffle, order);
            }
            return shuffle.rows() == 0
                    ? Optional.empty()
                    : Optional.of(write(order, shuffle, loss.getAsDouble() + reusedLoss, scratch));
        } finally {
            new LocalStorage(scratch).delete("");
        }
    }

    /** The replaced segments whose codes mean the same as those of this one. */
    private List<IndexEntry> sameTraining(BuildOrder order) throws IOException {
        List<IndexEntry> same = new ArrayList<>();
        for (IndexEntry segment : order.replaced().segments()) {
            VectorFiles files = new VectorFiles(order.home(), segment.uuid());
            if (files.codebook()
                            .filter(codebook -> Arrays.equals(
                                    codebook.values(),
                                    training.codebook().orElseThrow().values()))
                            .isPresent()
                    && Arrays.equals(
                            files.centroids().values(), training.centroids().values())) {
                same.add(segment);
            }
        }
        return same;
    }

    /** Reuses the codes of the rows that are left. Returns their share of the segment's loss. */
    private static double reuse(VectorFiles segment, ReplacedSegments.Moves moves, Shuffle shuffle, BuildOrder order)
            throws IOException {
        int codeBytes = order.spec().get(IndexProperty.NUM_SUB_VECTORS);
        long before = shuffle.rows();
        segment.read(true, order.snapshot().allocator(), runs -> {
            for (VectorFiles.Run run : runs) {
                for (int row = 0; row < run.ids().length; row++) {
                    long id = moves.newId(run.ids()[row]);
                    if (id != ReplacedSegments.GONE) {
                        shuffle.add(run.partition(), id, run.codes(), row * codeBytes);
                    }
                }
            }
        });
        return segment.loss() * (double) (shuffle.rows() - before) / (double) Math.max(1, segment.rows());
    }

    /** Returns the loss, or nothing at a vector that only Lance can judge. */
    private OptionalDouble encode(BuildOrder order, PendingRows pending, Shuffle shuffle) throws IOException {
        Encoder encoder = new Encoder(training, order.spec().get(IndexProperty.METRIC), pending.size());
        int dimension = training.centroids().dimension();
        int batchRows = (int) Math.min(order.rows(), VectorBatch.batchRows(dimension));
        Vectors vectors = new Vectors(new float[batchRows * dimension], dimension);
        long[] ids = new long[batchRows];
        double loss = 0;
        long seen = 0;
        long encoded = 0;
        try (Batches batches = pending.scan(order, batchRows)) {
            while (batches.next()) {
                int count = read(batches, pending, vectors, ids);
                Optional<Encoder.Codes> codes = count < 0 ? Optional.empty() : encoder.encode(vectors, count);
                if (codes.isEmpty()) {
                    return OptionalDouble.empty();
                }
                add(codes.get(), ids, Encoder.codeBytes(training), shuffle);
                loss += codes.get().loss();
                seen += batches.rows();
                encoded += count;
                order.progress().at("encoding", between(ColumnTrainer.TRAINED, ENCODED, (double) seen / order.rows()));
            }
        }
        long rows = pending.fragments().stream()
                .mapToLong(id -> order.snapshot()
                        .rowsOf(order.snapshot().layout().fragment(id).orElseThrow()))
                .sum();
        checkState(seen == rows, "Lance returned %s of %s rows", seen, rows);
        order.replaced().noteRead(encoded);
        return OptionalDouble.of(loss);
    }

    /** Returns how many of the batch's rows are pending, or -1 if one of those has a NULL element. */
    private static int read(Batches batch, PendingRows pending, Vectors into, long[] ids) throws IOException {
        VectorBatch column = new VectorBatch(batch.column(0));
        UInt8Vector rowIds = batch.rowIds();
        UInt8Vector addresses = batch.addresses();
        int count = 0;
        for (int row = 0; row < rowIds.getValueCount(); row++) {
            if (!pending.contains(addresses.get(row))) {
                continue;
            }
            if (column.isNull(row)) {
                // The encoder leaves out what is not finite.
                into.values()[count * into.dimension()] = Float.NaN;
            } else if (!column.read(row, into.values(), count * into.dimension())) {
                return -1;
            }
            ids[count++] = rowIds.get(row);
        }
        return count;
    }

    private static void add(Encoder.Codes codes, long[] rowIds, int codeBytes, Shuffle shuffle) throws IOException {
        for (int row = 0; row < codes.partitions.length; row++) {
            if (codes.partitions[row] != Encoder.LEFT_OUT) {
                shuffle.add(codes.partitions[row], rowIds[row], codes.bytes, row * codeBytes);
            }
        }
    }

    private Index write(BuildOrder order, Shuffle shuffle, double loss, Path scratch) throws IOException {
        Dataset dataset = order.snapshot().dataset();
        order.progress().at("writing", ENCODED);
        IvfSegment segment =
                new IvfSegment(order.spec(), training, dataset.getLanceFileFormatVersion(), dataset.allocator());
        segment.write(
                scratch, shuffle, loss, done -> order.progress().at("writing", between(ENCODED, Progress.BUILT, done)));
        for (String file : IvfSegment.FILES) {
            order.home().upload(scratch.resolve(file), IndexEntry.directory(order.uuid()) + "/" + file);
        }
        return Index.builder()
                .uuid(UUID.fromString(order.uuid()))
                .name(order.uuid())
                .fields(List.of(order.column().leaf().getId()))
                .fragments(order.fragmentIds().stream().sorted().toList())
                .datasetVersion(dataset.version())
                .indexType(IndexType.VECTOR)
                .indexVersion(IvfSegment.INDEX_VERSION)
                .indexDetails(segment.details())
                .build();
    }

    private static double between(double from, double to, double share) {
        return from + (to - from) * share;
    }
}
