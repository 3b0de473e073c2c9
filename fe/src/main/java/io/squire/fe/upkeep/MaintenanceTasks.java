package io.squire.fe.upkeep;

import com.google.common.collect.Streams;
import io.squire.common.index.IndexName;
import io.squire.fe.index.Decider;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.Sizing;
import io.squire.fe.state.TablePlan;
import io.squire.fe.state.Target;
import io.squire.fe.state.Upkeep;
import io.squire.fe.table.Groups;
import io.squire.fe.table.TableIndexes;
import io.squire.thrift.TAbsence;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TFragmentEntry;
import io.squire.thrift.TIndexHealth;
import io.squire.thrift.TSegmentHealth;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Decides what one look at a table calls for, in order: compact, bring the indexes up, clean up. */
record MaintenanceTasks(
        Target target,
        Upkeep upkeep,
        Collection<KeptIndex> kept,
        List<RuleFinding> rules,
        TDescribeResult table,
        long nowMs) {

    List<MaintenanceTask> all() {
        return Streams.concat(
                        compaction().stream(),
                        table.getHealth().stream().flatMap(index -> refresh(index).stream()),
                        kept.stream().flatMap(index -> comeback(index).stream()),
                        rules.stream()
                                .filter(found -> found.missing().isPresent())
                                .map(this::creation),
                        cleanUp().stream())
                .toList();
    }

    /** As far as a look can tell; the job decides again. */
    static List<List<TFragmentEntry>> groups(TDescribeResult table, Sizing sizing) {
        Set<Integer> keptOut = table.getHealth().stream()
                .filter(index -> TableIndexes.evidentObstacle(index).isPresent())
                .flatMap(index -> TableIndexes.covered(index).stream())
                .collect(Collectors.toSet());
        return !table.isSetShape() || table.getShape().isSetObstacle()
                ? List.of()
                : Groups.worthwhile(
                        table.getFragments().stream()
                                .filter(fragment -> !keptOut.contains(fragment.getId()) && !fragment.isSetObstacle())
                                .toList(),
                        sizing);
    }

    static Optional<KeptIndex> keptAs(TIndexHealth index, Collection<KeptIndex> kept) {
        return kept.stream()
                .filter(other -> IndexName.normalise(other.name()).equals(IndexName.normalise(index.getName())))
                .findFirst();
    }

    private Optional<MaintenanceTask> compaction() {
        return !upkeep.compacts()
                        || groups(table, Sizing.forPolicy(table, upkeep, kept)).isEmpty()
                ? Optional.empty()
                : Optional.of(new MaintenanceTask(
                        TablePlan.Kind.OPTIMIZE,
                        Optional.empty(),
                        inPeace(nowMs),
                        table.getFragments().stream()
                                .mapToLong(TFragmentEntry::getRows)
                                .sum(),
                        true));
    }

    /** A refresh is due at half of max_lag, which leaves the other half for the wait and the build. */
    private Optional<MaintenanceTask> refresh(TIndexHealth index) {
        Optional<KeptIndex> known = keptAs(index, kept);
        Optional<Duration> own = known.flatMap(found -> found.policy().maxLag());
        Duration maxLag = own.or(() -> upkeep.maxLag()
                        .filter(lag -> TableIndexes.evidentObstacle(index).isEmpty()))
                .orElse(null);
        boolean mends = index.isSetFlaw()
                || known.filter(found -> found.awaitsTuning()
                                || found.awaitsMending()
                                || found.outgrown(index).isPresent())
                        .isPresent();
        if (maxLag == null || !(mends || index.getUnindexed_rows() > 0)) {
            return Optional.empty();
        }
        long indexed =
                index.getSegments().stream().mapToLong(TSegmentHealth::getRows).sum();

        long since = index.isSetBehind_since_ms() ? Math.min(nowMs, index.getBehind_since_ms()) : nowMs;
        long wanted = since + maxLag.toMillis() / 2;
        boolean lull = table.isSetShape() && Math.max(wanted, nowMs) < Peers.lullUntil(table.getShape(), nowMs);
        long due = mends ? nowMs : lull ? wanted : inPeace(wanted);
        return Optional.of(new MaintenanceTask(
                TablePlan.Kind.REFRESH,
                Optional.of(index.getName()),
                due,
                indexed + index.getUnindexed_rows(),
                mends || TableIndexes.evidentObstacle(index).isPresent()));
    }

    private Optional<MaintenanceTask> comeback(KeptIndex index) {
        boolean wanted = index.policy().maxLag().or(upkeep::maxLag).isPresent()
                && Decider.absence(index.name(), table).equals(Optional.of(TAbsence.OVERWRITTEN));
        return wanted
                ? Optional.of(new MaintenanceTask(
                        TablePlan.Kind.REFRESH, Optional.of(index.name()), nowMs, Long.MAX_VALUE, true))
                : Optional.empty();
    }

    private MaintenanceTask creation(RuleFinding found) {
        return new MaintenanceTask(
                TablePlan.Kind.REFRESH,
                Optional.of(found.rule().name()),
                inPeace(nowMs),
                table.getRow_count(),
                true,
                found.missing());
    }

    private Optional<MaintenanceTask> cleanUp() {
        return upkeep.retain()
                .filter(retention -> table.isSetShape() && table.getShape().isSetSuperseded_ms())
                .map(retention -> new MaintenanceTask(
                        TablePlan.Kind.VACUUM,
                        Optional.empty(),
                        inPeace(table.getShape().getSuperseded_ms() + retention.toMillis()),
                        0,
                        true));
    }

    private long inPeace(long dueMs) {
        return table.isSetShape() ? Math.max(dueMs, Peers.standBackUntil(table.getShape(), nowMs)) : dueMs;
    }
}
