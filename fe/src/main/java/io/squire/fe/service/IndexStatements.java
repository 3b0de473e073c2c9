package io.squire.fe.service;

import io.squire.fe.audit.Caller;
import io.squire.fe.cluster.LeaderLink;
import io.squire.fe.cluster.Request;
import io.squire.fe.config.FeConfig;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.index.Admission;
import io.squire.fe.index.IndexCommand;
import io.squire.fe.job.JobAnswer;
import io.squire.fe.job.Quotas;
import io.squire.fe.job.Services;
import io.squire.fe.state.Answer;
import io.squire.fe.state.Change;
import io.squire.fe.state.Claims;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.Job;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.time.Budget;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Runs CREATE, BUILD and DROP INDEX on the statement's thread. Errors throw {@link SqlException}. Thread-safe. */
public final class IndexStatements {
    private static final int MAX_DISPLACEMENTS = 3;

    private final Services services;
    private final Admission admission;
    private final LeaderLink leader;
    private final JobWaiter waiter;

    public IndexStatements(Services services, LeaderLink leader) {
        this.services = services;
        this.admission = new Admission(services.state(), services.metadata(), services.config());
        this.leader = leader;
        this.waiter = new JobWaiter(services, leader);
    }

    /** Returns only if the mutation is committed or there was nothing to do. */
    public void run(Caller caller, IndexCommand command, Consumer<String> warn) {
        services.audit().statement(caller, command.describe(), () -> {
            Budget budget = capped(caller);
            List<String> onceCommitted = new ArrayList<>();
            OptionalLong job = begin(caller, command, budget.deadlineMs(), onceCommitted::add);
            job.ifPresent(id -> waiter.report(finish(id, caller, budget)));
            onceCommitted.forEach(warn);
            return job;
        });
    }

    /** Returns the job's id once it is durable, or nothing if there is nothing to do. */
    public OptionalLong submit(Caller caller, IndexCommand command, Consumer<String> warn) {
        return services.audit()
                .statement(
                        caller,
                        command.describe(),
                        () -> begin(
                                caller,
                                command,
                                services.now()
                                        + services.config()
                                                .get(FeConfig.ASYNC_DEADLINE)
                                                .toMillis(),
                                warn));
    }

    private OptionalLong begin(Caller caller, IndexCommand command, long jobDeadlineMs, Consumer<String> warn) {
        Budget budget = capped(caller);
        Admission.Admitted admitted = admission.admit(command, budget);
        if (admitted.lost()) {
            forget(admitted.plan(), caller, budget);
        }
        if (admitted.noOp()) {
            noOp(admitted.plan(), budget);
            return OptionalLong.empty();
        }
        if (budget.isCancelled()) {
            throw new SqlException(ErrorCode.MUTATION_REJECTED, "Nothing was committed. The statement was cancelled");
        }
        Optional<String> ended = admission.endedPolicy(admitted.plan());
        Answer answer = aheadOfRefreshes(
                admitted.plan(),
                caller,
                budget,
                () -> leader.ask(
                        new Request.Submit(admitted.plan(), caller.user(), jobDeadlineMs),
                        budget,
                        ErrorCode.MUTATION_REJECTED));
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
        ended.ifPresent(warn);
        return OptionalLong.of(((Answer.Done) answer).job());
    }

    /** A refresh that holds the name gives way to a user. A refused request has done nothing, so it may be made again. */
    private Answer aheadOfRefreshes(IndexPlan plan, Caller caller, Budget budget, Supplier<Answer> ask) {
        for (int tries = 1; ; tries++) {
            Optional<Long> before = lastJob(plan);
            Answer answer = ask.get();
            if (!(answer instanceof Answer.Refused) || tries > MAX_DISPLACEMENTS || !leader.inTouch(budget)) {
                return answer;
            }
            Optional<Claims.Holder> refresh =
                    services.jobs().claims().holder(plan.claim()).filter(this::isRunningRefresh);
            if (refresh.isPresent()) {
                displace(refresh.get().jobId(), caller, budget);
            } else if (lastJob(plan).equals(before)) {
                return answer;
            }
        }
    }

    private Optional<Long> lastJob(IndexPlan plan) {
        return services.state()
                .kept()
                .find(plan.uri(), plan.name())
                .map(index -> index.attempts().job());
    }

    private void displace(long refresh, Caller caller, Budget budget) {
        // If the commit has been sent, or the leader cannot say, the wait tells.
        leader.askAgainIfUnsure(
                new Request.Cancel(refresh, "a statement of " + caller.user() + " on this index"), budget);
        if (services.jobs().find(refresh).isPresent()) {
            waiter.until(refresh, budget, seen -> !seen.state().isActive());
        }
    }

    private boolean isRunningRefresh(Claims.Holder holder) {
        return holder.plan().isAutomatic()
                && services.jobs()
                        .find(holder.jobId())
                        .map(job -> job.state().isActive())
                        .orElse(true);
    }

    /** The journal refuses this if a refresh has brought the index back meanwhile. */
    private void forget(IndexPlan plan, Caller caller, Budget budget) {
        Optional<Long> version =
                services.state().kept().find(plan.uri(), plan.name()).map(KeptIndex::seenVersion);
        Answer answer = aheadOfRefreshes(
                plan,
                caller,
                budget,
                () -> services.state()
                        .kept()
                        .find(plan.uri(), plan.name())
                        .map(index -> version.equals(Optional.of(index.seenVersion()))
                                ? leader.ask(
                                        new Request.Append(new Change.IndexForgotten(index)),
                                        budget,
                                        ErrorCode.MUTATION_REJECTED)
                                : new Answer.Refused(
                                        ErrorCode.MUTATION_BUSY,
                                        "The index was just built again; run the statement again"))
                        .orElse(Answer.done()));
        answer.report("information_schema.lance_indexes");
    }

    private void noOp(IndexPlan plan, Budget budget) {
        services.jobs()
                .claims()
                .holder(plan.claim())
                .filter(holder -> !isRunningRefresh(holder))
                .ifPresent(holder -> {
                    throw new SqlException(ErrorCode.MUTATION_BUSY, Quotas.nameInUse(holder, services.jobs()));
                });
        if (plan.operation().isUpkeep()) {
            return;
        }
        CompletableFuture<Optional<String>> refresh = services.metadata().afterCommit(plan.uri(), budget.deadlineMs());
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
        return caller.budget().cappedAt(services.config().get(FeConfig.BUDGET_CAP));
    }
}
