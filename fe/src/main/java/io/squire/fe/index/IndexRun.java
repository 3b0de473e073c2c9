package io.squire.fe.index;

import io.squire.common.Messages;
import io.squire.common.index.InvalidIndexException;
import io.squire.fe.job.JobKind;
import io.squire.fe.job.JobRun;
import io.squire.fe.job.Services;
import io.squire.fe.state.Built;
import io.squire.fe.state.DatasetVersion;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.Invocation;
import io.squire.fe.state.JobResult;
import io.squire.fe.state.ResultCode;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TLanceIndexMutationType;
import java.util.List;
import java.util.Optional;

/** Takes one index job from preflight, through staging and tuning, to its commit. */
public final class IndexRun {
    private final JobRun run;
    private final Services services;
    private final IndexPlan plan;

    private IndexRun(JobRun run, IndexPlan plan) {
        this.run = run;
        this.services = run.services();
        this.plan = plan;
    }

    public static JobKind of(IndexPlan plan) {
        return run -> run.describe(
                request -> Decider.ask(
                        request,
                        plan.operation(),
                        plan.name(),
                        run.services().state().kept()),
                new IndexRun(run, plan)::preflight);
    }

    private void preflight(TDescribeResult table) {
        try {
            if (!(Decider.decide(plan, table, services.state().kept()) instanceof Decision.Mutate mutate)) {
                run.stop(JobResult.of(
                        ResultCode.IF_CONDITION_NOOP,
                        plan.operation().isUpkeep() ? "Nothing to do" : "Nothing to do: the IF condition holds"));
            } else if (mutate.type() == TLanceIndexMutationType.DROP) {
                commit(mutate, Staged.nothing(table.getStamp()), Optional.empty());
            } else {
                new Staging(run, mutate, staged -> tune(mutate, staged)).start();
            }
        } catch (InvalidIndexException e) {
            run.fail(ResultCode.PRE_INVOCATION_STALE_ADMISSION, Messages.of(e));
        }
    }

    /** An extension keeps the settings of the index that it extends. */
    private void tune(Decision.Mutate decision, Staged staged) {
        Decision.Build build = decision.build().orElseThrow();
        if (!build.spec().kind().isVector() || build.extension().isPresent()) {
            commit(decision, staged, Optional.of(staged.built(decision, null)));
        } else {
            RecallGate.measure(run, decision, staged, built -> commit(decision, staged, Optional.of(built)));
        }
    }

    private void commit(Decision.Mutate decision, Staged staged, Optional<Built> built) {
        List<String> kept = decision.build()
                .flatMap(Decision.Build::extension)
                .filter(extension -> !staged.segments().isEmpty())
                .map(Decision.Extension::kept)
                .orElse(null);
        boolean builds = decision.build().isPresent() && staged.segments().isEmpty();
        run.commit(
                DatasetVersion.of(decision.admitted().getStamp()),
                new JobRun.Call<>(
                        Invocation.Kind.COMMIT,
                        builds ? services.newUuid() : null,
                        backend -> true,
                        staged.backends(),
                        draft -> {
                            draft.settleFrom(DatasetVersion.of(staged.latest()));
                            built.ifPresent(draft::adds);
                        },
                        invocation ->
                                backend -> backend.lance_index_mutate(MutationRequests.of(run, decision, invocation)
                                        .setKept_segments(kept)
                                        .setStaged_segments(staged.segments().isEmpty() ? null : staged.segments()))));
    }
}
