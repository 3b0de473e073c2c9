package io.squire.fe.index;

import io.squire.common.Messages;
import io.squire.common.index.InvalidIndexException;
import io.squire.common.index.VectorSizing;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Takes one index job from preflight, through staging and tuning, to its commit. */
public final class IndexRun {
    private static final int MAX_PLANS = 16;

    private final JobRun run;
    private final Services services;
    private final IndexPlan plan;
    private final List<String> abandoned = new ArrayList<>();
    private int plans;

    /** A whole vector index that a compaction overtook. Its training and settings hold for the same rows in other fragments. */
    private record Overtaken(Decision.Mutate decision, String segment, Built built) {}

    private IndexRun(JobRun run, IndexPlan plan) {
        this.run = run;
        this.services = run.services();
        this.plan = plan;
    }

    public static JobKind of(IndexPlan plan) {
        return run -> new IndexRun(run, plan).plan(Optional.empty());
    }

    private void plan(Optional<Overtaken> earlier) {
        run.describe(
                request -> Decider.ask(
                        request, plan.operation(), plan.name(), services.state().kept()),
                table -> preflight(table, earlier));
    }

    private void preflight(TDescribeResult table, Optional<Overtaken> earlier) {
        try {
            boolean calledOff = plan.followsRule()
                    ? !services.state().rules().asksFor(plan.table(), plan.name())
                    : plan.isAutomatic()
                            && services.state()
                                    .maxLag(plan.table(), plan.uri(), plan.name())
                                    .isEmpty();
            if (calledOff
                    || !(Decider.decide(plan, table, services.state().kept()) instanceof Decision.Mutate mutate)) {
                run.stop(JobResult.of(
                        ResultCode.IF_CONDITION_NOOP,
                        plan.operation().isUpkeep() ? "Nothing to do" : "Nothing to do: the IF condition holds"));
            } else if (mutate.type() == TLanceIndexMutationType.DROP) {
                commit(mutate, Staged.nothing(table.getStamp()), Optional.empty());
            } else {
                earlier.filter(old -> lendsTraining(old.decision(), mutate))
                        .ifPresentOrElse(
                                old -> buildAgain(mutate, old),
                                () -> IndexBuilds.start(run, mutate, (staged, built) -> finish(mutate, staged, built)));
            }
        } catch (InvalidIndexException e) {
            run.fail(ResultCode.PRE_INVOCATION_STALE_ADMISSION, Messages.of(e));
        }
    }

    private static boolean lendsTraining(Decision.Mutate old, Decision.Mutate next) {
        Decision.Build was = old.build().orElseThrow();
        Decision.Build is = next.build().orElseThrow();
        return was.spec().kind().isVector()
                && was.spec().splittable()
                && UpkeepDecider.canShareTraining(is.column())
                && was.extension().isEmpty()
                && is.extension().isEmpty()
                && was.column().equals(is.column())
                && was.definition().equals(is.definition())
                && !VectorSizing.outgrows(
                        next.admitted().getRow_count(), old.admitted().getRow_count());
    }

    private void buildAgain(Decision.Mutate next, Overtaken old) {
        Decision.Mutate sharing = new Decision.Mutate(
                plan,
                next.admitted(),
                next.type(),
                next.storedName(),
                old.decision().build());
        new Staging(run, sharing, Optional.empty(), staged -> {
                    Built built = staged.built(sharing, old.built().tuning());
                    if (staged.overtaken()) {
                        planAgain(staged, old);
                    } else {
                        finish(sharing, staged, built);
                    }
                })
                .start(Optional.of(old.segment()));
    }

    private void finish(Decision.Mutate decision, Staged staged, Built built) {
        if (staged.overtaken()) {
            planAgain(staged, new Overtaken(decision, staged.segments().get(0).getUuid(), built));
            return;
        }
        if (!abandoned.isEmpty()) {
            run.discard(abandoned, DatasetVersion.of(decision.admitted().getStamp()));
        }
        commit(decision, staged, Optional.of(built));
    }

    private void planAgain(Staged staged, Overtaken earlier) {
        staged.segments().forEach(segment -> abandoned.add(segment.getUuid()));
        if (++plans == MAX_PLANS) {
            run.fail(
                    ResultCode.STAGE_FAILED,
                    "Another program compacted the table during each of " + MAX_PLANS
                            + " builds; pause it, and run the statement again");
        } else {
            plan(Optional.of(earlier));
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
