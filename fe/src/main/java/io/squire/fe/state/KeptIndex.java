package io.squire.fe.state;

import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import io.squire.common.index.VectorSizing;
import io.squire.thrift.TIndexEntry;
import io.squire.thrift.TIndexHealth;
import io.squire.thrift.TSearchSettings;
import io.squire.thrift.TSegmentHealth;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the journal holds of an index, beyond what its dataset tells.
 *
 * @param name in its stored spelling
 * @param seenVersion a version of the dataset that had the index
 * @param built absent if Squire has not built it
 * @param readings oldest first
 */
public record KeptIndex(
        TableName table,
        List<String> catalogLocation,
        String uri,
        String name,
        IndexPlan.Definition definition,
        long seenVersion,
        @Nullable Built built,
        Attempts attempts,
        List<Reading> readings) {
    private static final int MAX_READINGS = 32;
    private static final int TRIES_FOR_RECALL = 2;
    private static final long FIRST_PAUSE_MS = 1000;
    private static final long LONGEST_PAUSE_MS = 600_000;

    /** Time for the statement that displaced a refresh to take the name. */
    public static final long AFTER_CANCEL_MS = 5000;

    /**
     * The latest job, which is 0 if there was none.
     *
     * @param failures builds and refreshes in a row that were not committed
     * @param problem why the last of those was not
     * @param nextMs no refresh starts earlier
     */
    public record Attempts(long job, int failures, String problem, long nextMs) {}

    /** A check, or the measurement of a build. It holds no values of the table. */
    public record Reading(
            long timeMs, Verdict verdict, @Nullable Double recall) {}

    public KeptIndex {
        readings = List.copyOf(readings);
    }

    public static KeptIndex of(IndexPlan plan, IndexPlan.Definition definition, long version) {
        return new KeptIndex(
                plan.table(),
                plan.catalogLocation(),
                plan.uri(),
                plan.name(),
                definition,
                version,
                null,
                new Attempts(0, 0, "", 0),
                List.of());
    }

    public Policy policy() {
        return definition.policy();
    }

    public IndexPlan plan(Operation operation) {
        return new IndexPlan(table, catalogLocation, uri, operation, name, false, definition);
    }

    /** The settings that searches use. Those for a low target end with it. */
    public Optional<Tuning> tuning() {
        return Optional.ofNullable(built)
                .map(Built::tuning)
                .filter(found -> found.target() >= Math.min(policy().recall(), Policy.DEFAULT_RECALL));
    }

    /** With what a backend needs to tell whether the index is still the one that they were measured on. */
    public Optional<TSearchSettings> searchSettings() {
        return tuning().map(found -> {
            IndexSpec spec = Objects.requireNonNull(built).resolved();
            return found.settings()
                    .toWire()
                    .setIndex_type(spec.kind().name())
                    .setPartitions(spec.get(IndexProperty.NUM_PARTITIONS))
                    .setTrained_rows(built.trainedRows())
                    .setTarget_recall(found.target());
        });
    }

    /** Whether the dataset shows that another program has replaced what Squire built. */
    public boolean isReplacedBy(TIndexEntry entry) {
        return built != null
                && entry.isSetIndex_type()
                && built.resolved().differenceFrom(entry).isPresent();
    }

    /** Why the training of a vector index no longer suits the rows that another program has put into it, as a clause. */
    public Optional<String> outgrown(TIndexHealth health) {
        long rows =
                health.getSegments().stream().mapToLong(TSegmentHealth::getRows).sum();
        return Optional.ofNullable(built)
                .filter(own -> own.resolved().kind().isVector()
                        && own.resolved().kind().name().equals(health.getIndex_type())
                        && VectorSizing.outgrows(rows, own.trainedRows()))
                .map(own -> "Squire trained it on %d rows, and another program has grown it to %d"
                        .formatted(own.trainedRows(), rows));
    }

    /** Whether a target_recall has yet to be met by a build. */
    public boolean awaitsTuning() {
        Double target = policy().targetRecall();
        return target != null
                && tuning().filter(found -> found.target() == target && found.recall() >= target)
                        .isEmpty();
    }

    /** What the last check found wrong, unless the index was built whole since. */
    public Optional<Verdict> corruption() {
        return readings.stream()
                .reduce((earlier, later) -> later)
                .map(Reading::verdict)
                .filter(Verdict::isBad);
    }

    /**
     * Whether max_lag is to build it whole for what the last check found. A recall that builds keep missing is left to
     * the user, and the index is extended meanwhile.
     */
    public boolean awaitsMending() {
        return corruption()
                .filter(verdict -> verdict == Verdict.DAMAGED || attempts.failures() < TRIES_FOR_RECALL)
                .isPresent();
    }

    /**
     * Every whole build leaves a reading, so this is never of an index that Squire has replaced. Of an outgrown one,
     * only a check since it grew tells anything.
     */
    public Optional<Double> lastRecall(Optional<TIndexHealth> health) {
        long since = health.filter(found -> outgrown(found).isPresent())
                .map(TIndexHealth::getWritten_ms)
                .orElse(0L);
        return readings.stream()
                .reduce((earlier, later) -> later)
                .filter(reading -> reading.timeMs() >= since)
                .map(Reading::recall);
    }

    public KeptIndex with(Policy policy) {
        Attempts atOnce = new Attempts(attempts.job(), attempts.failures(), attempts.problem(), 0);
        return new KeptIndex(
                table, catalogLocation, uri, name, definition.with(policy), seenVersion, built, atOnce, readings);
    }

    public KeptIndex with(Reading reading) {
        List<Reading> latest = Stream.concat(readings.stream(), Stream.of(reading))
                .skip(Math.max(0, readings.size() + 1 - MAX_READINGS))
                .toList();
        return new KeptIndex(table, catalogLocation, uri, name, definition, seenVersion, built, attempts, latest);
    }

    /** A build or refresh leaves the policy as it is, which may have been altered while the job ran. */
    KeptIndex committed(Job job, IndexPlan plan, Built made, long version) {
        KeptIndex next = new KeptIndex(
                plan.table(),
                plan.catalogLocation(),
                uri,
                name,
                plan.operation().isUpkeep() ? made.definition().with(policy()) : made.definition(),
                version,
                made,
                new Attempts(job.id(), 0, "", job.updateMs()),
                readings);
        Tuning tuned = made.tuning();
        return made.whole() && (tuned != null || !readings.isEmpty())
                ? next.with(new Reading(job.updateMs(), Verdict.OK, tuned == null ? null : (Double) tuned.recall()))
                : next;
    }

    /** After a build or refresh. */
    KeptIndex notCommitted(Job job, JobResult result) {
        int failures = attempts.failures();
        Attempts next = switch (result.code()) {
            case IF_CONDITION_NOOP -> new Attempts(job.id(), 0, "", job.updateMs() + FIRST_PAUSE_MS);
            case CANCELLED -> new Attempts(job.id(), failures, attempts.problem(), job.updateMs() + AFTER_CANCEL_MS);
            default ->
                new Attempts(job.id(), failures + 1, result.message(), job.updateMs() + pauseAfterFailure(failures));
        };
        return new KeptIndex(table, catalogLocation, uri, name, definition, seenVersion, built, next, readings);
    }

    /** In milliseconds, given the failures in a row before this one. */
    public static long pauseAfterFailure(int earlier) {
        return Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS << Math.min(earlier, 16));
    }
}
