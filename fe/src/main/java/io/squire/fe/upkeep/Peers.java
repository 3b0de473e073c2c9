package io.squire.fe.upkeep;

import com.google.common.primitives.Longs;
import io.squire.thrift.TTableShape;
import java.util.List;

/** Tells from a table's history whether another program maintains it. A commit of Squire's would make its next round fail. */
public final class Peers {
    private static final long SHORTEST_MS = 30_000;
    private static final long LONGEST_MS = 600_000;
    private static final int ROUNDS_TO_MISS = 3;

    private Peers() {}

    /** Until when Squire's policies commit nothing. */
    public static long standBackUntil(TTableShape shape, long nowMs) {
        // One compaction that went through is no habit, and has nothing more to commit.
        long until = Math.max(until(shape.getCompacted_ms(), 0), until(shape.getRefreshed_ms(), SHORTEST_MS));
        // A writer whose clock is far ahead must not stop the upkeep for good.
        return until > nowMs + 2 * LONGEST_MS ? 0 : until;
    }

    /**
     * Until when a refresh is safe all the same. A program that only compacts leaves the indexes to Squire, and is not due
     * again in the first half of its pause.
     */
    static long lullUntil(TTableShape shape, long nowMs) {
        List<Long> times = shape.getCompacted_ms();
        return times.size() < 2 || until(shape.getRefreshed_ms(), SHORTEST_MS) > nowMs
                ? 0
                : times.get(1) + (times.get(1) - times.get(0)) / 2;
    }

    private static long until(List<Long> times, long afterOneMs) {
        if (times.isEmpty()) {
            return 0;
        }
        long last = times.get(times.size() - 1);
        long gap = last - times.get(0);
        return last
                + (gap == 0 || gap > LONGEST_MS
                        ? afterOneMs
                        : Longs.constrainToRange(ROUNDS_TO_MISS * gap, SHORTEST_MS, LONGEST_MS));
    }
}
