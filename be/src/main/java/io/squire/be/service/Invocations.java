package io.squire.be.service;

import io.squire.be.error.BackendException;
import io.squire.be.worker.Task;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TTaskProgress;
import io.squire.thrift.TTerminationProof;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;

/** Remembers each invocation id until its deadline refuses it anyway, so that none runs twice. Thread-safe. */
final class Invocations {
    static final int CAPACITY = 500_000;

    /** Covers a clock that is set back a little. */
    private static final Duration GRACE = Duration.ofMinutes(5);

    private final InstantSource clock;
    private final int capacity;
    private final Map<String, Task> live = new HashMap<>();
    private final Map<String, Ended> ended = new HashMap<>();
    private final PriorityQueue<Ended> byExpiry = new PriorityQueue<>(Comparator.comparingLong(Ended::forgetAt));

    private record Ended(String id, long forgetAt, TTerminationProof proof) {}

    Invocations(InstantSource clock, int capacity) {
        this.clock = clock;
        this.capacity = capacity;
    }

    /**
     * Checks and registers a new invocation.
     *
     * @return empty for an id that has run or may still run
     * @throws BackendException only if the id has never run
     */
    synchronized Optional<Task> admit(String id, long deadlineMillis, Runnable checks) {
        forgetExpired();
        Ended earlier = ended.get(id);
        if (earlier != null && earlier.proof() == TTerminationProof.NEVER_LAUNCHED) {
            throw new BackendException(TStatusCode.CANCELLED, "The job was stopped before it started");
        }
        if (earlier != null || live.containsKey(id)) {
            return Optional.empty();
        }
        checks.run();
        checkRoom();
        Task task = new Task(id, Instant.ofEpochMilli(deadlineMillis));
        live.put(id, task);
        return Optional.of(task);
    }

    /** Moves a task to the compact record once its worker has ended. */
    synchronized void retire(Task task) {
        task.awaitEnd(Duration.ZERO).ifPresent(proof -> {
            live.remove(task.id());
            remember(task.id(), task.deadline().toEpochMilli(), proof);
        });
    }

    /** Stops an invocation, or bars it if it has not arrived. Empty if its worker has not ended within the wait. */
    Optional<TTerminationProof> terminate(String id, long deadlineMillis, Duration wait) {
        Task task;
        synchronized (this) {
            forgetExpired();
            task = live.get(id);
            if (task == null) {
                Ended earlier = ended.get(id);
                if (earlier != null) {
                    return Optional.of(earlier.proof());
                }
                checkRoom();
                remember(id, deadlineMillis, TTerminationProof.NEVER_LAUNCHED);
                return Optional.of(TTerminationProof.NEVER_LAUNCHED);
            }
        }
        task.cancel();
        return task.awaitEnd(wait);
    }

    synchronized List<TTaskProgress> progress() {
        return live.values().stream().map(Task::progress).toList();
    }

    private void remember(String id, long deadlineMillis, TTerminationProof proof) {
        long latest = clock.instant().plus(RequestRules.LONGEST_DEADLINE).toEpochMilli();
        Ended entry = new Ended(id, Math.min(deadlineMillis, latest) + GRACE.toMillis(), proof);
        ended.put(id, entry);
        byExpiry.add(entry);
    }

    private void forgetExpired() {
        while (!byExpiry.isEmpty() && byExpiry.element().forgetAt() < clock.millis()) {
            ended.remove(byExpiry.remove().id());
        }
    }

    private void checkRoom() {
        if (live.size() + ended.size() >= capacity) {
            throw new BackendException(
                    TStatusCode.TOO_MANY_TASKS,
                    "The backend remembers " + capacity
                            + " jobs whose deadlines have not passed; wait, use shorter timeouts, or restart it");
        }
    }
}
