package io.squire.be.worker;

import io.squire.be.error.BackendException;
import io.squire.thrift.TStatusCode;
import java.util.ArrayDeque;
import java.util.Deque;

/** A number of worker slots, with a bounded first-come queue. Thread-safe. */
final class Lane {
    private static final long LOOK_MILLIS = 20;

    private final int slots;
    private final int maxQueued;
    private final Deque<Task> queue = new ArrayDeque<>();
    private int running;

    Lane(int slots, int maxQueued) {
        this.slots = slots;
        this.maxQueued = maxQueued;
    }

    /** @param check throws if the task should no longer wait or run */
    synchronized void enter(Task task, Runnable check) {
        if (running + queue.size() >= slots + maxQueued) {
            throw new BackendException(
                    TStatusCode.TOO_MANY_TASKS,
                    "The backend has %d jobs running and %d waiting, which is its limit; try again later"
                            .formatted(slots, maxQueued));
        }
        queue.add(task);
        try {
            check.run();
            while (running == slots || !task.equals(queue.peek())) {
                wait(LOOK_MILLIS);
                check.run();
            }
            running++;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw WorkerPool.stopping();
        } finally {
            queue.remove(task);
            notifyAll();
        }
    }

    synchronized void leave() {
        running--;
        notifyAll();
    }
}
