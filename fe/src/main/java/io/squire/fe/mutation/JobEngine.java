package io.squire.fe.mutation;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import io.squire.fe.admission.IndexPlan;
import io.squire.fe.admission.Operation;
import io.squire.fe.config.FeConfig;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.job.ForceRelease;
import io.squire.fe.job.Job;
import io.squire.fe.job.JobResult;
import io.squire.fe.job.JobState;
import io.squire.fe.job.NameGuard;
import io.squire.fe.job.ResultCode;
import io.squire.fe.journal.Change;
import io.squire.fe.journal.Journal;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;

/** Takes jobs in, runs a few at a time, and picks up the open ones after a restart. Its public methods are thread-safe. */
public final class JobEngine {
    /** What became of a submitted plan. */
    public sealed interface Submission {
        record Accepted(long jobId) implements Submission {}

        /** No job exists or will. */
        record Refused(ErrorCode code, String reason) implements Submission {}

        /** The job may be in the journal, and may then run after a restart. */
        record InDoubt(long jobId) implements Submission {}
    }

    private final JobContext context;
    private final JobWriter writer;
    private final Slots slots;
    private final Aftercare aftercare;
    private final Map<Long, JobRun> runs = new HashMap<>();
    private final Set<Long> queued = new LinkedHashSet<>();
    // Jobs that count against the pool: being journalled, queued or running.
    private final NavigableSet<Long> pooled = new TreeSet<>();
    private long lastId;

    public JobEngine(JobContext context) {
        this.context = context;
        this.writer = new JobWriter(context, this::saved);
        this.slots = new Slots(context);
        this.aftercare = new Aftercare(context, writer);
    }

    /** Call once, after the journal has been replayed and before anything is submitted. */
    public void start() {
        context.loop().execute(() -> {
            lastId = context.jobs().lastId();
            context.jobs().unfinished().forEach(this::recover);
            new JobExpiry(context).sweep();
        });
    }

    public CompletableFuture<Submission> submit(IndexPlan plan, String creator, long deadlineMs) {
        CompletableFuture<Submission> answer = new CompletableFuture<>();
        context.loop()
                .execute(() -> refusal(plan, deadlineMs)
                        .ifPresentOrElse(
                                answer::complete,
                                () -> create(Job.pending(++lastId, creator, context.now(), deadlineMs, plan), answer)));
        return answer;
    }

    /** False if the commit was sent or the job has ended. True is not yet durable: only the job's record is. */
    public CompletableFuture<Boolean> cancel(long jobId, String actor) {
        return CompletableFuture.supplyAsync(
                () -> runs.containsKey(jobId) && runs.get(jobId).cancel(actor), context.loop());
    }

    /** Releases the job if it is UNKNOWN. Completes once that is durable, and never if the journal fails. */
    public CompletableFuture<Void> release(long jobId, String actor, String note) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        context.loop()
                .execute(() -> writer.update(
                        jobId,
                        draft -> {
                            if (draft.before().state() == JobState.UNKNOWN
                                    && draft.before().release() == null) {
                                draft.release(new ForceRelease(actor, context.now(), note));
                            }
                        },
                        () -> done.complete(null)));
        return done;
    }

    private Optional<Submission> refusal(IndexPlan plan, long deadlineMs) {
        Optional<String> impossible = context.journal()
                .failure()
                .or(() -> context.now() < deadlineMs
                        ? Optional.empty()
                        : Optional.of("The statement ran out of time; raise query_timeout"));
        if (impossible.isPresent()) {
            return Optional.of(
                    new Submission.Refused(ErrorCode.MUTATION_REJECTED, "Nothing was committed. " + impossible.get()));
        }
        NameGuard guard = context.jobs().guard();
        return guard.holder(plan)
                .map(holder -> Quotas.nameInUse(holder, context.jobs()))
                .or(() -> Quotas.exceeded(context.config(), guard.holders(), plan))
                .or(this::poolFull)
                .map(reason -> new Submission.Refused(ErrorCode.MUTATION_BUSY, reason));
    }

    private Optional<String> poolFull() {
        int running = context.config().get(FeConfig.MAX_CONCURRENCY);
        int waiting = context.config().get(FeConfig.MAX_QUEUED);
        // A job whose outcome is out no longer counts, even if the loop has yet to hear of it.
        long active = pooled.stream()
                .filter(id -> context.jobs()
                        .find(id)
                        .map(job -> job.state().isActive())
                        .orElse(true))
                .count();
        return active < running + waiting
                ? Optional.empty()
                : Optional.of("The pool is full: %d jobs run and %d wait, the oldest being job %d. Try again later"
                        .formatted(running, waiting, pooled.first()));
    }

    private void create(Job job, CompletableFuture<Submission> answer) {
        NameGuard guard = context.jobs().guard();
        checkState(guard.acquire(job.id(), job.plan()).isEmpty(), "Only this loop takes names");
        pooled.add(job.id());
        context.loop().when(context.journal().append(new Change.JobSaved(job)), receipt -> {
            if (receipt instanceof Journal.Receipt.Applied) {
                enqueue(job);
                answer.complete(new Submission.Accepted(job.id()));
            } else if (receipt instanceof Journal.Receipt.Refused refused) {
                guard.release(job.id(), job.plan());
                pooled.remove(job.id());
                answer.complete(new Submission.Refused(
                        ErrorCode.MUTATION_REJECTED, "Nothing was committed. " + refused.reason()));
            } else {
                answer.complete(new Submission.InDoubt(job.id()));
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
            case COMMITTED, NOT_COMMITTED, UNKNOWN -> aftercare.attend(job);
        }
    }

    private void enqueue(Job job) {
        long id = job.id();
        Runnable callOffTimer = expireAtDeadline(job);
        JobRun run = new JobRun(context, job, new Dispatcher(context, writer, slots, job, () -> {
            callOffTimer.run();
            runs.remove(id);
            queued.remove(id);
            pooled.remove(id);
            startQueued();
        }));
        runs.put(id, run);
        queued.add(id);
        context.loop().step("fe.job.created", this::startQueued);
    }

    private Runnable expireAtDeadline(Job job) {
        return context.loop()
                .schedule(
                        Math.max(0, job.deadlineMs() - context.now()),
                        () -> Optional.ofNullable(runs.get(job.id())).ifPresent(JobRun::expire));
    }

    private void startQueued() {
        while (!queued.isEmpty()
                && runs.size() - queued.size() < context.config().get(FeConfig.MAX_CONCURRENCY)) {
            Long next = queued.stream()
                    .filter(id -> !isRefresh(id))
                    .findFirst()
                    .orElse(queued.iterator().next());
            queued.remove(next);
            requireNonNull(runs.get(next)).start();
        }
    }

    private boolean isRefresh(long id) {
        return context.jobs()
                .find(id)
                .filter(job -> job.plan().operation() == Operation.REFRESH)
                .isPresent();
    }

    private void saved(Job job) {
        if (!job.state().isActive() && !job.finished()) {
            context.loop().step("fe.outcome.journalled", () -> aftercare.attend(job));
        }
    }
}
