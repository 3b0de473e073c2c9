package io.squire.fe.state;

import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** The claims of the unresolved jobs. One guards while its job runs, and fences while that is UNKNOWN. Thread-safe. */
public final class Claims {
    private final NavigableMap<Long, Holder> byJob = new TreeMap<>();

    /** The job that has a claim. */
    public record Holder(long jobId, Plan plan) {}

    /** The caller has made sure that no other job is in the way. */
    public synchronized void take(long jobId, Plan plan) {
        byJob.put(jobId, new Holder(jobId, plan));
    }

    public synchronized void release(long jobId) {
        byJob.remove(jobId);
    }

    /** The oldest job that is in the way. */
    public synchronized Optional<Holder> holder(Claim claim) {
        return byJob.values().stream()
                .filter(holder -> holder.plan().claim().overlaps(claim))
                .findFirst();
    }

    /** Oldest first. */
    public synchronized List<Holder> holders() {
        return List.copyOf(byJob.values());
    }
}
