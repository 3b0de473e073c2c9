package io.squire.fe.state;

import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** The journalled jobs, and the names that they hold. Only the journal changes it; any thread may read. */
public final class JobTable {
    private final NavigableMap<Long, Job> jobs = new ConcurrentSkipListMap<>();
    private final NavigableMap<Long, Job> unfinished = new ConcurrentSkipListMap<>();
    private final ConcurrentMap<Long, CompletableFuture<Void>> watches = new ConcurrentHashMap<>();
    private final Claims claims = new Claims();
    private volatile long lastId;

    public Claims claims() {
        return claims;
    }

    public Optional<Job> find(long id) {
        return Optional.ofNullable(jobs.get(id));
    }

    /** Oldest first. */
    public List<Job> list() {
        return List.copyOf(jobs.values());
    }

    /** Oldest first. */
    public List<Job> unfinished() {
        return List.copyOf(unfinished.values());
    }

    public long lastId() {
        return lastId;
    }

    /** Completes once the job is no longer this revision. */
    public CompletableFuture<Void> changeOf(Job seen) {
        CompletableFuture<Void> watch = watches.computeIfAbsent(seen.id(), id -> new CompletableFuture<>());
        if (find(seen.id()).filter(job -> job.revision() == seen.revision()).isEmpty()) {
            wake(seen.id());
        }
        return watch;
    }

    /** Why this value cannot follow the stored one, if it cannot. */
    public Optional<String> objection(Job next) {
        Job old = jobs.get(next.id());
        if (old == null) {
            return next.revision() == 1 && next.id() > lastId
                    ? Optional.empty()
                    : Optional.of("Job " + next.id() + " has expired");
        }
        boolean follows = next.revision() == old.revision() + 1 && old.state().mayBecome(next.state());
        return follows
                ? Optional.empty()
                : Optional.of("Job %d cannot go from %s at revision %d to %s at revision %d"
                        .formatted(next.id(), old.state(), old.revision(), next.state(), next.revision()));
    }

    public synchronized void put(Job job) {
        // The name comes first: whoever sees the outcome must also find the name free.
        if (job.unresolved()) {
            claims.take(job.id(), job.plan());
        } else {
            claims.release(job.id());
        }
        if (job.finished()) {
            unfinished.remove(job.id());
        } else {
            unfinished.put(job.id(), job);
        }
        jobs.put(job.id(), job);
        lastId = Math.max(lastId, job.id());
        wake(job.id());
    }

    public synchronized void skipIdsTo(long id) {
        lastId = Math.max(lastId, id);
    }

    /** Leaves a job that is not finished. */
    public void expire(long id) {
        if (!unfinished.containsKey(id)) {
            jobs.remove(id);
            wake(id);
        }
    }

    /** A deposed leader may have taken names for jobs that never reached the journal. */
    public synchronized void keepOnlyJournalledClaims() {
        for (Claims.Holder holder : claims.holders()) {
            if (find(holder.jobId()).filter(Job::unresolved).isEmpty()) {
                claims.release(holder.jobId());
            }
        }
    }

    private void wake(long id) {
        CompletableFuture<Void> watch = watches.remove(id);
        if (watch != null) {
            watch.complete(null);
        }
    }
}
