package io.squire.fe.upkeep;

import io.squire.common.index.IndexName;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.Verdict;
import io.squire.thrift.TAbsence;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TIndexHealth;
import java.util.Locale;
import java.util.Optional;

/**
 * How an index stands at one moment.
 *
 * @param health empty if the index is lost
 * @param lagMs zero if no row is unindexed
 * @param detail why it is not fresh, if the numbers do not say
 */
public record Condition(Status status, Optional<TIndexHealth> health, long lagMs, String detail) {
    /** A single failure is usually a race with a compaction, which the next try wins. */
    private static final int FAILURES_TO_REPORT = 2;

    public enum Status {
        FRESH,
        BEHIND,
        LOST,
        FAILING;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static Condition of(TIndexHealth health, Optional<KeptIndex> kept, long nowMs) {
        long lag = lagMs(health, nowMs);
        Optional<String> unfit = kept.flatMap(index -> index.awaitsTuning()
                ? Optional.of("It has yet to be built for its target_recall")
                : index.outgrown(health).map(reason -> "Run BUILD INDEX, because " + reason));
        boolean behind = health.getUnindexed_rows() > 0 || unfit.isPresent();
        return kept.flatMap(KeptIndex::corruption)
                .map(verdict -> "Its last check found it "
                        + (verdict == Verdict.DAMAGED ? "damaged" : "below the recall that it was built for"))
                .or(() -> Optional.ofNullable(health.getFlaw())
                        .map(corruption -> "Run BUILD INDEX, because " + corruption))
                .or(() -> kept.filter(index -> behind).flatMap(Condition::failure))
                .map(problem -> new Condition(Status.FAILING, Optional.of(health), lag, problem))
                .orElseGet(() -> new Condition(
                        behind ? Status.BEHIND : Status.FRESH,
                        Optional.of(health),
                        lag,
                        unfit.orElse(
                                health.isSetDoubt()
                                        ? "Squire's queries scan instead, because " + health.getDoubt()
                                        : "")));
    }

    static long lagMs(TIndexHealth health, long nowMs) {
        return health.isSetBehind_since_ms() ? Math.max(0, nowMs - health.getBehind_since_ms()) : 0;
    }

    static Condition lost(KeptIndex kept, TAbsence absence, TDescribeResult table) {
        String cause = absence == TAbsence.OVERWRITTEN
                ? Optional.ofNullable(table.getOverwrites())
                        .map(all -> all.get(IndexName.normalise(kept.name())))
                        .map(found -> (found.isRestore() ? "A restore" : "An overwrite") + " removed it in version "
                                + found.getVersion())
                        .orElse("A new dataset has taken the table's path")
                : "It is gone, and nothing shows whether somebody dropped it";
        return new Condition(
                Status.LOST,
                Optional.empty(),
                0,
                cause + failure(kept).map(problem -> ". " + problem).orElse(""));
    }

    static Condition tableGone() {
        return new Condition(
                Status.LOST, Optional.empty(), 0, "Its table is gone; DROP INDEX IF EXISTS forgets the index");
    }

    static Condition unreadable(String problem) {
        return new Condition(Status.FAILING, Optional.empty(), 0, problem);
    }

    public long unindexedRows() {
        return health.map(TIndexHealth::getUnindexed_rows).orElse(0L);
    }

    private static Optional<String> failure(KeptIndex index) {
        KeptIndex.Attempts attempts = index.attempts();
        return attempts.failures() < FAILURES_TO_REPORT
                ? Optional.empty()
                : Optional.of(attempts.failures() + " jobs in a row failed: " + attempts.problem());
    }
}
