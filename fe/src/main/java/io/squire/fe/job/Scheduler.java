package io.squire.fe.job;

import static java.util.Objects.requireNonNull;

import io.squire.fe.config.FeConfig;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.state.Answer;
import io.squire.fe.state.Change;
import io.squire.fe.state.Claims;
import io.squire.fe.state.ForceRelease;
import io.squire.fe.state.Job;
import io.squire.fe.state.JobResult;
import io.squire.fe.state.JobState;
import io.squire.fe.state.Plan;
import io.squire.fe.state.ResultCode;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;

/** Takes jobs in, runs a few at a time, and picks up the open ones after a restart. Its public methods are thread-safe. */
public final class Scheduler {

    private final Services services;
    private final Plan.Cases<JobKind> kinds;
    private final JobWriter writer;
    private final Slots slots;
    private final JobFinalizer finalizer;
    private final Map<Long, JobRun> runs = new HashMap<>();
    private final Set<Long> queued = new LinkedHashSet<>();
    // Jobs that count against the pool: being journalled, queued or running.
    private final NavigableSet<Long> pooled = new TreeSet<>();
    private long lastId;

    public Scheduler(Services services, Plan.Cases<JobKind> kinds) {
        this.kinds = kinds;
        this.services = services;
        this.writer = new JobWriter(services, this::saved);
        this.slots = new Slots(services);
        this.finalizer = new JobFinalizer(services, writer, kinds);
    }

    /** Call once, after the journal has been replayed and before anything is submitted. */
    public void start() {
        services.loop().execute(() -> {
            services.jobs().keepOnlyJournalledClaims();
            lastId = services.jobs().lastId();
            services.jobs().unfinished().forEach(this::recover);
            new JobExpiry(services).sweep();
        });
    }

    public CompletableFuture<Answer> submit(Plan plan, String creator, long deadlineMs) {
        CompletableFuture<Answer> answer = new CompletableFuture<>();
        services.loop()
                .execute(() -> refusal(plan, deadlineMs)
                        .ifPresentOrElse(
                                answer::complete,
                                () -> create(
                                        Job.pending(++lastId, creator, services.now(), deadlineMs, plan), answer)));
        return answer;
    }

    /** False if the commit was sent or the job has ended. True is not yet durable: only the job's record is. */
    public CompletableFuture<Boolean> cancel(long jobId, String actor) {
        return CompletableFuture.supplyAsync(
                () -> runs.containsKey(jobId) && runs.get(jobId).cancel(actor), services.loop());
    }

    /** Releases the job if it is UNKNOWN. Completes once that is durable, and never if the journal fails. */
    public CompletableFuture<Void> release(long jobId, String actor, String note) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        services.loop()
                .execute(() -> writer.update(
                        jobId,
                        draft -> {
                            if (draft.before().state() == JobState.UNKNOWN
                                    && draft.before().release() == null) {
                                draft.release(new ForceRelease(actor, services.now(), note));
                            }
                        },
                        () -> done.complete(null)));
        return done;
    }

    private Optional<Answer> refusal(Plan plan, long deadlineMs) {
        Optional<String> impossible = services.journal()
                .failure()
                .or(() -> services.now() < deadlineMs
                        ? Optional.empty()
                        : Optional.of("The statement ran out of time; raise query_timeout"));
        if (impossible.isPresent()) {
            return Optional.of(
                    new Answer.Refused(ErrorCode.MUTATION_REJECTED, "Nothing was committed. " + impossible.get()));
        }
        Claims claims = services.jobs().claims();
        return claims.holder(plan.claim())
                .map(holder -> Quotas.nameInUse(holder, services.jobs()))
                .or(() -> Quotas.exceeded(services.config(), claims.holders(), plan))
                .or(this::poolFull)
                .map(reason -> new Answer.Refused(ErrorCode.MUTATION_BUSY, reason));
    }

    private Optional<String> poolFull() {
        int running = services.config().get(FeConfig.MAX_CONCURRENCY);
        int waiting = services.config().get(FeConfig.MAX_QUEUED);
        // A job whose outcome is out no longer counts, even if the loop has yet to hear of it.
        long active = pooled.stream()
                .filter(id -> services.jobs()
                        .find(id)
                        .map(job -> job.state().isActive())
                        .orElse(true))
                .count();
        return active < running + waiting
                ? Optional.empty()
                : Optional.of(
                        "The pool is full: %d jobs run and %d wait, the oldest being job %d. Send the statement again after WAIT LANCE INDEX JOB %<d, or raise %s in fe.conf"
                                .formatted(running, waiting, pooled.first(), FeConfig.MAX_QUEUED.name()));
    }

    private void create(Job job, CompletableFuture<Answer> answer) {
        Claims claims = services.jobs().claims();
        claims.take(job.id(), job.plan());
        pooled.add(job.id());
        services.loop().when(services.journal().append(new Change.JobSaved(job)), receipt -> {
            if (receipt instanceof Answer.Done) {
                enqueue(job);
                answer.complete(new Answer.Done(job.id()));
            } else if (receipt instanceof Answer.Refused refused) {
                claims.release(job.id());
                pooled.remove(job.id());
                answer.complete(
                        new Answer.Refused(ErrorCode.MUTATION_REJECTED, "Nothing was committed. " + refused.reason()));
            } else {
                // After a change of leader, the id may go to another job.
                answer.complete(services.journal()
                        .failure()
                        .<Answer>map(cause -> new Answer.Unsure(job.id(), cause))
                        .orElse(receipt));
            }
        });
    }

    private void recover(Job job) {
        switch (job.state()) {
            case PENDING -> {
                pooled.add(job.id());
                enqueue(job);
            }
            case RUNNING -> {
                JobResult result = job.commit().isPresent()
                        ? JobResult.of(
                                ResultCode.NO_TRUSTED_RESULT,
                                "The frontend stopped, or lost the lead, while the commit may have been on its way")
                        : JobResult.of(
                                ResultCode.STAGE_FAILED,
                                "The frontend stopped, or lost the lead, during the build; run the statement again");
                writer.update(job.id(), draft -> draft.conclude(result), () -> {});
            }
            case COMMITTED, NOT_COMMITTED, UNKNOWN -> finalizer.attend(job);
        }
    }

    private void enqueue(Job job) {
        long id = job.id();
        Runnable callOffTimer = expireAtDeadline(job);
        JobRun run = new JobRun(services, writer, slots, job, () -> {
            callOffTimer.run();
            runs.remove(id);
            queued.remove(id);
            pooled.remove(id);
            startQueued();
        });
        runs.put(id, run);
        queued.add(id);
        services.loop().step("fe.job.created", this::startQueued);
    }

    private Runnable expireAtDeadline(Job job) {
        return services.loop()
                .schedule(
                        Math.max(0, job.deadlineMs() - services.now()),
                        () -> Optional.ofNullable(runs.get(job.id())).ifPresent(JobRun::expire));
    }

    private void startQueued() {
        while (!queued.isEmpty()
                && runs.size() - queued.size() < services.config().get(FeConfig.MAX_CONCURRENCY)) {
            Long next = queued.stream()
                    .filter(id -> !isAutomatic(id))
                    .findFirst()
                    .orElse(queued.iterator().next());
            queued.remove(next);
            requireNonNull(runs.get(next)).start(kinds);
        }
    }

    private boolean isAutomatic(long id) {
        return services.jobs().find(id).filter(job -> job.plan().isAutomatic()).isPresent();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Whoever waits for the statement is told if no sequel appears.
    private void saved(Job before, Job job) {
        boolean committed = job.state() == JobState.COMMITTED && before.state() != job.state();
        if (committed && !job.plan().dropsCaches()) {
            finalizer.announce(job);
        }
        if (committed && job.work() != null && job.work().more()) {
            job.plan().sequel(job.id()).ifPresent(next -> submit(next, job.creator(), job.deadlineMs()));
        }
        if (!job.state().isActive() && !job.finished()) {
            services.loop().step("fe.outcome.journalled", () -> finalizer.attend(job));
        }
    }
}
