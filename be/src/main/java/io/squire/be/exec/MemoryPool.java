package io.squire.be.exec;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The memory for the rows that queries sort or copy outside the engine. Thread-safe.
 *
 * @param queryBytes the most that one search or sort may hold
 * @param free what is left for all queries together
 */
public record MemoryPool(long queryBytes, AtomicLong free) {
    public static MemoryPool of(long queryBytes, long totalBytes) {
        return new MemoryPool(queryBytes, new AtomicLong(totalBytes));
    }

    boolean take(long bytes) {
        return free.getAndUpdate(left -> left >= bytes ? left - bytes : left) >= bytes;
    }

    void giveBack(long bytes) {
        free.addAndGet(bytes);
    }
}
