package io.squire.be.worker;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.error.BackendException;
import io.squire.be.error.Failures;
import io.squire.be.guard.ProcessMemory;
import io.squire.be.worker.Frame.Kind;
import io.squire.common.Statuses;
import io.squire.thrift.TIndexCheckRequest;
import io.squire.thrift.TIndexCheckResult;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TLanceIndexSettleRequest;
import io.squire.thrift.TLanceIndexSettleResult;
import io.squire.thrift.TLanceIndexStageRequest;
import io.squire.thrift.TLanceIndexStageResult;
import io.squire.thrift.TRead;
import io.squire.thrift.TStatus;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TTableRequest;
import io.squire.thrift.TTerminationProof;
import java.io.Closeable;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs tasks in worker processes and supervises them. A call returns or throws only once its worker has replied or has
 * been reaped, and holds its slot until then.
 */
public final class WorkerPool implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerPool.class);
    private static final int SETTLE_SLOTS = 2;
    private static final int SETTLE_QUEUE = 64;
    private static final int CHECK_SLOTS = 1;
    private static final int CHECK_QUEUE = 16;
    private static final int REHEARSAL_QUEUE = 1024;
    private static final Duration LOOK = Duration.ofMillis(20);
    /** Looks between the slower checks: about a second. */
    private static final int SLOW_LOOKS = 50;
    /** Starting a spare worker would slow a shorter task by a large share. */
    private static final int LOOKS_BEFORE_A_SPARE = 15 * SLOW_LOOKS;
    /** A worker keeps the memory that a long build took, and a new one costs little beside such a build. */
    private static final Duration LONG_TASK = Duration.ofSeconds(30);

    private final WorkerSettings settings;
    private final InstantSource clock;
    private final WarmWorkers workers;
    private final Lane builds;
    private final Lane settlements = new Lane(SETTLE_SLOTS, SETTLE_QUEUE);
    private final Lane checks = new Lane(CHECK_SLOTS, CHECK_QUEUE);
    private final Lane rehearsals = new Lane(1, REHEARSAL_QUEUE);

    public WorkerPool(WorkerSettings settings, int slots, int maxQueued, InstantSource clock) {
        this.settings = settings;
        this.clock = clock;
        this.workers = new WarmWorkers(settings, slots + 1);
        this.builds = new Lane(slots, maxQueued);
        workers.keepSpare();
    }

    public TLanceIndexStageResult stage(Task task, TLanceIndexStageRequest request) {
        TLanceIndexStageResult result = run(
                        builds,
                        task,
                        Frame.of(Kind.STAGE, request),
                        request.getMutation().getStorage_options())
                .into(new TLanceIndexStageResult());
        if (Statuses.isOk(result.getStatus())) {
            LOG.info("Phases of {}: {}", task.id(), task.phaseTimes());
        }
        return result.setStatus(withMemoryAdvice(result.getStatus()));
    }

    public TLanceIndexMutationResult mutate(Task task, TLanceIndexMutationRequest request) {
        TLanceIndexMutationResult result = run(
                        builds, task, Frame.of(Kind.MUTATE, request), request.getStorage_options())
                .into(new TLanceIndexMutationResult());
        return result.setStatus(withMemoryAdvice(result.getStatus()));
    }

    public TLanceIndexMutationResult step(Task task, TTableRequest request) {
        TLanceIndexMutationResult result = run(
                        builds,
                        task,
                        Frame.of(Kind.TABLE, request),
                        request.getDataset().getStorage_options())
                .into(new TLanceIndexMutationResult());
        return result.setStatus(withMemoryAdvice(result.getStatus()));
    }

    public TLanceIndexSettleResult settle(Task task, TLanceIndexSettleRequest request) {
        return run(
                        settlements,
                        task,
                        Frame.of(Kind.SETTLE, request),
                        request.getDataset().getStorage_options())
                .into(new TLanceIndexSettleResult());
    }

    public TIndexCheckResult check(Task task, TIndexCheckRequest request) {
        TIndexCheckResult result = run(
                        checks,
                        task,
                        Frame.of(Kind.CHECK, request),
                        request.getDataset().getStorage_options())
                .into(new TIndexCheckResult());
        return result.setStatus(withMemoryAdvice(result.getStatus()));
    }

    /** Throws if the read ends its worker. Whatever else comes of it is dropped. */
    public void rehearse(Task task, TRead read, @Nullable Map<String, String> secrets) {
        run(rehearsals, task, Frame.of(Kind.REHEARSE, read), secrets);
    }

    public long residentBytes() {
        return workers.pids().stream().mapToLong(ProcessMemory::resident).sum();
    }

    /** False if there were none. */
    public boolean dismissIdle() {
        return workers.dismissIdle();
    }

    @Override
    public void close() {
        workers.close();
    }

    static BackendException stopping() {
        return new BackendException(TStatusCode.CANCELLED, "The backend is stopping; run the statement again");
    }

    @CanIgnoreReturnValue
    private Frame run(Lane lane, Task task, Frame order, @Nullable Map<String, String> secrets) {
        TTerminationProof proof = TTerminationProof.NEVER_LAUNCHED;
        try {
            lane.enter(task, () -> checkWanted(task));
            try {
                WorkerProcess worker = workers.take();
                proof = TTerminationProof.CHILD_REAPED;
                Frame reply = employ(worker, task, order, secrets);
                proof = TTerminationProof.WORKER_REPLIED;
                return reply;
            } finally {
                lane.leave();
            }
        } finally {
            task.end(proof);
        }
    }

    private Frame employ(WorkerProcess worker, Task task, Frame order, @Nullable Map<String, String> secrets) {
        Instant start = clock.instant();
        boolean reusable = false;
        try {
            task.advance("starting", 0);
            worker.begin(task, order);
            Frame reply = awaitReply(worker, task).orElseThrow(() -> death(worker, task, secrets));
            reusable = clock.instant().isBefore(start.plus(LONG_TASK));
            return reply;
        } catch (RejectedExecutionException e) {
            throw stopping();
        } finally {
            if (reusable) {
                workers.giveBack(worker);
            } else {
                workers.dismiss(worker);
                workers.keepSpare();
            }
        }
    }

    /** Empty if the worker died. */
    private Optional<Frame> awaitReply(WorkerProcess worker, Task task) {
        for (long looks = 1; !worker.isGone(); looks++) {
            Optional<Frame> frame = worker.receive(LOOK);
            if (frame.isPresent() && frame.get().kind() == Kind.REPLY) {
                return frame;
            }
            checkWanted(task);
            if (frame.isPresent()) {
                worker.send(Frame.of(task.permitWrite() ? Kind.WRITE_ALLOWED : Kind.WRITE_DENIED));
            }
            // The second wait lets the pipe be read first, in case it was the backend that stood still.
            if (workers.isSilent(worker) && staysSilent(worker)) {
                throw new BackendException(
                        TStatusCode.INTERNAL_ERROR,
                        "The worker gave no sign of life for %d s (lance_index_worker_silence_second) and was killed; check the load on the backend's host"
                                .formatted(settings.silence().toSeconds()));
            }
            if (looks % SLOW_LOOKS == 0) {
                watchLongTask(worker, looks == LOOKS_BEFORE_A_SPARE);
            }
        }
        return Optional.empty();
    }

    private boolean staysSilent(WorkerProcess worker) {
        Uninterruptibles.sleepUninterruptibly(WorkerMain.PULSE.multipliedBy(2));
        return workers.isSilent(worker);
    }

    private void watchLongTask(WorkerProcess worker, boolean spareDue) {
        if (spareDue) {
            workers.keepSpare();
        }
        if (!WorkerCommand.KERNEL_CAPS_MEMORY && worker.residentBytes() > settings.memoryLimit()) {
            throw outOfMemory();
        }
    }

    private void checkWanted(Task task) {
        if (workers.isClosed()) {
            throw stopping();
        }
        if (task.isCancelled()) {
            throw new BackendException(TStatusCode.CANCELLED, "The job was stopped");
        }
        if (!clock.instant().isBefore(task.deadline())) {
            throw new BackendException(
                    TStatusCode.TIMEOUT,
                    "The job ran out of time on the backend; raise query_timeout or set lance_index_async");
        }
    }

    private BackendException death(WorkerProcess worker, Task task, @Nullable Map<String, String> secrets) {
        int status = workers.dismiss(worker);
        if (workers.isClosed()) {
            return stopping();
        }
        String words = worker.stderrTail().text();
        LOG.warn(
                "Worker {} died with status {} in job {}. Its last output:\n{}",
                worker.pid(),
                status,
                task.id(),
                Failures.scrub(words, secrets));
        if (StderrTail.meansOutOfMemory(words)) {
            return outOfMemory();
        }
        Optional<String> panic = worker.stderrTail().panic();
        if (panic.isPresent()) {
            task.notePanic();
            return new BackendException(
                    TStatusCode.INTERNAL_ERROR,
                    "The worker died of a panic in Lance (" + panic.get() + "); the backend's log has the details");
        }
        return new BackendException(
                TStatusCode.INTERNAL_ERROR,
                "The worker died with exit status " + status
                        + "; see the backend's log, and check that its host has memory to spare");
    }

    /** Lance reports some failed allocations as errors instead of dying of them. */
    private TStatus withMemoryAdvice(TStatus status) {
        return status.getStatus_code() == TStatusCode.MEM_LIMIT_EXCEEDED
                ? Failures.status(outOfMemory(), null)
                : status;
    }

    private BackendException outOfMemory() {
        return new BackendException(
                TStatusCode.MEM_LIMIT_EXCEEDED,
                "The worker ran out of memory at its limit of %d MiB; raise lance_index_worker_memory_limit in be.conf"
                        .formatted(settings.memoryLimit() >> 20));
    }
}
