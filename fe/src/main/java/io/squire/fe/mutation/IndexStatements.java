package io.squire.fe.mutation;

import io.squire.fe.admission.Admission;
import io.squire.fe.admission.IndexCommand;
import io.squire.fe.admission.IndexPlan;
import io.squire.fe.audit.Caller;
import io.squire.fe.cluster.Answer;
import io.squire.fe.cluster.LeaderLink;
import io.squire.fe.cluster.Request;
import io.squire.fe.config.FeConfig;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.job.Job;
import io.squire.fe.time.Budget;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/** Runs CREATE INDEX and DROP INDEX on the statement's thread. Errors throw {@link SqlException}. Thread-safe. */
public final class IndexStatements {
    private final JobServices context;
    private final Admission admission;
    private final LeaderLink leader;
    private final JobWaiter waiter;

    public IndexStatements(JobServices context, Admission admission, LeaderLink leader) {
        this.context = context;
        this.admission = admission;
        this.leader = leader;
        this.waiter = new JobWaiter(context, leader);
    }

    /** Returns only if the mutation is committed or there was nothing to do. */
    public void run(Caller caller, IndexCommand command) {
        context.audit().statement(caller, command.describe(), () -> {
            Budget budget = capped(caller);
            OptionalLong job = begin(caller, command, budget.deadlineMs());
            job.ifPresent(id -> waiter.report(finish(id, caller, budget)));
            return job;
        });
    }

    /** Returns the job's id once it is durable, or nothing if there is nothing to do. */
    public OptionalLong submit(Caller caller, IndexCommand command) {
        return context.audit()
                .statement(
                        caller,
                        command.describe(),
                        () -> begin(
                                caller,
                                command,
                                context.now()
                                        + context.config()
                                                .get(FeConfig.ASYNC_DEADLINE)
                                                .toMillis()));
    }

    private OptionalLong begin(Caller caller, IndexCommand command, long jobDeadlineMs) {
        Budget budget = capped(caller);
        Admission.Admitted admitted = admission.admit(command, budget);
        if (admitted.noOp()) {
            noOp(admitted.plan(), budget);
            return OptionalLong.empty();
        }
        if (budget.isCancelled()) {
            throw new SqlException(ErrorCode.MUTATION_REJECTED, "Nothing was committed. The statement was cancelled");
        }
        Answer answer = leader.ask(
                new Request.Submit(admitted.plan(), caller.user(), jobDeadlineMs), budget, ErrorCode.MUTATION_REJECTED);
        if (answer instanceof Answer.Refused refused) {
            throw new SqlException(refused.code(), refused.reason());
        }
        if (answer instanceof Answer.Unsure unsure) {
            throw unsure.job() != 0
                    ? JobAnswer.indeterminate(unsure.job(), unsure.reason())
                    : new SqlException(
                            ErrorCode.MUTATION_INDETERMINATE,
                            "A job may exist and may commit. Do not retry blindly; inspect SHOW LANCE INDEX JOBS. "
                                    + unsure.reason());
        }
        return OptionalLong.of(((Answer.Done) answer).job());
    }

    private void noOp(IndexPlan plan, Budget budget) {
        context.jobs().guard().holder(plan).ifPresent(holder -> {
            throw new SqlException(ErrorCode.MUTATION_BUSY, Quotas.nameInUse(holder, context.jobs()));
        });
        CompletableFuture<Optional<String>> refresh = context.metadata().refresh(plan.uri(), budget.deadlineMs());
        Optional<String> problem = budget.waitFor(refresh) ? refresh.join() : Optional.of("the statement ended first");
        problem.ifPresent(cause -> {
            throw JobAnswer.noOpRefreshFailed(cause);
        });
    }

    private Job finish(long id, Caller caller, Budget budget) {
        Job job = waiter.outcome(id, budget);
        if (!job.state().isActive()) {
            return job;
        }
        // The job stops itself at the deadline. Either way, 5108 has to wait for the journal.
        Budget grace = waiter.grace();
        if (budget.isCancelled()) {
            Request stop = new Request.Cancel(id, "KILL QUERY on a statement of " + caller.user());
            if (!(leader.askAgainIfUnsure(stop, grace) instanceof Answer.Done)) {
                return waiter.get(id);
            }
        }
        return waiter.until(id, grace, seen -> !seen.state().isActive());
    }

    private Budget capped(Caller caller) {
        return caller.budget().cappedAt(context.config().get(FeConfig.BUDGET_CAP));
    }
}
