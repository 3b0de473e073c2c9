package io.squire.fe.mutation;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.common.Messages;
import io.squire.common.index.InvalidIndexException;
import io.squire.fe.admission.Decider;
import io.squire.fe.admission.Decision;
import io.squire.fe.admission.IndexPlan;
import io.squire.fe.backend.BackendStatus;
import io.squire.fe.backend.Delivery;
import io.squire.fe.job.DatasetVersion;
import io.squire.fe.job.Invocation;
import io.squire.fe.job.Job;
import io.squire.fe.job.JobResult;
import io.squire.fe.job.ResultCode;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TIndexSegment;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TLanceIndexStageRequest;
import io.squire.thrift.TLanceIndexStageResult;
import io.squire.thrift.TLocation;
import io.squire.thrift.TVersionStamp;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Takes one job from preflight, through staging and the single send of its commit, to its first outcome. */
final class JobRun {
    private final JobContext context;
    private final Job job;
    private final Dispatcher dispatcher;
    private final SendGate gate;

    JobRun(JobContext context, Job job, Dispatcher dispatcher) {
        this.context = context;
        this.job = job;
        this.dispatcher = dispatcher;
        this.gate = new SendGate(context.clock(), job.deadlineMs());
    }

    void start() {
        IndexPlan plan = job.plan();
        if (!gate.isOpen()) {
            expire();
            return;
        }
        // The journal keeps the catalog in place from the job's first record on, but it may have changed just before.
        if (context.state()
                .catalogs()
                .find(plan.table().catalog())
                .filter(catalog -> catalog.location().equals(plan.catalogLocation()))
                .isEmpty()) {
            fail(
                    ResultCode.PRE_INVOCATION_UNREADABLE,
                    "Catalog " + plan.table().catalog() + " was dropped or moved after the statement was admitted");
            return;
        }
        TDescribeRequest request = new TDescribeRequest(new TLocation(plan.uri())).setWith_indexes(true);
        long deadline = Math.min(job.deadlineMs(), context.callDeadline());
        dispatcher.when(
                context.link().sendToAny(plan.uri().hashCode(), deadline, backend -> backend.lance_describe(request)),
                this::preflight);
    }

    /** False once the commit has been sent. */
    boolean cancel(String actor) {
        return stop(JobResult.of(ResultCode.CANCELLED, "Cancelled by " + actor));
    }

    /** After the send, the call's own deadline ends the wait. */
    void expire() {
        stop(
                JobResult.of(
                        ResultCode.DEADLINE_EXCEEDED,
                        "The job ran out of time before its commit was sent; raise query_timeout, or SET lance_index_async = true"));
    }

    @CanIgnoreReturnValue
    private boolean stop(JobResult result) {
        if (!gate.withdraw()) {
            return false;
        }
        dispatcher.conclude(result);
        return true;
    }

    /** Reports a failure before the send. One that the deadline caused is reported as that. */
    private void fail(ResultCode code, String message) {
        if (gate.isOpen()) {
            stop(JobResult.of(code, message));
        } else {
            expire();
        }
    }

    private void preflight(Delivery<TDescribeResult> delivery) {
        Optional<TDescribeResult> table = Replies.accepted(delivery, TDescribeResult::getStatus);
        if (table.isEmpty()) {
            fail(
                    ResultCode.PRE_INVOCATION_UNREADABLE,
                    "Cannot read table " + job.plan().table() + ": "
                            + Replies.problem(delivery, TDescribeResult::getStatus));
            return;
        }
        try {
            if (!(Decider.decide(job.plan(), table.get()) instanceof Decision.Mutate mutate)) {
                stop(JobResult.of(ResultCode.IF_CONDITION_NOOP, "Nothing to do: the IF condition holds"));
            } else if (mutate.build().isPresent()) {
                stage(mutate);
            } else {
                commit(mutate, new Staged(List.of(), table.get().getStamp(), Set.of()));
            }
        } catch (InvalidIndexException e) {
            fail(ResultCode.PRE_INVOCATION_STALE_ADMISSION, Messages.of(e));
        }
    }

    /**
     * @param segments empty if the commit call is to build by itself, or to drop
     * @param backends those that took part, and so are known to have the calls
     */
    private record Staged(List<TIndexSegment> segments, TVersionStamp latest, Set<String> backends) {}

    private void stage(Decision.Mutate decision) {
        TVersionStamp admitted = decision.admitted().getStamp();
        Dispatcher.Call<TLanceIndexStageResult> call = new Dispatcher.Call<>(
                Invocation.Kind.STAGE,
                context.newUuid(),
                Comparator.comparing(BackendStatus::address),
                draft -> {},
                gate::isOpen,
                invocation -> backend -> backend.lance_index_stage(
                        new TLanceIndexStageRequest(MutationRequests.of(job, decision, invocation))));
        dispatcher.dispatch(DatasetVersion.of(admitted), call, delivery -> {
            Optional<TLanceIndexStageResult> result = Replies.accepted(delivery, TLanceIndexStageResult::getStatus);
            if (result.isPresent() && result.get().getSegmentsSize() > 0) {
                TVersionStamp latest = result.get().isSetLatest() ? result.get().getLatest() : admitted;
                commit(
                        decision,
                        new Staged(
                                result.get().getSegments(),
                                latest,
                                Set.of(((Delivery.Answered<TLanceIndexStageResult>) delivery).backend())));
            } else if (Replies.lacksCall(delivery, TLanceIndexStageResult::getStatus)) {
                commit(decision, new Staged(List.of(), admitted, Set.of()));
            } else {
                fail(
                        ResultCode.STAGE_FAILED,
                        "The build failed: " + Replies.problem(delivery, TLanceIndexStageResult::getStatus));
            }
        });
    }

    private void commit(Decision.Mutate decision, Staged staged) {
        boolean builds = decision.build().isPresent() && staged.segments().isEmpty();
        Dispatcher.Call<TLanceIndexMutationResult> call = new Dispatcher.Call<>(
                Invocation.Kind.COMMIT,
                builds ? context.newUuid() : null,
                Comparator.comparing(backend -> !staged.backends().contains(backend.address())),
                draft -> draft.settleFrom(DatasetVersion.of(staged.latest())),
                gate::take,
                invocation -> backend -> backend.lance_index_mutate(MutationRequests.of(job, decision, invocation)
                        .setStaged_segments(staged.segments().isEmpty() ? null : staged.segments())));
        dispatcher.dispatch(DatasetVersion.of(decision.admitted().getStamp()), call, delivery -> {
            if (delivery instanceof Delivery.NotSent && context.now() >= job.deadlineMs()) {
                expire();
            }
            dispatcher.conclude(Classifier.classify(delivery));
        });
    }
}
