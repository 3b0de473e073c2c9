package io.squire.be.table;

import io.squire.thrift.TVacuum;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** Decides which versions may go. */
public final class Retention {
    private Retention() {}

    /**
     * A version's age counts from the commit of the next one, since readers began to read it until then.
     *
     * @param committedMs by version
     * @param pinned by a tag or a branch
     */
    public static SortedSet<Long> expired(NavigableMap<Long, Long> committedMs, TVacuum order, Set<Long> pinned) {
        SortedSet<Long> expired = new TreeSet<>();
        for (long version :
                committedMs.headMap(order.getBefore_version(), false).keySet()) {
            Map.Entry<Long, Long> next = committedMs.higherEntry(version);
            // A writer's clock may be behind, so the first version that looks young keeps all later ones.
            if (next == null || next.getValue() > order.getSuperseded_by_ms()) {
                break;
            }
            if (!pinned.contains(version) && !order.getOpen_versions().contains(version)) {
                expired.add(version);
            }
        }
        return expired;
    }
}
