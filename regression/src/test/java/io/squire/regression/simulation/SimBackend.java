package io.squire.regression.simulation;

import io.squire.be.commit.CommitOutcome;
import io.squire.be.commit.Committer;
import io.squire.be.commit.Mutation;
import io.squire.be.commit.Pacing;
import io.squire.be.commit.Settler;
import io.squire.be.commit.TableIntent;
import io.squire.common.Statuses;
import io.squire.fe.backend.BackendLoad;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TIndexSegment;
import io.squire.thrift.TLanceIndexDiscardRequest;
import io.squire.thrift.TLanceIndexDiscardResult;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TLanceIndexSettleRequest;
import io.squire.thrift.TLanceIndexSettleResult;
import io.squire.thrift.TLanceIndexStageRequest;
import io.squire.thrift.TLanceIndexStageResult;
import io.squire.thrift.TLanceIndexTerminateRequest;
import io.squire.thrift.TLanceIndexTerminateResult;
import io.squire.thrift.TListRequest;
import io.squire.thrift.TListResult;
import io.squire.thrift.TNamespaceEntry;
import io.squire.thrift.TProbe;
import io.squire.thrift.TProbeRequest;
import io.squire.thrift.TProbeResult;
import io.squire.thrift.TSearchSettings;
import io.squire.thrift.TStatus;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TTableEntry;
import io.squire.thrift.TTableRequest;
import io.squire.thrift.TTableStep;
import io.squire.thrift.TTerminationProof;
import io.squire.thrift.TVacuumReport;
import io.squire.thrift.TVectorTraining;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** One backend process. Committing and settling are the product's own code; the rest is a model. */
final class SimBackend {
    final String address;
    final long epoch;
    final Map<String, SimWorker> workers = new HashMap<>();

    private final World world;
    private final SimStorage storage;
    private final PlantedBug bug;
    private final boolean canStage;
    private final Set<String> usedIds = new HashSet<>();
    private final List<SimWorker> settlers = new ArrayList<>();
    private boolean alive = true;

    SimBackend(String address, long epoch, World world, SimStorage storage, PlantedBug bug) {
        this.address = address;
        this.epoch = epoch;
        this.world = world;
        this.storage = storage;
        this.bug = bug;
        this.canStage = !world.fault("backend without staging", 0.05);
    }

    boolean isAlive() {
        return alive;
    }

    void crash() {
        alive = false;
        workers.values().forEach(SimWorker::kill);
        workers.clear();
        settlers.forEach(SimWorker::kill);
    }

    Object answer(Object request) {
        if (request instanceof TDescribeRequest describe) {
            return storage.describe(describe);
        } else if (request instanceof TLanceIndexStageRequest stage) {
            return stage(stage);
        } else if (request instanceof TLanceIndexMutationRequest mutation) {
            return mutate(mutation);
        } else if (request instanceof TTableRequest step) {
            return step(step);
        } else if (request instanceof TListRequest) {
            return new TListResult(Statuses.ok())
                    .setNamespaces(
                            List.of(new TNamespaceEntry(List.of(), List.of(new TTableEntry("t", SimStorage.URI)))));
        } else if (request instanceof TProbeRequest) {
            return new TProbeResult(Statuses.ok())
                    .setProbes(List.of(
                            new TProbe(List.of()).setLatest(storage.latest().stamp())));
        } else if (request instanceof TLanceIndexSettleRequest settle) {
            return settle(settle);
        } else if (request instanceof TLanceIndexTerminateRequest terminate) {
            return new TLanceIndexTerminateResult(Statuses.ok()).setProof(terminate(terminate));
        } else if (request instanceof TLanceIndexDiscardRequest discard) {
            // Unlike the real one it trusts the frontend, so that a wrong request shows as damage.
            discard.getSegment_uuids().forEach(storage.segmentFiles::remove);
            return new TLanceIndexDiscardResult(Statuses.ok());
        }
        return world.fault("refresh fails", 0.05) ? refusal() : Statuses.ok();
    }

    private TLanceIndexStageResult stage(TLanceIndexStageRequest stage) {
        TLanceIndexMutationRequest request = stage.getMutation();
        TLanceIndexStageResult refused = new TLanceIndexStageResult(refusal());
        if (!canStage) {
            return refused.setStatus(new TStatus(TStatusCode.NOT_IMPLEMENTED_ERROR));
        }
        return inWorker(request, refused, refused, worker -> {
            if (stage.isSetTarget_recall()) {
                worker.work(world.random.nextLong(300));
                return new TLanceIndexStageResult(Statuses.ok())
                        .setSettings(new TSearchSettings().setNprobes(1))
                        .setRecall(world.fault("low recall", 0.3) ? 0.5 : 1);
            }
            if (stage.isTrain_only()) {
                worker.work(world.random.nextLong(300));
                return new TLanceIndexStageResult(Statuses.ok())
                        .setTraining(
                                new TVectorTraining().setCentroids(new byte[0]).setCodebook(new byte[0]));
            }
            List<TIndexSegment> segments =
                    build(worker, request, stage.isSetFragment_ids() ? stage.getFragment_ids() : all(request));
            return storage.has(Mutation.of(request).admitted())
                    ? new TLanceIndexStageResult(Statuses.ok())
                            .setSegments(segments)
                            .setLatest(storage.latest().stamp())
                    : refused;
        });
    }

    private TLanceIndexMutationResult mutate(TLanceIndexMutationRequest request) {
        TLanceIndexMutationResult unknown = new CommitOutcome.Unknown("the worker died").toResult();
        TLanceIndexMutationResult refused =
                usedIds.contains(request.getInvocation_id()) ? unknown : new TLanceIndexMutationResult(refusal());
        return inWorker(request, refused, unknown, worker -> {
            TLanceIndexMutationRequest staged = request.isSetSegment_uuid()
                    ? request.deepCopy().setStaged_segments(build(worker, request, all(request)))
                    : request;
            return new Committer(pacing(worker), () -> true)
                    .commit(worker, Mutation.of(staged))
                    .toResult();
        });
    }

    private TLanceIndexMutationResult step(TTableRequest request) {
        TLanceIndexMutationResult unknown = new CommitOutcome.Unknown("the worker died").toResult();
        TLanceIndexMutationResult refused =
                usedIds.contains(request.getInvocation_id()) ? unknown : new TLanceIndexMutationResult(refusal());
        TLanceIndexMutationResult done = new TLanceIndexMutationResult(Statuses.ok()).setLance_error_code(0);
        TTableStep step = request.getStep();
        TLanceIndexMutationRequest admission = new TLanceIndexMutationRequest()
                .setInvocation_id(request.getInvocation_id())
                .setBe_process_epoch(request.getBe_process_epoch())
                .setDeadline_ms(request.getDeadline_ms());
        return inWorker(admission, refused, unknown, worker -> {
            if (step.isSetVacuum() && step.getVacuum().isFiles_only()) {
                worker.step("worker.vacuum.sweep");
                return done.setVacuum(new TVacuumReport(Map.of()));
            }
            if (step.isSetVacuum()) {
                worker.step("worker.commit.write");
                storage.vacuum(request);
                worker.step("worker.commit.written");
                return done.setVacuum(new TVacuumReport(Map.of()).setPaused(true));
            }
            if (step.isSetRewrite()) {
                worker.step("worker.stage.begin");
                if (!storage.has(request.getAdmitted())) {
                    return refused;
                }
                storage.rewritten.put(
                        step.getRewrite().getUuid(),
                        storage.contents(request.getAdmitted().getVersion(), step.getRewrite()));
                storage.segmentFiles.add(step.getRewrite().getUuid());
                worker.work(world.random.nextLong(500));
                worker.step("worker.stage.built");
                return done.setRewrite(step.getRewrite());
            }
            TLanceIndexMutationResult result = new Committer(pacing(worker), () -> true)
                    .commit(worker, new TableIntent(request))
                    .toResult();
            return step.isSetReserve() && result.isSetCommitted_version()
                    ? result.setFirst_fragment_id(storage.takeIds(step.getReserve()))
                    : result;
        });
    }

    BackendLoad load() {
        return canStage
                ? new BackendLoad(false, Set.of("lance_table_step"), Map.of(), List.of(), List.of())
                : BackendLoad.UNKNOWN;
    }

    private List<TIndexSegment> build(SimWorker worker, TLanceIndexMutationRequest request, List<Integer> fragments) {
        worker.step("worker.stage.begin");
        worker.work(world.random.nextLong(500));
        storage.segmentFiles.add(request.getSegment_uuid());
        worker.step("worker.stage.built");
        return List.of(new TIndexSegment(
                        request.getSegment_uuid(),
                        List.of(SimStorage.COLUMN.getId()),
                        fragments,
                        request.getAdmitted_dataset_version(),
                        0)
                .setFormat(SimStorage.FORMAT));
    }

    private <T> T inWorker(TLanceIndexMutationRequest request, T refused, T died, Function<SimWorker, T> task) {
        String id = request.getInvocation_id();
        if (request.getBe_process_epoch() != epoch || world.millis() >= request.getDeadline_ms() || !usedIds.add(id)) {
            return refused;
        }
        SimWorker worker = new SimWorker(world, storage, bug);
        workers.put(id, worker);
        try {
            return task.apply(worker);
        } catch (SimWorker.Died e) {
            return died;
        } finally {
            workers.remove(id);
        }
    }

    private TLanceIndexSettleResult settle(TLanceIndexSettleRequest request) {
        SimWorker worker = new SimWorker(world, storage, bug);
        settlers.add(worker);
        try {
            return new Settler(pacing(worker), () -> "seal" + world.random.nextLong()).settle(worker, request);
        } catch (SimWorker.Died e) {
            return new TLanceIndexSettleResult(refusal());
        }
    }

    private TTerminationProof terminate(TLanceIndexTerminateRequest request) {
        if (request.getBe_process_epoch() != epoch) {
            return TTerminationProof.BE_PROCESS_EPOCH_GONE;
        }
        Optional.ofNullable(workers.remove(request.getInvocation_id())).ifPresent(SimWorker::kill);
        return usedIds.add(request.getInvocation_id())
                ? TTerminationProof.NEVER_LAUNCHED
                : TTerminationProof.CHILD_REAPED;
    }

    private Pacing pacing(SimWorker worker) {
        return new Pacing(world, pause -> worker.work(pause.toMillis()), worker::step);
    }

    private static TStatus refusal() {
        return new TStatus(TStatusCode.INTERNAL_ERROR);
    }

    private List<Integer> all(TLanceIndexMutationRequest request) {
        return request.isSetDraft()
                ? request.getDraft().getFragment_ids()
                : storage.fragments(request.getAdmitted_dataset_version()).keySet().stream()
                        .sorted()
                        .toList();
    }
}
