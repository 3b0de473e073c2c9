package io.squire.fe.cluster;

import io.squire.common.DebugPoints;
import io.squire.fe.backend.BackendCall;
import io.squire.fe.backend.BackendLink;
import io.squire.fe.backend.BackendStatus;
import io.squire.fe.backend.Delivery;
import io.squire.fe.config.FeConfig;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.job.Job;
import io.squire.fe.journal.Change;
import io.squire.fe.journal.Journal;
import io.squire.fe.mutation.JobContext;
import io.squire.fe.mutation.JobEngine;
import io.squire.fe.mutation.JobServices;
import io.squire.fe.mutation.ThreadJobLoop;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The job engine of one term as leader. When the term ends it stops as if by a crash, and the next leader recovers. */
final class Term implements Journal, AutoCloseable {
    private final long number;
    private final JobServices services;
    private final Consumer<Job> onOutcome;
    private final ThreadJobLoop loop;
    private final JobEngine engine;
    private final Set<CompletableFuture<Answer>> open = ConcurrentHashMap.newKeySet();
    private volatile boolean ended;

    Term(long number, JobServices services, BooleanSupplier stillLeads, Consumer<Job> onOutcome) {
        this.number = number;
        this.services = services;
        this.onOutcome = onOutcome;
        this.loop = new ThreadJobLoop(DebugPoints.in(services.config().get(FeConfig.DEBUG_POINT_DIR)));
        BackendLink link = new BackendLink() {
            @Override
            public List<BackendStatus> statuses() {
                return services.link().statuses();
            }

            @Override
            public <T> CompletableFuture<Delivery<T>> send(
                    String backend, long deadlineMs, BooleanSupplier permit, BackendCall<T> call) {
                return services.link()
                        .send(
                                backend,
                                deadlineMs,
                                () -> !ended && stillLeads.getAsBoolean() && permit.getAsBoolean(),
                                call);
            }
        };
        this.engine = new JobEngine(new JobContext(
                loop,
                services.clock(),
                new SecureRandom(),
                services.config(),
                services.state(),
                this,
                link,
                services.metadata(),
                services.audit()));
        services.jobs().keepOnlyJournalledNames();
        engine.start();
    }

    long number() {
        return number;
    }

    CompletableFuture<Answer> submit(Request.Submit request) {
        return untilEnded(engine.submit(request.plan(), request.creator(), request.deadlineMs())
                .thenApply(this::answer));
    }

    CompletableFuture<Answer> cancel(Request.Cancel request) {
        return untilEnded(engine.cancel(request.job(), request.actor())
                .thenApply(stopped -> stopped
                        ? new Answer.Done(0)
                        : new Answer.Refused(ErrorCode.JOB_WRONG_STATE, "It is too late")));
    }

    CompletableFuture<Answer> release(Request.Release request) {
        return untilEnded(
                engine.release(request.job(), request.actor(), request.note()).thenApply(done -> new Answer.Done(0)));
    }

    @Override
    public CompletableFuture<Receipt> append(Change change) {
        Optional<Job> concluded = change instanceof Change.JobSaved saved
                ? Optional.of(saved.job()).filter(this::hasNewOutcome)
                : Optional.empty();
        return services.journal().append(new Change.InTerm(number, change)).thenApply(receipt -> {
            concluded.filter(job -> receipt instanceof Receipt.Applied).ifPresent(onOutcome);
            return receipt;
        });
    }

    @Override
    public Optional<String> failure() {
        return services.journal().failure();
    }

    @Override
    public void close() {
        ended = true;
        loop.close();
        services.jobs().keepOnlyJournalledNames();
        open.forEach(answer -> answer.complete(unsure(0)));
    }

    private boolean hasNewOutcome(Job job) {
        return !job.state().isActive()
                && services.jobs()
                        .find(job.id())
                        .filter(old -> old.state() != job.state())
                        .isPresent();
    }

    private Answer answer(JobEngine.Submission submission) {
        if (submission instanceof JobEngine.Submission.Accepted accepted) {
            return new Answer.Done(accepted.jobId());
        }
        if (submission instanceof JobEngine.Submission.Refused refused) {
            return new Answer.Refused(refused.code(), refused.reason());
        }
        // After a change of leader, the id may go to another job.
        return unsure(failure().isPresent() ? ((JobEngine.Submission.InDoubt) submission).jobId() : 0);
    }

    private Answer unsure(long job) {
        return new Answer.Unsure(job, failure().orElse("The leader changed before the journal answered."));
    }

    @SuppressWarnings("CollectionUndefinedEquality") // Identity is what is meant.
    private CompletableFuture<Answer> untilEnded(CompletableFuture<Answer> answer) {
        open.add(answer);
        return answer.whenComplete((done, failure) -> open.remove(answer));
    }
}
