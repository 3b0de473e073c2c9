package io.squire.fe.service;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.fe.cluster.LeaderLink;
import io.squire.fe.config.FeConfig;
import io.squire.fe.error.SqlException;
import io.squire.fe.job.JobAnswer;
import io.squire.fe.job.Services;
import io.squire.fe.state.CacheState;
import io.squire.fe.state.Job;
import io.squire.fe.state.JobState;
import io.squire.fe.time.Budget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/** Blocks a statement's thread until a job's record has something to tell. Thread-safe. */
final class JobWaiter {

    // A failed or unreachable journal changes no record, so it has to be looked for.
    private static final Duration JOURNAL_POLL = Duration.ofMillis(250);

    private static final Duration SEQUEL_POLL = Duration.ofMillis(20);

    private final Services services;
    private final LeaderLink leader;

    JobWaiter(Services services, LeaderLink leader) {
        this.services = services;
        this.leader = leader;
    }

    Job get(long id) {
        return services.jobs().find(id).orElseThrow(() -> JobStatements.notFound(id));
    }

    /** Waits for the first outcome, then briefly for an unknown one to settle, then for the refresh. */
    Job outcome(long id, Budget budget) {
        Job job = until(id, budget, seen -> !seen.state().isActive());
        if (job.state() == JobState.UNKNOWN && services.config().get(FeConfig.AUTO_SETTLE)) {
            job = until(
                    id, budget.endingWithin(services.config().get(FeConfig.SETTLE_WAIT)), seen -> !seen.unresolved());
        }
        return job.unresolved() ? job : until(id, budget, seen -> seen.caches() != CacheState.REQUIRED);
    }

    /** Gives up when the budget ends, or the journal fails or has no leader. */
    Job until(long id, Budget budget, Predicate<Job> enough) {
        Job job = get(id);
        while (!enough.test(job) && canGoOn(budget)) {
            if (!budget.endingWithin(JOURNAL_POLL).waitFor(services.jobs().changeOf(job)) && !leader.inTouch(budget)) {
                break;
            }
            job = services.jobs().find(id).orElse(job);
        }
        return job;
    }

    /** Throws the job's error, if it has one. */
    void report(Job job) {
        Optional<String> journalFailure = services.journal().failure();
        if (job.state().isActive() && journalFailure.isPresent()) {
            throw JobAnswer.indeterminate(job.id(), journalFailure.get());
        }
        JobAnswer.of(job).ifPresent(error -> {
            throw error;
        });
    }

    Budget grace() {
        return Budget.start(services.clock(), LeaderLink.GRACE);
    }

    private boolean canGoOn(Budget budget) {
        return budget.remainingMs() > 0
                && !budget.isCancelled()
                && services.journal().failure().isEmpty();
    }

    /**
     * Gives each round of a statement to {@code finish}, starting with this job.
     *
     * @param warn is told if the rounds end before the work does
     */
    @CanIgnoreReturnValue
    List<Job> rounds(long first, LongFunction<Job> finish, Consumer<String> warn) {
        List<Job> rounds = new ArrayList<>();
        for (Optional<Long> next = Optional.of(first); next.isPresent(); ) {
            Job job;
            try {
                job = finish.apply(next.get());
            } catch (SqlException e) {
                throw rounds.isEmpty()
                        ? e
                        : new SqlException(
                                e.code(),
                                "The first " + rounds.size() + " rounds are committed, and stay. Of the next: "
                                        + e.getMessage(),
                                e);
            }
            rounds.add(job);
            boolean more = job.work() != null
                    && job.work().more()
                    && job.plan().sequel(job.id()).isPresent();
            next = more ? sequelOf(job) : Optional.empty();
            if (more && next.isEmpty()) {
                warn.accept("Job " + job.id()
                        + " is committed, but the next round could not start; run the statement again");
            }
        }
        return rounds;
    }

    private Optional<Long> sequelOf(Job job) {
        for (Budget grace = grace();
                canGoOn(grace);
                grace.endingWithin(SEQUEL_POLL).waitFor(new CompletableFuture<>())) {
            Optional<Long> found = LongStream.rangeClosed(
                            job.id() + 1, services.jobs().lastId())
                    .boxed()
                    .filter(id -> services.jobs()
                            .find(id)
                            .map(Job::plan)
                            .equals(job.plan().sequel(job.id())))
                    .findFirst();
            if (found.isPresent()) {
                return found;
            }
        }
        return Optional.empty();
    }
}
