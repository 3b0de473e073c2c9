package io.squire.fe.job;

import static java.util.Objects.requireNonNull;

import io.squire.fe.backend.BackendStatus;
import io.squire.fe.backend.Replies;
import io.squire.fe.config.FeConfig;
import io.squire.fe.state.DiscardState;
import io.squire.fe.state.Invocation;
import io.squire.fe.state.Job;
import io.squire.fe.state.JobDraft;
import io.squire.fe.state.Plan;
import io.squire.fe.state.TablePlan;
import io.squire.fe.state.TerminationProof;
import io.squire.thrift.TLanceIndexDiscardRequest;
import io.squire.thrift.TLanceIndexDiscardResult;
import io.squire.thrift.TLanceIndexTerminateRequest;
import io.squire.thrift.TLanceIndexTerminateResult;
import io.squire.thrift.TLocation;
import io.squire.thrift.TRefreshRequest;
import io.squire.thrift.TStatusCode;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.function.Predicate;

/**
 * Does what a job's record says is left after its first outcome: settle it, end its workers, delete its staged files and
 * drop caches. Each task is retried until the record no longer asks for it, so a restart needs no other path.
 */
final class JobFinalizer {
    private static final long FIRST_RETRY_MS = 200;
    private static final long LONGEST_RETRY_MS = 10_000;

    private record Key(long jobId, String task) {}

    /** One try, which runs the callback once whatever it learned is in the journal. */
    private record Task(
            String name, Predicate<Job> needed, BiConsumer<Job, Runnable> attempt, IntToLongFunction retryMs) {}

    private final Services services;
    private final JobWriter writer;
    private final Plan.Cases<JobKind> kinds;
    private final Set<Key> running = new HashSet<>();

    JobFinalizer(Services services, JobWriter writer, Plan.Cases<JobKind> kinds) {
        this.kinds = kinds;
        this.services = services;
        this.writer = writer;
    }

    void attend(Job job) {
        if (job.state().isActive() || job.finished()) {
            return;
        }
        begin(job, new Task("settle", Job::unresolved, this::settle, this::backoff));
        for (Invocation invocation : job.holdingSlots()) {
            begin(
                    job,
                    new Task(
                            invocation.id(),
                            now -> now.holdingSlots().stream()
                                    .anyMatch(held -> held.id().equals(invocation.id())),
                            (now, done) -> terminate(now, invocation, done),
                            this::backoff));
        }
        begin(job, new Task("discard", now -> now.cleanup() == DiscardState.REQUIRED, this::discard, this::backoff));
        begin(
                job,
                new Task(
                        "caches",
                        Job::needsCacheDrop,
                        this::dropCaches,
                        tries -> services.config()
                                .get(FeConfig.INVALIDATION_RETRY)
                                .toMillis()));
    }

    /** Tells the backends of a commit whose statement does not wait for them. It is sent once, as their caches also expire. */
    void announce(Job job) {
        refresh(job, problem -> {});
    }

    private void begin(Job job, Task task) {
        Key key = new Key(job.id(), task.name());
        if (task.needed().test(job) && running.add(key)) {
            ifNeeded(key, task, now -> attempt(key, task, now, 0));
        }
    }

    private void attempt(Key key, Task task, Job job, int tries) {
        task.attempt()
                .accept(
                        job,
                        () -> ifNeeded(
                                key,
                                task,
                                after -> services.loop()
                                        .schedule(
                                                task.retryMs().applyAsLong(tries),
                                                () -> ifNeeded(key, task, now -> attempt(key, task, now, tries + 1)))));
    }

    private void ifNeeded(Key key, Task task, Consumer<Job> next) {
        services.jobs().find(key.jobId()).filter(task.needed()).ifPresentOrElse(next, () -> running.remove(key));
    }

    private long backoff(int tries) {
        long ceiling = Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS << Math.min(tries, 16));
        return services.random().nextLong(ceiling / 2, ceiling + 1);
    }

    private void settle(Job job, Runnable done) {
        if (!services.config().get(FeConfig.AUTO_SETTLE)) {
            done.run();
            return;
        }
        job.plan()
                .match(kinds)
                .settle(
                        services,
                        job,
                        learned -> services.loop()
                                .step(
                                        "fe.settle.answered",
                                        () -> writer.update(
                                                job.id(),
                                                draft -> {
                                                    if (draft.before().unresolved()) {
                                                        learned.accept(draft);
                                                    }
                                                },
                                                done)));
    }

    private void terminate(Job job, Invocation invocation, Runnable done) {
        Consumer<TerminationProof> record =
                proof -> writer.update(job.id(), draft -> draft.workerEnded(invocation.id(), proof), done);
        Optional<BackendStatus> backend = services.link().statuses().stream()
                .filter(status -> status.address().equals(invocation.backend()))
                .findFirst();
        if (backend.isEmpty()) {
            record.accept(TerminationProof.BACKEND_DROPPED);
        } else if (backend.get().alive() && backend.get().epoch() != invocation.epoch()) {
            record.accept(TerminationProof.BE_PROCESS_EPOCH_GONE);
        } else {
            TLanceIndexTerminateRequest request =
                    new TLanceIndexTerminateRequest(invocation.id(), invocation.epoch(), job.deadlineMs());
            services.loop()
                    .when(
                            services.link()
                                    .send(
                                            invocation.backend(),
                                            services.callDeadline(),
                                            be -> be.lance_index_terminate(request)),
                            delivery -> Replies.accepted(delivery, TLanceIndexTerminateResult::getStatus)
                                    .map(TLanceIndexTerminateResult::getProof)
                                    .map(proof -> TerminationProof.valueOf(proof.name()))
                                    .ifPresentOrElse(record, done));
        }
    }

    private void discard(Job job, Runnable done) {
        Optional<TLocation> dataset = services.locate(job.plan());
        if (dataset.isEmpty()) {
            writer.update(job.id(), JobDraft::abandonDiscarding, done);
            return;
        }
        long deadline = services.callDeadline();
        TLanceIndexDiscardRequest request = new TLanceIndexDiscardRequest(dataset.get(), job.leftovers(), deadline)
                .setSince_version(requireNonNull(job.admitted()).stamp().getVersion());
        services.loop()
                .when(
                        services.link()
                                .sendToAny(
                                        services.random().nextInt(),
                                        deadline,
                                        backend -> backend.lance_index_discard(request)),
                        delivery -> Replies.accepted(delivery, TLanceIndexDiscardResult::getStatus)
                                .or(() -> Replies.withCode(
                                        delivery, TLanceIndexDiscardResult::getStatus, TStatusCode.NOT_FOUND))
                                .map(answer -> answer.isSetRemoved_bytes()
                                        ? answer.getRemoved_bytes()
                                        : Map.<String, Long>of())
                                .ifPresentOrElse(
                                        removed -> writer.update(
                                                job.id(),
                                                draft -> draft.cleanedUp(
                                                        removed,
                                                        draft.before()
                                                                        .holdingSlots()
                                                                        .size()
                                                                == job.holdingSlots()
                                                                        .size()),
                                                done),
                                        done));
    }

    private void dropCaches(Job job, Runnable done) {
        refresh(job, problem -> writer.update(job.id(), draft -> draft.droppedCaches(problem.isEmpty()), done));
    }

    private void refresh(Job job, Consumer<Optional<String>> then) {
        TRefreshRequest request =
                new TRefreshRequest(job.plan().uri()).setVacuumed(job.plan() instanceof TablePlan.Vacuum);
        services.locate(job.plan()).ifPresent(request::setPrepare);
        services.loop().when(services.metadata().afterCommit(request, Long.MAX_VALUE), then);
    }
}
