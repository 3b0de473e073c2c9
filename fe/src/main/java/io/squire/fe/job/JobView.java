package io.squire.fe.job;

import io.squire.fe.backend.BackendStatus;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.Invocation;
import io.squire.fe.state.Job;
import io.squire.fe.state.TerminationProof;
import io.squire.thrift.TTaskProgress;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;

/** A job together with the live progress of its workers. */
public record JobView(Job job, List<BackendStatus> backends) {
    private static final double TRAINING_SHARE = 0.3;
    private static final double REWRITING_SHARE = 0.7;
    private static final double TUNING_SHARE = 0.2;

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
        if (job.commit().isPresent()) {
            return job.commit()
                    .filter(commit -> commit.segmentUuid() != null)
                    .map(this::done)
                    .orElse(1.0);
        }
        OptionalDouble rewritten = meanDone(Invocation.Kind.REWRITE);
        if (rewritten.isPresent()) {
            return REWRITING_SHARE * rewritten.getAsDouble()
                    + (1 - REWRITING_SHARE) * meanDone(Invocation.Kind.STAGE).orElse(0);
        }
        OptionalDouble trained = meanDone(Invocation.Kind.TRAIN);
        double staged = meanDone(Invocation.Kind.STAGE).orElse(0);
        double built =
                trained.isEmpty() ? staged : TRAINING_SHARE * trained.getAsDouble() + (1 - TRAINING_SHARE) * staged;
        boolean tuned = job.plan() instanceof IndexPlan plan
                && plan.definition() != null
                && plan.definition().spec().kind().isVector();
        return tuned
                ? (1 - TUNING_SHARE) * built
                        + TUNING_SHARE * meanDone(Invocation.Kind.TUNE).orElse(0)
                : built;
    }

    /** Leaves out the work of lost backends, which is done again. */
    private OptionalDouble meanDone(Invocation.Kind kind) {
        return job.invocations().stream()
                .filter(invocation -> invocation.kind() == kind)
                .filter(invocation -> invocation.proof() == TerminationProof.WORKER_REPLIED
                        || backends.stream().anyMatch(invocation::runsOn))
                .mapToDouble(this::done)
                .average();
    }

    private double done(Invocation invocation) {
        return invocation.possiblyLive()
                ? task(invocation)
                        .map(task -> Math.max(0, Math.min(1, task.getDone())))
                        .orElse(0.0)
                : 1;
    }

    private Optional<TTaskProgress> task(Invocation invocation) {
        return backends.stream()
                .filter(backend -> invocation.possiblyLive() && invocation.runsOn(backend))
                .map(backend -> backend.tasks().get(invocation.id()))
                .filter(Objects::nonNull)
                .findFirst();
    }
}
