package io.squire.fe.upkeep;

import io.squire.common.Spelling;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexName;
import io.squire.fe.index.Decider;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.Scope;
import io.squire.fe.state.TableName;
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
public record Condition(Status status, Optional<TIndexHealth> health, long lagMs, String detail, Cause cause) {
    /** A single failure is usually a race with a compaction, which the next try wins. */
    private static final int FAILURES_TO_REPORT = 2;

    private static final String REBUILD = "It must be built again, because ";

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

    /** Where the trouble is, if there is any. It decides which statement can help. */
    public enum Cause {
        /** In the index itself, or an overwrite has removed it. */
        INDEX,
        /** The index is gone, and either somebody may have meant that or its column is gone too. */
        GONE_FOR_GOOD,
        TABLE_GONE,
        TABLE_UNREADABLE
    }

    static Condition of(TIndexHealth health, Optional<KeptIndex> kept, long nowMs) {
        long lag = lagMs(health, nowMs);
        Optional<String> unfit = kept.flatMap(index -> index.awaitsTuning()
                ? Optional.of("It has yet to be built for its target_recall")
                : index.outgrown(health).map(reason -> REBUILD + reason));
        boolean behind = health.getUnindexed_rows() > 0 || unfit.isPresent();
        return kept.flatMap(KeptIndex::corruption)
                .map(verdict -> "Its last check found it "
                        + (verdict == Verdict.DAMAGED ? "damaged" : "below the recall that it was built for"))
                .or(() -> Optional.ofNullable(health.getFlaw()).map(corruption -> REBUILD + corruption))
                .or(() -> kept.filter(index -> behind).flatMap(Condition::failure))
                .map(problem -> new Condition(Status.FAILING, Optional.of(health), lag, problem, Cause.INDEX))
                .orElseGet(() -> new Condition(
                        behind ? Status.BEHIND : Status.FRESH,
                        Optional.of(health),
                        lag,
                        unfit.orElse(
                                health.isSetDoubt()
                                        ? "Squire's queries scan instead, because " + health.getDoubt()
                                        : ""),
                        Cause.INDEX));
    }

    static long lagMs(TIndexHealth health, long nowMs) {
        return health.isSetBehind_since_ms() ? Math.max(0, nowMs - health.getBehind_since_ms()) : 0;
    }

    /** Empty if the index is in the table, or somebody has dropped it. */
    static Optional<Condition> ifLost(KeptIndex kept, TDescribeResult table) {
        return Decider.absence(kept.name(), table)
                .filter(absence -> absence != TAbsence.DROPPED)
                .map(absence -> lost(kept, absence, table));
    }

    private static Condition lost(KeptIndex kept, TAbsence absence, TDescribeResult table) {
        boolean lacksColumn = table.isSetFields()
                && FieldPath.matching(table.getFields(), kept.definition().column())
                        .isEmpty();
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
                cause + failure(kept).map(problem -> ". " + problem).orElse(""),
                absence == TAbsence.OVERWRITTEN && !lacksColumn ? Cause.INDEX : Cause.GONE_FOR_GOOD);
    }

    static Condition tableGone() {
        return new Condition(Status.LOST, Optional.empty(), 0, "Its table is gone", Cause.TABLE_GONE);
    }

    static Condition unreadable(String problem) {
        return new Condition(Status.FAILING, Optional.empty(), 0, problem, Cause.TABLE_UNREADABLE);
    }

    /** False if the table cannot be read, so that the size of the index is not known. */
    public boolean isMeasured() {
        return cause != Cause.TABLE_UNREADABLE;
    }

    /** Whether a table that exists lacks a working index. Dropping a table is no fault. */
    public boolean isBroken() {
        return (status == Status.LOST || status == Status.FAILING) && cause != Cause.TABLE_GONE;
    }

    /** The statement that mends it; empty if none is needed or none can. */
    public String advice(TableName table, String index) {
        String subject = Spelling.quoted(index) + " ON " + Scope.of(table);
        return switch (cause) {
            case INDEX ->
                status != Status.FRESH
                                && health.map(TIndexHealth::isSetIndex_type).orElse(true)
                        ? "BUILD INDEX " + subject
                        : "";
            case GONE_FOR_GOOD, TABLE_GONE -> "DROP INDEX IF EXISTS " + subject;
            case TABLE_UNREADABLE -> "";
        };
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
