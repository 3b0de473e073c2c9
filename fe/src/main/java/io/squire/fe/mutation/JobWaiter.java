package io.squire.fe.mutation;

import io.squire.fe.cluster.LeaderLink;
import io.squire.fe.config.FeConfig;
import io.squire.fe.job.Job;
import io.squire.fe.job.JobState;
import io.squire.fe.job.RefreshState;
import io.squire.fe.time.Budget;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;

/** Blocks a statement's thread until a job's record has something to tell. Thread-safe. */
final class JobWaiter {

    // A failed or unreachable journal changes no record, so it has to be looked for.
    private static final Duration JOURNAL_POLL = Duration.ofMillis(250);

    private final JobServices context;
    private final LeaderLink leader;

    JobWaiter(JobServices context, LeaderLink leader) {
        this.context = context;
        this.leader = leader;
    }

    Job get(long id) {
        return context.jobs().find(id).orElseThrow(() -> JobStatements.notFound(id));
    }

    /** Waits for the first outcome, then briefly for an unknown one to settle, then for the refresh. */
    Job outcome(long id, Budget budget) {
        Job job = until(id, budget, seen -> !seen.state().isActive());
        if (job.state() == JobState.UNKNOWN && context.config().get(FeConfig.AUTO_SETTLE)) {
            job = until(
                    id, budget.endingWithin(context.config().get(FeConfig.SETTLE_WAIT)), seen -> !seen.unresolved());
        }
        return job.unresolved() ? job : until(id, budget, seen -> seen.refresh() != RefreshState.REQUIRED);
    }

    /** Gives up when the budget ends, or the journal fails or has no leader. */
    Job until(long id, Budget budget, Predicate<Job> enough) {
        Job job = get(id);
        while (!enough.test(job) && canGoOn(budget)) {
            if (!budget.endingWithin(JOURNAL_POLL).waitFor(context.jobs().changeOf(job)) && !leader.inTouch(budget)) {
                break;
            }
            job = context.jobs().find(id).orElse(job);
        }
        return job;
    }

    /** Throws the job's error, if it has one. */
    void report(Job job) {
        Optional<String> journalFailure = context.journal().failure();
        if (job.state().isActive() && journalFailure.isPresent()) {
            throw JobAnswer.indeterminate(job.id(), journalFailure.get());
        }
        JobAnswer.of(job).ifPresent(error -> {
            throw error;
        });
    }

    Budget grace() {
        return Budget.start(context.clock(), LeaderLink.GRACE);
    }

    private boolean canGoOn(Budget budget) {
        return budget.remainingMs() > 0
                && !budget.isCancelled()
                && context.journal().failure().isEmpty();
    }
}
