package io.squire.fe.job;

import io.squire.fe.backend.BackendStatus;
import io.squire.thrift.TTaskProgress;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;

/** A job together with the live progress of its workers. */
public record JobView(Job job, List<BackendStatus> backends) {
    /** What the job is doing; empty if nothing. */
    public String phase() {
        return switch (job.state()) {
            case PENDING -> "queued";
            case RUNNING ->
                job.invocations().stream()
                        .flatMap(invocation -> task(invocation).stream())
                        .min(Comparator.comparingDouble(TTaskProgress::getDone))
                        .map(TTaskProgress::getPhase)
                        .orElse(job.commit().isPresent() ? "committing" : "staging");
            case UNKNOWN -> job.unresolved() ? "settling" : "";
            case COMMITTED, NOT_COMMITTED -> "";
        };
    }

    /** Absent for a job that ended without a commit. */
    public OptionalInt percent() {
        return switch (job.state()) {
            case PENDING -> OptionalInt.of(0);
            case RUNNING -> OptionalInt.of((int) (99 * done()));
            case COMMITTED -> OptionalInt.of(100);
            case NOT_COMMITTED, UNKNOWN -> OptionalInt.empty();
        };
    }

    private double done() {
        Invocation latest = job.invocations().get(job.invocations().size() - 1);
        return latest.segmentUuid() == null
                ? 1
                : task(latest)
                        .map(task -> Math.max(0, Math.min(1, task.getDone())))
                        .orElse(0.0);
    }

    private Optional<TTaskProgress> task(Invocation invocation) {
        return backends.stream()
                .filter(backend ->
                        invocation.possiblyLive() && backend.address().equals(invocation.backend()))
                .map(backend -> backend.tasks().get(invocation.id()))
                .filter(Objects::nonNull)
                .findFirst();
    }
}
