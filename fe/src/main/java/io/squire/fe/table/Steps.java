package io.squire.fe.table;

import io.squire.fe.backend.Replies;
import io.squire.fe.job.JobRun;
import io.squire.fe.state.DatasetVersion;
import io.squire.fe.state.Invocation;
import io.squire.fe.state.JobDraft;
import io.squire.fe.state.ResultCode;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TTableRequest;
import io.squire.thrift.TTableStep;
import io.squire.thrift.TVersionStamp;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The worker calls of one job on a whole table.
 *
 * @param yields whether the job gives way to another program's running write
 */
record Steps(JobRun run, TVersionStamp admitted, boolean yields) {
    JobRun.Call<TLanceIndexMutationResult> call(Invocation.Kind kind, TTableStep step, Consumer<JobDraft> also) {
        return new JobRun.Call<>(
                kind,
                step.isSetRewrite() ? step.getRewrite().getUuid() : null,
                any -> true,
                Set.of(),
                also,
                invocation -> backend -> backend.lance_table_step(new TTableRequest(
                                invocation.id(),
                                invocation.epoch(),
                                run.job().deadlineMs(),
                                run.services().datasetOf(run.job()),
                                admitted,
                                step)
                        .setYield_to_writers(yields)));
    }

    /** For a step before the commit. The job fails unless the answer is complete. */
    void prepare(
            Invocation.Kind kind,
            Supplier<TTableStep> step,
            Predicate<TLanceIndexMutationResult> complete,
            Consumer<TLanceIndexMutationResult> next) {
        run.dispatchAcrossCrashes(
                DatasetVersion.of(admitted), () -> call(kind, step.get(), draft -> {}), (invocation, delivery) -> {
                    Optional<TLanceIndexMutationResult> answer =
                            Replies.accepted(delivery, TLanceIndexMutationResult::getStatus);
                    if (answer.filter(TLanceIndexMutationResult::isSetYielded).isPresent()) {
                        run.fail(
                                ResultCode.CANCELLED,
                                "Put off, because " + answer.get().getYielded());
                        return;
                    }
                    answer.filter(complete)
                            .ifPresentOrElse(
                                    next,
                                    () -> run.fail(
                                            ResultCode.STAGE_FAILED,
                                            "The compaction failed: "
                                                    + answer.map(TLanceIndexMutationResult::getMessage)
                                                            .orElseGet(() -> Replies.problem(
                                                                    delivery, TLanceIndexMutationResult::getStatus))));
                });
    }
}
