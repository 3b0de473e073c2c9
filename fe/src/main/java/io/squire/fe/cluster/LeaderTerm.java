package io.squire.fe.cluster;

import io.squire.fe.backend.BackendCall;
import io.squire.fe.backend.BackendLink;
import io.squire.fe.backend.BackendStatus;
import io.squire.fe.backend.Delivery;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.job.JobLoop;
import io.squire.fe.job.Scheduler;
import io.squire.fe.job.Services;
import io.squire.fe.state.Answer;
import io.squire.fe.state.Change;
import io.squire.fe.state.Job;
import io.squire.fe.state.Journal;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The jobs of one term as leader. When the term ends they stop as if by a crash, and the next leader recovers. */
final class LeaderTerm implements Journal, JobLoop, BackendLink, AutoCloseable {
    private final long number;
    private final Services services;
    private final BooleanSupplier stillLeads;
    private final Consumer<Job> onOutcome;
    private final Scheduler scheduler;
    private final Set<CompletableFuture<Answer>> open = ConcurrentHashMap.newKeySet();
    private volatile boolean ended;

    LeaderTerm(long number, Services services, BooleanSupplier stillLeads, Consumer<Job> onOutcome) {
        this.number = number;
        this.services = services;
        this.stillLeads = stillLeads;
        this.onOutcome = onOutcome;
        this.scheduler = new Scheduler(services.with(this, this, this), new JobKinds());
        scheduler.start();
    }

    long number() {
        return number;
    }

    CompletableFuture<Answer> submit(Request.Submit request) {
        return untilEnded(scheduler.submit(request.plan(), request.creator(), request.deadlineMs()));
    }

    CompletableFuture<Answer> cancel(Request.Cancel request) {
        return untilEnded(scheduler
                .cancel(request.job(), request.actor())
                .thenApply(stopped ->
                        stopped ? Answer.done() : new Answer.Refused(ErrorCode.JOB_WRONG_STATE, "It is too late")));
    }

    CompletableFuture<Answer> release(Request.Release request) {
        return untilEnded(scheduler
                .release(request.job(), request.actor(), request.note())
                .thenApply(done -> Answer.done()));
    }

    /** Every record passes here, so none can stop a frontend of an earlier release. */
    @Override
    public CompletableFuture<Answer> append(Change change) {
        if (change.level() > services.state().level() && !(change instanceof Change.LevelRaised)) {
            return CompletableFuture.completedFuture(
                    Answer.refused("The journal's format level is too low for this; upgrade every frontend"));
        }
        Optional<Job> concluded = change instanceof Change.JobSaved saved
                ? Optional.of(saved.job()).filter(this::hasNewOutcome)
                : Optional.empty();
        return services.journal().append(new Change.InTerm(number, change)).thenApply(answer -> {
            concluded.filter(job -> answer instanceof Answer.Done).ifPresent(onOutcome);
            return answer;
        });
    }

    @Override
    public Optional<String> failure() {
        return services.journal().failure();
    }

    @Override
    public Runnable schedule(long delayMs, Runnable task) {
        return services.loop().schedule(delayMs, unlessEnded(task));
    }

    @Override
    public void step(String debugPoint, Runnable task) {
        services.loop().step(debugPoint, unlessEnded(task));
    }

    @Override
    public List<BackendStatus> statuses() {
        return services.link().statuses();
    }

    @Override
    public <T> CompletableFuture<Delivery<T>> send(
            String backend, long deadlineMs, BooleanSupplier permit, BackendCall<T> call) {
        return services.link()
                .send(backend, deadlineMs, () -> !ended && stillLeads.getAsBoolean() && permit.getAsBoolean(), call);
    }

    @Override
    public void close() {
        ended = true;
        services.loop().execute(() -> services.jobs().keepOnlyJournalledClaims());
        open.forEach(answer -> answer.complete(
                new Answer.Unsure(0, failure().orElse("The leader changed before the journal answered."))));
    }

    private Runnable unlessEnded(Runnable task) {
        return () -> {
            if (!ended) {
                task.run();
            }
        };
    }

    private boolean hasNewOutcome(Job job) {
        return !job.state().isActive()
                && services.jobs()
                        .find(job.id())
                        .filter(old -> old.state() != job.state())
                        .isPresent();
    }

    @SuppressWarnings("CollectionUndefinedEquality") // Identity is what is meant.
    private CompletableFuture<Answer> untilEnded(CompletableFuture<Answer> answer) {
        open.add(answer);
        return answer.whenComplete((done, failure) -> open.remove(answer));
    }
}
