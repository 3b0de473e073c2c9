package io.squire.fe.state;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The next revision of a job, while it is being decided. */
public final class JobDraft {
    private final Job before;
    private final List<Invocation> invocations;
    private JobState state;
    private @Nullable DatasetVersion admitted;
    private @Nullable DatasetVersion settleBase;
    private @Nullable JobResult result;
    private CacheState caches;
    private DiscardState cleanup;
    private @Nullable ForceRelease release;

    private @Nullable Built built;
    private @Nullable TableWork work;

    public JobDraft(Job before) {
        built = before.built();
        work = before.work();
        this.before = before;
        invocations = new ArrayList<>(before.invocations());
        state = before.state();
        admitted = before.admitted();
        settleBase = before.settleBase();
        result = before.result();
        caches = before.caches();
        cleanup = before.cleanup();
        release = before.release();
    }

    public Job before() {
        return before;
    }

    public void dispatch(DatasetVersion admitted, Invocation invocation) {
        this.admitted = admitted;
        state = JobState.RUNNING;
        invocations.add(invocation);
    }

    public void settleFrom(DatasetVersion base) {
        settleBase = base;
    }

    public void adds(Built staged) {
        built = staged;
    }

    public void does(TableWork table) {
        work = table;
    }

    public void workerEnded(String invocationId, TerminationProof proof) {
        invocations.replaceAll(
                invocation -> invocation.id().equals(invocationId) ? invocation.ended(proof) : invocation);
        // The worker may have written more files since some were discarded.
        if (cleanup == DiscardState.DONE) {
            cleanup = DiscardState.REQUIRED;
        }
    }

    public void conclude(JobResult outcome) {
        result = outcome;
        state = outcome.code().state();
        if (before.plan().dropsCaches()
                && (state == JobState.COMMITTED
                        || outcome.code() == ResultCode.IF_CONDITION_NOOP
                        || outcome.code() == ResultCode.NATIVE_COMMIT_CONFLICT)) {
            caches = CacheState.REQUIRED;
        }
        if (!build(before.revision(), before.updateMs(), before.timeline())
                .leftovers()
                .isEmpty()) {
            cleanup = DiscardState.REQUIRED;
        }
    }

    public void droppedCaches(boolean done) {
        caches = done ? CacheState.DONE : CacheState.FAILED;
    }

    /** Discarding is not complete if a worker may have written files that it did not see. */
    public void cleanedUp(Map<String, Long> bytesByUuid, boolean complete) {
        invocations.replaceAll(invocation -> invocation.removed(bytesByUuid));
        cleanup = complete ? DiscardState.DONE : DiscardState.REQUIRED;
    }

    public void abandonDiscarding() {
        cleanup = DiscardState.ABANDONED;
    }

    public void release(ForceRelease release) {
        this.release = release;
    }

    /** Empty if nothing has changed. */
    public Optional<Job> next(long nowMs) {
        Job edited = build(before.revision(), before.updateMs(), before.timeline());
        if (edited.equals(before)) {
            return Optional.empty();
        }
        Stream<Moment> added = Moment.between(before, edited).map(step -> new Moment(nowMs, step));
        return Optional.of(build(
                before.revision() + 1,
                nowMs,
                Stream.concat(before.timeline().stream(), added).toList()));
    }

    private Job build(long revision, long updateMs, List<Moment> timeline) {
        return new Job(
                before.id(),
                revision,
                before.creator(),
                before.createMs(),
                updateMs,
                before.deadlineMs(),
                before.plan(),
                state,
                admitted,
                invocations,
                settleBase,
                result,
                caches,
                cleanup,
                release,
                built,
                work,
                timeline);
    }
}
