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
        for (Map.Entry<Long, Long> version :
                committedMs.headMap(order.getBefore_version(), false).entrySet()) {
            Map.Entry<Long, Long> next = committedMs.higherEntry(version.getKey());
            // A writer's clock may be behind, so the first version that looks young keeps all later ones. One that is
            // younger than its successor may also hold the only copy of an append that went astray.
            if (next == null || Math.max(version.getValue(), next.getValue()) > order.getSuperseded_by_ms()) {
                break;
            }
            if (!pinned.contains(version.getKey()) && !order.getOpen_versions().contains(version.getKey())) {
                expired.add(version.getKey());
            }
        }
        return expired;
    }
}
