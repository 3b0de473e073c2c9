package io.squire.be.worker;

import com.google.common.base.Ticker;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.be.build.Progress;
import io.squire.be.build.Stager;
import io.squire.be.check.IndexChecker;
import io.squire.be.check.Tuner;
import io.squire.be.commit.Committer;
import io.squire.be.commit.LanceVersionedDataset;
import io.squire.be.commit.Mutation;
import io.squire.be.commit.Pacing;
import io.squire.be.commit.Settler;
import io.squire.be.dataset.Draft;
import io.squire.be.error.BackendException;
import io.squire.be.error.Failures;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.LatestVersions;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import io.squire.be.storage.Storages;
import io.squire.be.table.CloneCache;
import io.squire.be.train.Share;
import io.squire.common.DebugPoints;
import io.squire.common.Statuses;
import io.squire.common.index.InvalidIndexException;
import io.squire.common.index.TooFewVectorsException;
import io.squire.thrift.TIndexCheckRequest;
import io.squire.thrift.TIndexCheckResult;
import io.squire.thrift.TIndexSegment;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TLanceIndexMutationType;
import io.squire.thrift.TLanceIndexSettleRequest;
import io.squire.thrift.TLanceIndexSettleResult;
import io.squire.thrift.TLanceIndexStageRequest;
import io.squire.thrift.TLanceIndexStageResult;
import io.squire.thrift.TLanceIndexWorkerPhase;
import io.squire.thrift.TStatus;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TTableRequest;
import io.squire.thrift.TVectorTraining;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;

/** What a worker does with each kind of order. */
final class WorkerTasks {

    private final BufferAllocator allocator = new RootAllocator();
    private final Storages storages = new Storages();
    private final CloneCache clones = new CloneCache(new LatestVersions(Ticker.systemTicker()));
    private final InstantSource clock;

    private final DebugPoints points;
    private final BooleanSupplier permission;
    private final Committer committer;
    private final Pacing pacing;
    private final Settler settler;

    WorkerTasks(InstantSource clock, Optional<Path> debugDirectory, BooleanSupplier permission) {
        this.clock = clock;

        this.points = DebugPoints.in(debugDirectory);
        // Jitter keeps two committers from colliding in step.
        this.pacing = new Pacing(
                clock,
                most -> Uninterruptibles.sleepUninterruptibly(
                        Duration.ofNanos(ThreadLocalRandom.current().nextLong(most.toNanos()))),
                points);
        this.permission = permission;
        this.committer = new Committer(pacing, permission);
        this.settler = new Settler(pacing, () -> UUID.randomUUID().toString());
    }

    TLanceIndexStageResult stage(TLanceIndexStageRequest order, Progress progress) {
        TLanceIndexMutationRequest request = order.getMutation();
        try {
            return request.isSetDraft() ? stageOnDraft(order, progress) : stage(order, storageOf(request), progress);
        } catch (Exception e) {
            TLanceIndexStageResult failed = new TLanceIndexStageResult(status(e, request.getStorage_options()));
            return e instanceof TooFewVectorsException ? failed.setToo_few_vectors(true) : failed;
        }
    }

    private TLanceIndexStageResult stage(TLanceIndexStageRequest order, Storage storage, Progress progress)
            throws IOException {
        Stager stager = new Stager(order.getMutation(), storage, storageOf(order.getMutation()), allocator);
        TLanceIndexStageResult result = new TLanceIndexStageResult(Statuses.ok());
        if (order.isTrain_only()) {
            points.reach("worker.train.begin");
            result.setTraining(
                    order.isSetTraining_share()
                            ? stager.train(
                                    Share.of(order.getTraining_share()),
                                    Optional.ofNullable(order.getTraining()),
                                    progress)
                            : stager.train(progress));
        } else if (order.isSetTarget_recall()) {
            points.reach("worker.tune.begin");
            Tuner.Tuned tuned = stager.tune(
                    order.getTarget_recall(), Objects.requireNonNullElse(order.getNeighbours(), List.of()), progress);
            result.setRecall(tuned.recall()).setSettings(tuned.settings());
        } else {
            result.setSegments(build(stager, order, progress));
            if (order.isWith_neighbours()) {
                result.setNeighbours(stager.neighboursIn(order.getFragment_ids(), progress));
            }
        }
        return result.setLatest(stager.latest())
                .setOvertaken(stager.isOvertaken(Optional.ofNullable(order.getFragment_ids())));
    }

    /** Indexes fragments that no version has yet. */
    private TLanceIndexStageResult stageOnDraft(TLanceIndexStageRequest order, Progress progress) throws IOException {
        TLanceIndexMutationRequest request = order.getMutation();
        Storage dataset = storageOf(request);
        Manifest admitted = new Versions(dataset)
                .admitted(new TVersionStamp(
                        request.getAdmitted_dataset_version(), request.getAdmitted_timestamp_nanos()));
        String own = IndexEntry.directory(
                request.isSetSegment_uuid() ? request.getSegment_uuid() : request.getInvocation_id());
        try (Draft draft =
                Draft.of(dataset.workspace(own + "/" + Stager.DRAFT), dataset, admitted, request.getDraft())) {
            for (TIndexSegment staged :
                    Objects.requireNonNullElse(request.getStaged_segments(), List.<TIndexSegment>of())) {
                draft.storage().copyFrom(dataset, IndexEntry.directory(staged.getUuid()));
            }
            return stage(order, draft.storage(), progress);
        }
    }

    TLanceIndexMutationResult step(TTableRequest request, Progress progress) {
        return new TableSteps(allocator, storages, clones, pacing, permission, request, progress).run();
    }

    TLanceIndexMutationResult mutate(TLanceIndexMutationRequest request, Progress progress) {
        try {
            complete(request, progress);
        } catch (Exception e) {
            return new TLanceIndexMutationResult(status(e, request.getStorage_options()))
                    .setWorker_phase(TLanceIndexWorkerPhase.PRE_INVOCATION_REJECTED);
        }
        progress.at("committing", Progress.BUILT);
        TLanceIndexMutationResult result = committer
                .commit(new LanceVersionedDataset(storageOf(request), allocator, clock, points), Mutation.of(request))
                .toResult();
        return result.isSetMessage()
                ? result.setMessage(Failures.scrub(result.getMessage(), request.getStorage_options()))
                : result;
    }

    TLanceIndexSettleResult settle(TLanceIndexSettleRequest request) {
        TLanceIndexSettleResult result = settler.settle(
                new LanceVersionedDataset(storages.at(request.getDataset()), allocator, clock, DebugPoints.NONE),
                request);
        return result.setMessage(
                Failures.scrub(result.getMessage(), request.getDataset().getStorage_options()));
    }

    TIndexCheckResult check(TIndexCheckRequest request) {
        Map<String, String> secrets = request.getDataset().getStorage_options();
        try {
            TIndexCheckResult result = IndexChecker.check(storages.at(request.getDataset()), request, allocator);
            return result.setDetail(Failures.scrub(result.getDetail(), secrets));
        } catch (Exception e) {
            return new TIndexCheckResult(Failures.status(e, secrets));
        }
    }

    /** Adds what a caller who uses the single call has left out: the dataset's identity and the segments. */
    private void complete(TLanceIndexMutationRequest request, Progress progress) throws IOException {
        boolean builds = request.getMutation_type() != TLanceIndexMutationType.DROP && !request.isSetStaged_segments();
        if (!builds && request.isSetAdmitted_timestamp_nanos()) {
            return;
        }
        Stager stager = new Stager(request, storageOf(request), storageOf(request), allocator);
        request.setAdmitted_timestamp_nanos(stager.admitted().getTimestamp_nanos());
        if (builds && !stager.alreadyExists()) {
            request.setStaged_segments(build(stager, new TLanceIndexStageRequest(request), progress));
        }
    }

    private List<TIndexSegment> build(Stager stager, TLanceIndexStageRequest order, Progress progress)
            throws IOException {
        points.reach("worker.stage.begin");

        Optional<TVectorTraining> training = order.isSetTraining_segment()
                ? Optional.of(stager.trainingOf(order.getTraining_segment()))
                : Optional.ofNullable(order.getTraining());
        TIndexSegment segment = stager.build(
                Optional.ofNullable(order.getFragment_ids()),
                training,
                Objects.requireNonNullElse(order.getReplaced_segments(), List.of()),
                progress);
        points.reach("worker.stage.built");
        return List.of(segment);
    }

    private Storage storageOf(TLanceIndexMutationRequest request) {
        return storages.at(Storage.locationOf(request));
    }

    static TStatus status(Exception failure, @Nullable Map<String, String> secrets) {
        TStatus status = Failures.status(failure, secrets);
        boolean ours = failure instanceof BackendException || failure instanceof InvalidIndexException;
        return !ours && StderrTail.meansOutOfMemory(Statuses.message(status))
                ? status.setStatus_code(TStatusCode.MEM_LIMIT_EXCEEDED)
                : status;
    }
}
