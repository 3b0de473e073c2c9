package io.squire.be.write;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TWriteResult;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * The waiting writes of one table. Whichever caller finds no commit under way takes all that wait as one group, and
 * commits it on its own thread. Thread-safe.
 */
final class WriteQueue {
    static final int MAX_GROUP = 256;

    /** A group waits for the clients of the last one to come back, as long as that one's commit took, up to this limit. */
    private static final Duration LONGEST_LINGER = Duration.ofMillis(100);

    private final Consumer<List<Write>> commit;
    private final InstantSource clock;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition turnEnded = lock.newCondition();
    private final Condition groupFull = lock.newCondition();
    private final Deque<Write> waiting = new ArrayDeque<>();
    private boolean committing;
    private int expected;
    private long lingerUntilNanos;

    /** @param commit answers writes of a group; those that it leaves go into the next */
    WriteQueue(Consumer<List<Write>> commit, InstantSource clock) {
        this.commit = commit;
        this.clock = clock;
    }

    TWriteResult submit(Write write) {
        lock.lock();
        try {
            waiting.add(write);
            if (waiting.size() >= expected) {
                groupFull.signal();
            }
            while (write.answer().isEmpty()) {
                long leftMs = write.request().getDeadline_ms() - clock.millis();
                if (leftMs <= 0 && waiting.remove(write)) {
                    return Results.of(
                            TStatusCode.TIMEOUT,
                            "The write ran out of time behind the table's other writes; raise its timeout");
                }
                if (committing) {
                    await(turnEnded, TimeUnit.MILLISECONDS.toNanos(leftMs > 0 ? leftMs : Integer.MAX_VALUE));
                } else {
                    takeTurn();
                }
            }
            return write.answer().get();
        } finally {
            lock.unlock();
        }
    }

    private void takeTurn() {
        committing = true;
        if (waiting.size() < expected) {
            await(groupFull, lingerUntilNanos - System.nanoTime());
        }
        List<Write> group = new ArrayList<>();
        while (!waiting.isEmpty()
                && group.size() < MAX_GROUP
                && (group.isEmpty()
                        || !(group.get(0).isAlone() || waiting.element().isAlone()))) {
            group.add(waiting.remove());
        }
        long start = System.nanoTime();
        boolean ended = false;
        lock.unlock();
        try {
            if (!group.isEmpty()) {
                commit.accept(group);
            }
            ended = true;
        } finally {
            lock.lock();
            for (Write write : Lists.reverse(group)) {
                if (write.answer().isEmpty() && ended) {
                    waiting.addFirst(write);
                } else if (write.answer().isEmpty()) {
                    write.answer(Results.of(
                            TStatusCode.OUTCOME_UNKNOWN,
                            "The backend failed during the commit; its log has the details"));
                }
            }
            // Without this wait, busy clients split into two groups that take turns, and make twice the versions.
            expected = waiting.size()
                    + (int) group.stream()
                            .filter(write -> write.answer().isPresent())
                            .count();
            long now = System.nanoTime();
            lingerUntilNanos = now + Math.min(LONGEST_LINGER.toNanos(), now - start);
            committing = false;
            turnEnded.signalAll();
        }
    }

    /** False if the time ran out. */
    @CanIgnoreReturnValue
    private static boolean await(Condition condition, long nanos) {
        return Uninterruptibles.awaitUninterruptibly(condition, Math.max(0, nanos), TimeUnit.NANOSECONDS);
    }
}
