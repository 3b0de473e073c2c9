package io.squire.be.service;

import io.squire.be.commit.Discarder;
import io.squire.be.error.BackendException;
import io.squire.be.error.Failures;
import io.squire.be.storage.Storage;
import io.squire.be.worker.Task;
import io.squire.be.worker.WorkerPool;
import io.squire.be.write.Writes;
import io.squire.common.DebugPoints;
import io.squire.common.LanceErrorCode;
import io.squire.common.Messages;
import io.squire.common.Statuses;
import io.squire.thrift.TIndexCheckRequest;
import io.squire.thrift.TIndexCheckResult;
import io.squire.thrift.TIndexVerdict;
import io.squire.thrift.TLanceIndexDiscardRequest;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TLanceIndexMutationType;
import io.squire.thrift.TLanceIndexSettleRequest;
import io.squire.thrift.TLanceIndexSettleResult;
import io.squire.thrift.TLanceIndexStageRequest;
import io.squire.thrift.TLanceIndexStageResult;
import io.squire.thrift.TLanceIndexTerminateRequest;
import io.squire.thrift.TLanceIndexWorkerPhase;
import io.squire.thrift.TStatus;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TTableRequest;
import io.squire.thrift.TTaskProgress;
import io.squire.thrift.TTerminationProof;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs stage, commit, settle and check in workers, and decides what each ending proves. */
public final class MutationService {
    private static final Logger LOG = LoggerFactory.getLogger(MutationService.class);
    private static final Duration REAPING_WAIT = Duration.ofSeconds(10);
    private static final Duration CLEAN_UP_TIME = Duration.ofSeconds(10);
    private static final String REPEATED = "This invocation id has been received before, and is not run again";

    private final RequestRules rules;
    private final WorkerPool workers;
    private final InstantSource clock;
    private final DebugPoints points;
    private final Invocations invocations;
    private final Writes writes;

    public MutationService(
            RequestRules rules, WorkerPool workers, InstantSource clock, DebugPoints points, Writes writes) {
        this.writes = writes;
        this.rules = rules;
        this.workers = workers;
        this.clock = clock;
        this.points = points;
        this.invocations = new Invocations(clock, Invocations.CAPACITY);
    }

    List<TTaskProgress> progress() {
        return invocations.progress();
    }

    TLanceIndexStageResult stage(TLanceIndexStageRequest order) {
        TLanceIndexMutationRequest request = order.getMutation();
        points.reach("be.stage.received");
        TLanceIndexStageResult result;
        try {
            RequestRules.checkStage(order);
            Task task = admit(request).orElseThrow(() -> BackendException.invalid(REPEATED));
            try {
                result =
                        workers.stage(task, order.isTrain_only() ? order : order.setMutation(withSegmentUuid(request)));
            } finally {
                invocations.retire(task);
            }
        } catch (RuntimeException e) {
            result = new TLanceIndexStageResult(Failures.status(e, request.getStorage_options()));
        }
        log(request, "stage", result.getStatus().getStatus_code());
        points.reach("be.stage.reply");
        return result;
    }

    TLanceIndexMutationResult mutate(TLanceIndexMutationRequest request) {
        points.reach("be.mutate.received");
        TLanceIndexMutationResult result = admitAndRun(request)
                .setInvocation_id(request.getInvocation_id())
                .setBe_process_epoch(rules.epoch());
        log(request, "commit", result.getStatus().getStatus_code() + " with code " + result.getLance_error_code());
        points.reach("be.mutate.reply");
        return result;
    }

    TLanceIndexMutationResult step(TTableRequest request) {
        boolean commits = request.getStep().isSetCommit() || request.getStep().isSetVacuum();
        points.reach(commits ? "be.mutate.received" : "be.stage.received");
        Map<String, String> secrets = request.getDataset().getStorage_options();
        Optional<Task> task;
        try {
            task = invocations.admit(request.getInvocation_id(), request.getDeadline_ms(), () -> rules.check(request));
        } catch (RuntimeException e) {
            return refusal(Failures.status(e, secrets));
        }
        TLanceIndexMutationResult result = task.map(admitted -> run(
                        admitted,
                        secrets,
                        () -> aheadOfWrites(
                                admitted, request.getDataset().getUri(), () -> workers.step(admitted, request))))
                .orElseGet(() -> indeterminate(LanceErrorCode.INTERNAL, REPEATED));
        if (request.getStep().isSetRewrite() && task.filter(Task::panicked).isPresent()) {
            result = new TLanceIndexMutationResult(Statuses.ok())
                    .setLeft_alone("Lance 7 crashes on them. " + Statuses.message(result.getStatus()));
        }
        points.reach(commits ? "be.mutate.reply" : "be.stage.reply");
        return result;
    }

    TTerminationProof terminate(TLanceIndexTerminateRequest request) {
        RequestRules.checkId("invocation id", request.getInvocation_id());
        if (request.getBe_process_epoch() != rules.epoch()) {
            return TTerminationProof.BE_PROCESS_EPOCH_GONE;
        }
        return invocations
                .terminate(request.getInvocation_id(), request.getDeadline_ms(), REAPING_WAIT)
                .orElseThrow(() -> new BackendException(
                        TStatusCode.TIMEOUT, "The worker was killed but has not ended; its storage may be hanging"));
    }

    TLanceIndexSettleResult settle(TLanceIndexSettleRequest request) {
        RequestRules.checkId("invocation id", request.getInvocation_id());
        rules.storage(request.getDataset());
        Task task = new Task(request.getInvocation_id(), rules.deadline(request.getDeadline_ms()));
        return aheadOfWrites(task, request.getDataset().getUri(), () -> workers.settle(task, request));
    }

    TIndexCheckResult check(TIndexCheckRequest request) {
        RequestRules.checkId("invocation id", request.getInvocation_id());
        rules.storage(request.getDataset());
        Task task = invocations
                .admit(
                        request.getInvocation_id(),
                        request.getDeadline_ms(),
                        () -> rules.deadline(request.getDeadline_ms()))
                .orElseThrow(() -> BackendException.invalid(REPEATED));
        try {
            return workers.check(task, request);
        } catch (BackendException e) {
            if (!task.panicked()) {
                throw e;
            }
            return new TIndexCheckResult(Statuses.ok())
                    .setVerdict(TIndexVerdict.DAMAGED)
                    .setDetail(Statuses.message(
                            Failures.status(e, request.getDataset().getStorage_options())));
        } finally {
            invocations.retire(task);
        }
    }

    /** Needs no worker, since it calls no native code. */
    Map<String, Long> discard(TLanceIndexDiscardRequest request) throws IOException {
        RequestRules.checkSegments(request.getSegment_uuids());
        return new Discarder(clock)
                .discard(
                        rules.storage(request.getDataset()),
                        request.getSegment_uuids(),
                        request.getSince_version(),
                        rules.deadline(request.getDeadline_ms()));
    }

    /** From the moment that the worker is ready to commit, the dataset's writes wait for it. */
    private <T> T aheadOfWrites(Task task, String uri, Supplier<T> work) {
        task.beforeWrite(() -> writes.yieldToJob(uri));
        try {
            return work.get();
        } finally {
            if (task.mayHaveWritten()) {
                writes.resume(uri);
            }
        }
    }

    private static void log(TLanceIndexMutationRequest request, String step, Object ending) {
        LOG.info(
                "Job {}: {} {} ended as {}",
                request.getJob_id(),
                step,
                Messages.clean(request.getInvocation_id()),
                ending);
    }

    private TLanceIndexMutationResult admitAndRun(TLanceIndexMutationRequest request) {
        Optional<Task> task;
        try {
            task = admit(request);
        } catch (RuntimeException e) {
            return refusal(Failures.status(e, request.getStorage_options()));
        }
        if (task.isEmpty()) {
            return indeterminate(LanceErrorCode.INTERNAL, REPEATED);
        }
        TLanceIndexMutationRequest order = withSegmentUuid(request);
        TLanceIndexMutationResult result = run(
                task.get(),
                order.getStorage_options(),
                () -> aheadOfWrites(task.get(), order.getDataset_uri(), () -> workers.mutate(task.get(), order)));
        boolean provenNotCommitted = !Statuses.isOk(result.getStatus())
                || result.getLance_error_code() == LanceErrorCode.COMMIT_CONFLICT.number();
        if (provenNotCommitted && !order.equals(request)) {
            discardOwn(order);
        }
        return result;
    }

    private TLanceIndexMutationResult run(
            Task task, @Nullable Map<String, String> secrets, Supplier<TLanceIndexMutationResult> work) {
        try {
            return work.get();
        } catch (RuntimeException e) {
            TStatus status = Failures.status(e, secrets);
            return task.mayHaveWritten()
                    ? indeterminate(
                            task.panicked() ? LanceErrorCode.PANIC : LanceErrorCode.INTERNAL, Statuses.message(status))
                    : refusal(status);
        } finally {
            invocations.retire(task);
        }
    }

    private Optional<Task> admit(TLanceIndexMutationRequest request) {
        return invocations.admit(request.getInvocation_id(), request.getDeadline_ms(), () -> rules.check(request));
    }

    /** Nobody else knows a UUID that this backend picked, so nobody else would clean up after it. */
    private void discardOwn(TLanceIndexMutationRequest order) {
        try {
            new Discarder(clock)
                    .discard(
                            rules.storage(Storage.locationOf(order)),
                            List.of(order.getSegment_uuid()),
                            order.getAdmitted_dataset_version(),
                            clock.instant().plus(CLEAN_UP_TIME));
        } catch (IOException | RuntimeException e) {
            LOG.warn(
                    "Segment {} of a refused job stays: {}",
                    order.getSegment_uuid(),
                    Statuses.message(Failures.status(e, order.getStorage_options())));
        }
    }

    private static TLanceIndexMutationRequest withSegmentUuid(TLanceIndexMutationRequest request) {
        boolean builds = request.getMutation_type() != TLanceIndexMutationType.DROP && !request.isSetStaged_segments();
        return builds && !request.isSetSegment_uuid()
                ? request.deepCopy().setSegment_uuid(UUID.randomUUID().toString())
                : request;
    }

    private static TLanceIndexMutationResult refusal(TStatus status) {
        return new TLanceIndexMutationResult(status).setWorker_phase(TLanceIndexWorkerPhase.PRE_INVOCATION_REJECTED);
    }

    private static TLanceIndexMutationResult indeterminate(LanceErrorCode code, String message) {
        return new TLanceIndexMutationResult(Statuses.ok())
                .setWorker_phase(TLanceIndexWorkerPhase.INDETERMINATE_AFTER_LAUNCH)
                .setLance_error_code(code.number())
                .setMessage(message);
    }
}
