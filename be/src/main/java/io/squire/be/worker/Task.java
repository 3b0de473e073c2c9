package io.squire.be.worker;

import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.thrift.TTaskProgress;
import io.squire.thrift.TTerminationProof;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;

/** One piece of work for a worker, as other threads can watch and stop it. Thread-safe. */
public final class Task {
    private final String id;
    private final Instant deadline;
    private final CountDownLatch ended = new CountDownLatch(1);
    private TTerminationProof proof = TTerminationProof.NEVER_LAUNCHED;
    private String phase = "queued";
    private final Map<String, Long> phaseNanos = new LinkedHashMap<>();
    private long advancedAt = System.nanoTime();
    private double done;
    private boolean cancelled;
    private boolean mayHaveWritten;
    private boolean panicked;
    private Runnable beforeWrite = () -> {};

    public Task(String id, Instant deadline) {
        this.id = id;
        this.deadline = deadline;
    }

    public String id() {
        return id;
    }

    public Instant deadline() {
        return deadline;
    }

    public synchronized TTaskProgress progress() {
        return new TTaskProgress(id, phase, done);
    }

    /** From here on the worker gets no leave to write, and it is killed. */
    public synchronized void cancel() {
        cancelled = true;
    }

    /** False is proof that no manifest was written, since a worker asks first. */
    public synchronized boolean mayHaveWritten() {
        return mayHaveWritten;
    }

    public synchronized boolean panicked() {
        return panicked;
    }

    /** Empty if a worker may still be at it after the wait. */
    public Optional<TTerminationProof> awaitEnd(Duration wait) {
        if (!Uninterruptibles.awaitUninterruptibly(ended, wait)) {
            return Optional.empty();
        }
        synchronized (this) {
            return Optional.of(proof);
        }
    }

    synchronized boolean isCancelled() {
        return cancelled;
    }

    /** Has a listener told whenever the worker is about to write a manifest. */
    public synchronized void beforeWrite(Runnable listener) {
        beforeWrite = listener;
    }

    synchronized boolean permitWrite() {
        beforeWrite.run();
        mayHaveWritten |= !cancelled;
        return !cancelled;
    }

    synchronized void notePanic() {
        panicked = true;
    }

    synchronized void advance(String newPhase, double share) {
        long now = System.nanoTime();
        phaseNanos.merge(phase, now - advancedAt, Long::sum);
        advancedAt = now;
        phase = newPhase;
        done = Math.max(done, Math.min(1, share));
    }

    /** The time in each phase that has ended, such as "queued 0.000 s, starting 0.012 s". */
    synchronized String phaseTimes() {
        return phaseNanos.entrySet().stream()
                .map(each -> String.format(Locale.ROOT, "%s %.3f s", each.getKey(), each.getValue() / 1e9))
                .collect(Collectors.joining(", "));
    }

    synchronized void end(TTerminationProof how) {
        proof = how;
        ended.countDown();
    }
}
