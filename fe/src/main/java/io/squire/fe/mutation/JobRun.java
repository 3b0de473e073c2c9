package io.squire.fe.mutation;

import io.squire.common.Messages;
import io.squire.common.index.InvalidIndexException;
import io.squire.fe.admission.Decider;
import io.squire.fe.admission.Decision;
import io.squire.fe.admission.IndexPlan;
import io.squire.fe.backend.Delivery;
import io.squire.fe.job.DatasetVersion;
import io.squire.fe.job.Invocation;
import io.squire.fe.job.Job;
import io.squire.fe.job.JobResult;
import io.squire.fe.job.ResultCode;
import io.squire.fe.upkeep.Built;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TLanceIndexMutationResult;
import java.util.List;
import java.util.Optional;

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
        this.gate = dispatcher.gate();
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
        TDescribeRequest request = Decider.ask(
                new TDescribeRequest(context.datasetOf(job)),
                plan.operation(),
                plan.name(),
                context.state().kept());
        long deadline = Math.min(job.deadlineMs(), context.callDeadline());
        dispatcher.when(
                context.link().sendToAny(plan.uri().hashCode(), deadline, backend -> backend.lance_describe(request)),
                this::preflight);
    }

    /** False once the commit has been sent. */
    boolean cancel(String actor) {
        return dispatcher.stop(JobResult.of(ResultCode.CANCELLED, "Cancelled by " + actor));
    }

    /** After the send, the call's own deadline ends the wait. */
    void expire() {
        dispatcher.stop(
                JobResult.of(
                        ResultCode.DEADLINE_EXCEEDED,
                        "The job ran out of time before its commit was sent; raise query_timeout, or SET lance_index_async = true"));
    }

    /** Reports a failure before the send. One that the deadline caused is reported as that. */
    private void fail(ResultCode code, String message) {
        if (gate.isOpen()) {
            dispatcher.stop(JobResult.of(code, message));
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
            if (!(Decider.decide(job.plan(), table.get(), context.state().kept()) instanceof Decision.Mutate mutate)) {
                dispatcher.stop(JobResult.of(
                        ResultCode.IF_CONDITION_NOOP,
                        job.plan().operation().isUpkeep() ? "Nothing to do" : "Nothing to do: the IF condition holds"));
            } else if (mutate.build().isPresent()) {
                new Staging(
                                context,
                                job,
                                mutate,
                                dispatcher,
                                gate,
                                staged -> tune(mutate, staged),
                                problem -> fail(ResultCode.STAGE_FAILED, "The build failed: " + problem))
                        .start();
            } else {
                commit(mutate, Staged.nothing(table.get().getStamp()), Optional.empty());
            }
        } catch (InvalidIndexException e) {
            fail(ResultCode.PRE_INVOCATION_STALE_ADMISSION, Messages.of(e));
        }
    }

    /** An extension keeps the settings of the index that it extends. */
    private void tune(Decision.Mutate decision, Staged staged) {
        Decision.Build build = decision.build().orElseThrow();
        if (!build.spec().kind().isVector() || build.extension().isPresent()) {
            commit(decision, staged, Optional.of(staged.built(decision, null)));
            return;
        }
        new RecallGate(context, job, dispatcher, gate, this::fail)
                .measure(decision, staged, built -> commit(decision, staged, Optional.of(built)));
    }

    private void commit(Decision.Mutate decision, Staged staged, Optional<Built> built) {
        List<String> kept = decision.build()
                .flatMap(Decision.Build::extension)
                .filter(extension -> !staged.segments().isEmpty())
                .map(Decision.Extension::kept)
                .orElse(null);
        boolean builds = decision.build().isPresent() && staged.segments().isEmpty();
        Dispatcher.Call<TLanceIndexMutationResult> call = new Dispatcher.Call<>(
                Invocation.Kind.COMMIT,
                builds ? context.newUuid() : null,
                backend -> true,
                staged.backends(),
                draft -> {
                    draft.settleFrom(DatasetVersion.of(staged.latest()));
                    built.ifPresent(draft::adds);
                },
                gate::take,
                invocation -> backend -> backend.lance_index_mutate(
                        MutationRequests.of(job, context.datasetOf(job), decision, invocation)
                                .setKept_segments(kept)
                                .setStaged_segments(staged.segments().isEmpty() ? null : staged.segments())));
        dispatcher.dispatch(DatasetVersion.of(decision.admitted().getStamp()), call, (invocation, delivery) -> {
            if (delivery instanceof Delivery.NotSent && context.now() >= job.deadlineMs()) {
                expire();
            }
            dispatcher.conclude(Classifier.classify(delivery));
        });
    }
}
