package io.squire.be.build;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.protobuf.ByteString;
import io.squire.be.check.Tuner;
import io.squire.be.error.BackendException;
import io.squire.be.lance.Datasets;
import io.squire.be.lance.IndexDetails;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Versions;
import io.squire.be.proto.TransactionPb.OperationCase;
import io.squire.be.segment.SegmentFiles;
import io.squire.be.segment.VectorFiles;
import io.squire.be.storage.Storage;
import io.squire.be.train.Share;
import io.squire.be.train.Training;
import io.squire.be.train.Vectors;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexName;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import io.squire.common.index.SchemaContract;
import io.squire.common.index.VectorSizing;
import io.squire.thrift.TIndexSegment;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexMutationType;
import io.squire.thrift.TNeighbours;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TVectorTraining;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.arrow.memory.BufferAllocator;
import org.lance.index.Index;

/** Builds the index of one request at its admitted version, and commits nothing. */
public final class Stager {
    /** The directory of a draft, within that of the segment that is built on it. */
    public static final String DRAFT = "draft";

    private final TLanceIndexMutationRequest request;
    private final BufferAllocator allocator;
    private final Storage storage;
    private final Storage home;
    private final Versions versions;
    private final Manifest manifest;

    /** @param storage the dataset at {@code home}, or a draft of it */
    public Stager(TLanceIndexMutationRequest request, Storage storage, Storage home, BufferAllocator allocator)
            throws IOException {
        this.home = home;
        this.request = request;
        this.allocator = allocator;
        this.storage = storage;
        versions = new Versions(storage);
        manifest = versions.read(request.getAdmitted_dataset_version())
                .filter(found -> !request.isSetAdmitted_timestamp_nanos()
                        || found.stamp().getTimestamp_nanos() == request.getAdmitted_timestamp_nanos())
                .orElseThrow(Versions::gone);
        manifest.objectionToWriting().ifPresent(objection -> {
            throw BackendException.invalid(objection);
        });
    }

    public TVersionStamp admitted() {
        return manifest.stamp();
    }

    /** The latest version, provided that it belongs to the admitted dataset. */
    public TVersionStamp latest() throws IOException {
        checkIdentity();
        TVersionStamp latest = versions.latest().stamp();
        checkIdentity();
        return latest;
    }

    /**
     * Whether a plain create finds its name taken, so that there is nothing to build. Throws if IF NOT EXISTS meets
     * an index of another definition.
     */
    public boolean alreadyExists() throws IOException {
        Optional<String> taken = manifest.indexes().stream()
                .map(IndexEntry::name)
                .filter(name -> IndexName.normalise(name).equals(IndexName.normalise(request.getIndex_name())))
                .findFirst();
        if (request.getMutation_type() != TLanceIndexMutationType.CREATE || taken.isEmpty()) {
            return false;
        }
        try (Snapshot snapshot = open()) {
            if (request.isIf_not_exists()
                    && spec().differenceFrom(
                                    IndexDetails.of(snapshot, taken.get()).entry(taken.get()))
                            .isPresent()) {
                throw BackendException.invalid("Index '" + taken.get()
                        + "' exists with another definition; use CREATE OR REPLACE or another name");
            }
        }
        return true;
    }

    /** Whether a compaction, and nothing worse, has taken away some of these fragments. */
    public boolean isOvertaken(Optional<List<Integer>> chosen) throws IOException {
        Manifest latest = versions.latest();
        if (Set.copyOf(Lists.transform(latest.fragments(), FragmentEntry::id)).containsAll(fragments(chosen))) {
            return false;
        }
        Set<OperationCase> since = EnumSet.noneOf(OperationCase.class);
        for (long number = admitted().getVersion() + 1; number <= latest.stamp().getVersion(); number++) {
            versions.read(number)
                    .ifPresent(version -> since.add(version.transaction().operation()));
        }
        return since.contains(OperationCase.REWRITE)
                && !since.contains(OperationCase.OVERWRITE)
                && !since.contains(OperationCase.RESTORE);
    }

    /** Trains on the whole table and writes nothing. */
    public TVectorTraining train(Progress progress) throws IOException {
        return withTarget(target -> {
            Trainings.checkShareable(target.spec(), target.dimension());
            Training training = new ColumnTrainer(target, progress).train();
            progress.at("trained", ColumnTrainer.TRAINED);
            return Trainings.toWire(training);
        });
    }

    /** A share of the centroids, or once those are known, of the codebook. */
    public TVectorTraining train(Share share, Optional<TVectorTraining> known, Progress progress) throws IOException {
        return withTarget(target -> {
            Trainings.checkShareable(target.spec(), target.dimension());
            ColumnTrainer trainer = new ColumnTrainer(target, progress);
            return Trainings.toWire(
                    known.isEmpty()
                            ? new Training(trainer.centroids(share), Optional.empty())
                            : new Training(
                                    new Vectors(new float[0], target.dimension()),
                                    Optional.of(trainer.codebook(
                                            Trainings.centroids(known.get(), target.spec(), target.dimension()),
                                            share))));
        });
    }

    public TVectorTraining trainingOf(String segment) throws IOException {
        return new SegmentFiles(home, segment)
                .training(spec().kind().properties().contains(IndexProperty.NUM_SUB_VECTORS));
    }

    /** For the request's staged segments, which stay uncommitted. */
    public Tuner.Tuned tune(double targetRecall, List<TNeighbours> known, Progress progress) throws IOException {
        return withTarget(target -> {
            progress.at("tuning", 0);
            return tuner(target).tune(request.getStaged_segments(), targetRecall, known);
        });
    }

    public TNeighbours neighboursIn(List<Integer> fragments, Progress progress) throws IOException {
        progress.at("tuning", Progress.BUILT);
        return withTarget(target -> tuner(target).neighboursIn(fragments));
    }

    private static Tuner tuner(BuildTarget target) {
        return new Tuner(target.snapshot(), target.column(), target.spec());
    }

    /**
     * Writes one segment.
     *
     * @param chosen the fragments to cover; empty for all
     * @param shared stands in for training
     * @param replaced the UUIDs of segments whose entries it may reuse
     */
    public TIndexSegment build(
            Optional<List<Integer>> chosen, Optional<TVectorTraining> shared, List<String> replaced, Progress progress)
            throws IOException {
        String directory = IndexEntry.directory(request.getSegment_uuid());
        // Lance would write into it, even if it holds a live index.
        if (storage.isDirectory(directory)) {
            throw BackendException.invalid(
                    "Segment " + request.getSegment_uuid() + " exists; each build needs a new UUID");
        }
        // The commit checks again, but a build that can never be committed should not run first.
        storage.checkPublishing(directory + "/probe");
        return withTarget(target -> {
            List<Integer> fragments = fragments(chosen);
            long rows = chosen.isEmpty()
                    ? target.rows()
                    : fragments.stream()
                            .mapToLong(id -> target.snapshot()
                                    .rowsOf(target.snapshot()
                                            .layout()
                                            .fragment(id)
                                            .orElseThrow()))
                            .sum();
            boolean onDraft = request.isSetDraft();
            try (Snapshot original =
                    onDraft ? Datasets.alone(home, new Versions(home).admitted(admitted()), allocator) : null) {
                ReplacedSegments earlier = new ReplacedSegments(
                        original == null ? target.snapshot() : original,
                        replaced,
                        onDraft ? request.getDraft().getRewrites() : List.of());
                Index built = builder(target, shared, progress)
                        .build(new BuildOrder(
                                storage,
                                home,
                                target.snapshot(),
                                target.column(),
                                target.spec(),
                                fragments,
                                rows,
                                request.getSegment_uuid(),
                                earlier,
                                progress));
                if (onDraft) {
                    home.copyFrom(storage, directory);
                }
                home.flush(directory);
                progress.at("staged", Progress.BUILT);
                // In an object store, a draft lies below the segment.
                TIndexSegment segment = segment(built, target.column())
                        .setFiles(new TreeMap<>(
                                Maps.filterKeys(home.sizes(directory), file -> !file.startsWith(DRAFT + "/"))));
                earlier.rowsRead().ifPresent(segment::setRead_rows);
                // Of several vectors in a row, each is an entry.
                return target.spec().kind().isVector() && target.column().leaf().isSetDimension()
                        ? segment.setLeft_out_rows(Math.max(0, rows - new VectorFiles(home, segment.getUuid()).rows()))
                        : segment;
            }
        });
    }

    private interface Work<T> {
        T on(BuildTarget target) throws IOException;
    }

    private <T> T withTarget(Work<T> work) throws IOException {
        SchemaContract contract = SchemaContract.parse(request.getSchema_contract_json());
        FieldPath column = FieldPath.byId(manifest.schema(), contract.fieldId())
                .filter(found -> SchemaContract.of(found.leaf()).equals(contract))
                .orElseThrow(() -> new BackendException(
                        TStatusCode.STALE_SNAPSHOT,
                        "Column " + request.getColumn_name()
                                + " is not as the statement saw it; run the statement again"));
        try (Snapshot snapshot = open()) {
            long rows = snapshot.rows();
            return work.on(new BuildTarget(snapshot, column, spec().resolve(column, rows), rows));
        } catch (Exception e) {
            // A dataset that vanished is a better explanation than whichever of its files Lance missed.
            checkIdentity();
            throw e;
        }
    }

    private List<Integer> fragments(Optional<List<Integer>> chosen) {
        List<Integer> all = manifest.fragments().stream().map(FragmentEntry::id).toList();
        Set<Integer> known = Set.copyOf(all);
        for (int id : chosen.orElse(List.of())) {
            if (!known.contains(id)) {
                throw BackendException.invalid("Version " + admitted().getVersion() + " has no fragment " + id);
            }
        }
        return chosen.orElse(all);
    }

    private static IndexBuilder builder(BuildTarget target, Optional<TVectorTraining> shared, Progress progress)
            throws IOException {
        if (shared.isPresent()) {
            return trained(Trainings.fromWire(shared.get(), target.spec(), target.dimension()));
        }
        if (!target.spec().kind().isVector()) {
            return target.spec().kind() == IndexKind.INVERTED ? new TextBuilder() : new ScalarBuilder();
        }
        ColumnTrainer trainer = new ColumnTrainer(target, progress);
        if (VectorSizing.trainedBySquire(target.spec())) {
            return trained(trainer.train());
        }
        trainer.checkEnoughVectors();
        return new VectorBuilder(Optional.empty());
    }

    private static IndexBuilder trained(Training training) {
        return new IvfBuilder(training, new VectorBuilder(Optional.of(training)));
    }

    private IndexSpec spec() {
        return IndexSpec.fromWire(request.getIndex_type(), request.getProperties_json());
    }

    private Snapshot open() throws IOException {
        return Datasets.alone(storage, manifest, allocator);
    }

    private void checkIdentity() throws IOException {
        if (!versions.holds(admitted())) {
            throw Versions.gone();
        }
    }

    private TIndexSegment segment(Index index, FieldPath column) {
        TIndexSegment segment = new TIndexSegment(
                        index.uuid().toString(),
                        List.of(column.leaf().getId()),
                        index.fragments().orElseThrow(),
                        admitted().getVersion(),
                        index.indexVersion())
                .setLance_index_type(index.indexType().name());
        index.indexDetails().ifPresent(segment::setIndex_details);
        ByteString details = index.indexDetails().map(ByteString::copyFrom).orElse(ByteString.EMPTY);
        return segment.setFormat(IndexEntry.format(index.indexVersion(), details));
    }
}
