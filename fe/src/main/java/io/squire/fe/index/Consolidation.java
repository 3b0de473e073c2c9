package io.squire.fe.index;

import io.squire.thrift.TSegmentHealth;
import java.util.Comparator;
import java.util.List;

/**
 * Chooses the segments that a new one absorbs. Every segment slows each search, and every absorbed row is indexed again,
 * so sizes are kept far apart: their number then grows only with the logarithm of the rows.
 */
final class Consolidation {
    private static final int RATIO = 8;

    /** With the new one. A build on many backends may start with more. */
    private static final int MAX_SEGMENTS = 64;

    private Consolidation() {}

    /** A lone segment always stays, unless all its rows are gone. */
    static List<TSegmentHealth> staying(List<TSegmentHealth> segments, long newRows) {
        List<TSegmentHealth> bySize = segments.stream()
                .filter(segment -> segment.getRows() > 0)
                .sorted(Comparator.comparingLong(TSegmentHealth::getRows))
                .toList();
        if (bySize.size() == 1) {
            return bySize;
        }
        long gathered = newRows;
        int absorbed = 0;
        while (absorbed < bySize.size()
                && (bySize.get(absorbed).getRows() <= RATIO * gathered || bySize.size() - absorbed >= MAX_SEGMENTS)) {
            gathered += bySize.get(absorbed++).getRows();
        }
        return bySize.subList(absorbed, bySize.size());
    }
}
