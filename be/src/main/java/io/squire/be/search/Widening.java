package io.squire.be.search;

import io.squire.common.index.VectorSizing;

/**
 * When a search probes further than its settings say. Those were measured on queries that have their neighbours close
 * by. Where a filter or deletions have removed these, the nearest remaining rows are spread over many partitions.
 */
final class Widening {

    /** So many times the partitions are probed in each further round. */
    private static final int GROWTH = 4;

    private Widening() {}

    /** A search for so many rows is widened if at least this many excluded rows are nearer than its last hit. */
    static int leastExcluded(int rows) {
        return 2 * rows;
    }

    /** The partitions of the next round. */
    static int next(int probes, int partitions) {
        return Math.max(VectorSizing.probesByRule(partitions, false), Math.min(partitions, GROWTH * probes));
    }

    /** Whether a round found so many nearer rows that more are likely to lie beyond it. */
    static boolean continues(long nearer, int rows) {
        return nearer > rows / 10;
    }
}
