package io.squire.fe.service;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.fe.audit.Caller;
import io.squire.fe.cluster.LeaderLink;
import io.squire.fe.cluster.Request;
import io.squire.fe.config.FeConfig;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.job.JobAnswer;
import io.squire.fe.job.Services;
import io.squire.fe.state.Answer;
import io.squire.fe.state.Claims;
import io.squire.fe.state.Job;
import io.squire.fe.state.Plan;
import io.squire.fe.time.Budget;
import java.util.Optional;
import java.util.function.Supplier;

/** Hands a statement's plan to the leader, ahead of what policies are doing, and waits for its job. Thread-safe. */
final class Submissions {
    private static final int MAX_DISPLACEMENTS = 3;

    private final Services services;
    private final LeaderLink leader;
    private final JobWaiter waiter;

    Submissions(Services services, LeaderLink leader) {
        this.services = services;
        this.leader = leader;
        this.waiter = new JobWaiter(services, leader);
    }

    /** Returns the job's id once it is durable. */
    long submit(Plan plan, Caller caller, Budget budget, long jobDeadlineMs) {
        if (budget.isCancelled()) {
            throw new SqlException(ErrorCode.MUTATION_REJECTED, "Nothing was committed. The statement was cancelled");
        }
        Answer answer = aheadOfPolicies(
                plan,
                caller,
                budget,
                () -> leader.ask(
                        new Request.Submit(plan, caller.user(), jobDeadlineMs), budget, ErrorCode.MUTATION_REJECTED));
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
        return ((Answer.Done) answer).job();
    }

    /** A policy's job that is in the way gives way to a user. A refused request has done nothing, so it may be made again. */
    Answer aheadOfPolicies(Plan plan, Caller caller, Budget budget, Supplier<Answer> ask) {
        for (int tries = 1; ; tries++) {
            boolean wasHeld = inTheWay(plan).isPresent();
            long lastId = services.jobs().lastId();
            Answer answer = ask.get();
            if (!(answer instanceof Answer.Refused) || tries > MAX_DISPLACEMENTS || !leader.inTouch(budget)) {
                return answer;
            }
            Optional<Claims.Holder> holder = inTheWay(plan);
            if (holder.isPresent()) {
                displace(holder.get().jobId(), caller, budget);
            } else if (!wasHeld && services.jobs().lastId() == lastId) {
                return answer;
            }
        }
    }

    private Optional<Claims.Holder> inTheWay(Plan plan) {
        return services.jobs().claims().holder(plan.claim()).filter(this::givesWay);
    }

    private void displace(long job, Caller caller, Budget budget) {
        // If the commit has been sent, or the leader cannot say, the wait tells.
        leader.askAgainIfUnsure(new Request.Cancel(job, "a statement of " + caller.user() + " on this table"), budget);
        if (services.jobs().find(job).isPresent()) {
            waiter.until(job, budget, seen -> !seen.state().isActive());
        }
    }

    boolean givesWay(Claims.Holder holder) {
        return holder.plan().isAutomatic()
                && services.jobs()
                        .find(holder.jobId())
                        .map(job -> job.state().isActive())
                        .orElse(true);
    }

    /** Returns only if the job is committed or had nothing to do. */
    @CanIgnoreReturnValue
    Job finish(long id, Caller caller, Budget budget) {
        Job job = outcome(id, caller, budget);
        waiter.report(job);
        return job;
    }

    private Job outcome(long id, Caller caller, Budget budget) {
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

    Budget capped(Caller caller) {
        return caller.budget().cappedAt(services.config().get(FeConfig.BUDGET_CAP));
    }

    long asyncDeadline() {
        return services.now() + services.config().get(FeConfig.ASYNC_DEADLINE).toMillis();
    }
}
