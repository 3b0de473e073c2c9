package io.squire.fe.state;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A change to a dataset, as journalled. Each change is a new value with the next revision.
 *
 * @param admitted the version that preflight read
 * @param settleBase a version from before the commit was sent; settling reads history from it
 * @param built what its commit adds; absent for a drop, and until the commit
 * @param work the same for a job on a whole table
 */
public record Job(
        long id,
        long revision,
        String creator,
        long createMs,
        long updateMs,
        long deadlineMs,
        Plan plan,
        JobState state,
        @Nullable DatasetVersion admitted,
        List<Invocation> invocations,
        @Nullable DatasetVersion settleBase,
        @Nullable JobResult result,
        @JsonProperty("refresh") CacheState caches,
        DiscardState cleanup,
        @Nullable ForceRelease release,
        @Nullable Built built,
        @Nullable TableWork work,
        List<Moment> timeline) {
    public Job {
        invocations = List.copyOf(invocations);
        timeline = List.copyOf(timeline);
    }

    public static Job pending(long id, String creator, long nowMs, long deadlineMs, Plan plan) {
        return new Job(
                id,
                1,
                creator,
                nowMs,
                nowMs,
                deadlineMs,
                plan,
                JobState.PENDING,
                null,
                List.of(),
                null,
                null,
                CacheState.NOT_REQUIRED,
                DiscardState.NOT_REQUIRED,
                null,
                null,
                null,
                List.of());
    }

    /** Whether the job holds its claim and counts against the quotas. */
    public boolean unresolved() {
        return state.isActive() || (state == JobState.UNKNOWN && release == null);
    }

    /** The invocations that hold a worker slot. */
    public List<Invocation> holdingSlots() {
        return release != null
                ? List.of()
                : invocations.stream().filter(Invocation::possiblyLive).toList();
    }

    /** Whether it tried to rewrite fragments, and found that it has to leave them all alone. */
    public boolean foundNothingRewritable() {
        return result != null
                && result.code() == ResultCode.IF_CONDITION_NOOP
                && invocations.stream().anyMatch(invocation -> invocation.kind() == Invocation.Kind.REWRITE);
    }

    public boolean needsCacheDrop() {
        return caches == CacheState.REQUIRED || caches == CacheState.FAILED;
    }

    /** Whether nothing is left to do, so that the job may expire. */
    public boolean finished() {
        return !unresolved() && holdingSlots().isEmpty() && !needsCacheDrop() && cleanup != DiscardState.REQUIRED;
    }

    public Optional<Invocation> commit() {
        return invocations.stream()
                .filter(invocation -> invocation.kind() == Invocation.Kind.COMMIT)
                .findFirst();
    }

    /** Names the staged files that its outcome leaves without a use. After a commit, those are the files of lost calls. */
    public List<String> leftovers() {
        return invocations.stream()
                .filter(invocation -> state == JobState.NOT_COMMITTED
                        || (state == JobState.COMMITTED && invocation.wasLostBeforeTheCommit()))
                .map(Invocation::segmentUuid)
                .filter(Objects::nonNull)
                .toList();
    }
}
