package io.squire.fe.job;

import io.squire.common.index.IndexName;
import io.squire.fe.admission.IndexPlan;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/**
 * At most one unresolved job per index name of a dataset, whatever catalog it came through. An entry is the guard while
 * its job runs and the fence while it is UNKNOWN. Thread-safe.
 */
public final class NameGuard {
    private final ConcurrentMap<Key, Holder> entries = new ConcurrentHashMap<>();

    private record Key(String uri, String name) {
        static Key of(IndexPlan plan) {
            return new Key(plan.uri(), IndexName.normalise(plan.name()));
        }
    }

    /** The job that holds a name. */
    public record Holder(long jobId, IndexPlan plan) {}

    /** Takes the name, or tells which other job has it. */
    public Optional<Holder> acquire(long jobId, IndexPlan plan) {
        return Optional.ofNullable(entries.putIfAbsent(Key.of(plan), new Holder(jobId, plan)))
                .filter(holder -> holder.jobId() != jobId);
    }

    /** Does nothing unless this job holds the name. */
    public void release(long jobId, IndexPlan plan) {
        entries.remove(Key.of(plan), new Holder(jobId, plan));
    }

    public Optional<Holder> holder(IndexPlan plan) {
        return Optional.ofNullable(entries.get(Key.of(plan)));
    }

    /** Oldest first. */
    public List<Holder> holders() {
        return entries.values().stream()
                .sorted(Comparator.comparingLong(Holder::jobId))
                .toList();
    }
}
