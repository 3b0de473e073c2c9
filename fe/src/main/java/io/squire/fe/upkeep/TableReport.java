package io.squire.fe.upkeep;

import static java.util.Objects.requireNonNull;

import io.squire.common.Spelling;
import io.squire.fe.state.Job;
import io.squire.fe.state.JobState;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.ResultCode;
import io.squire.fe.state.Scope;
import io.squire.fe.state.Sizing;
import io.squire.fe.state.TableName;
import io.squire.fe.state.TableWork;
import io.squire.fe.state.Upkeep;
import io.squire.fe.table.Groups;
import io.squire.fe.table.TableCommand;
import io.squire.fe.table.TableIndexes;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TFragmentEntry;
import io.squire.thrift.TIndexHealth;
import io.squire.thrift.TTableShape;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * What is wrong with a table, and which statement mends it.
 *
 * @param advice a statement; empty if none is needed or none helps
 */
public record TableReport(TableName table, Status status, String detail, String advice) {

    /** The worst comes first. */
    public enum Status {
        FAILING,
        LEFT_ALONE,
        STANDING_BACK,
        FRAGMENTED,
        BEHIND,
        OLD_VERSIONS,
        UNINDEXED,
        OK;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * @param lastJob the latest that a policy started on the table or on one of its indexes
     * @param lastCompaction whoever started it
     */
    static TableReport of(
            TableName name,
            Upkeep upkeep,
            Collection<KeptIndex> kept,
            TDescribeResult table,
            Optional<Job> lastJob,
            Optional<Job> lastCompaction,
            long nowMs) {
        String quoted = Scope.of(name).toString();
        TTableShape shape = table.getShape();
        Optional<TIndexHealth> corrupt =
                table.getHealth().stream().filter(TIndexHealth::isSetFlaw).findFirst();
        if (corrupt.isPresent()) {
            return new TableReport(
                    name,
                    Status.FAILING,
                    "Index '" + corrupt.get().getName() + "' must be built again, because "
                            + corrupt.get().getFlaw(),
                    "BUILD INDEX " + Spelling.quoted(corrupt.get().getName()) + " ON " + quoted);
        }
        for (TIndexHealth index : table.getHealth()) {
            Condition condition = Condition.of(index, MaintenanceTasks.keptAs(index, kept), nowMs);
            if (condition.status() == Condition.Status.FAILING) {
                return new TableReport(
                        name,
                        Status.FAILING,
                        "Index '" + index.getName() + "' is failing. " + condition.detail(),
                        "BUILD INDEX " + Spelling.quoted(index.getName()) + " ON " + quoted);
            }
        }
        Optional<Job> failed = lastJob.filter(job -> upkeep.asksForWork()
                && job.result() != null
                && job.state() != JobState.COMMITTED
                && job.result().code() != ResultCode.IF_CONDITION_NOOP
                && job.result().code() != ResultCode.CANCELLED);
        Sizing sizing = Sizing.forPolicy(table, upkeep, kept);
        int rewritable = MaintenanceTasks.groups(table, sizing).stream()
                .mapToInt(List::size)
                .sum();
        int worthwhile = table.isSetFragments()
                ? Groups.worthwhile(table.getFragments(), sizing).size()
                : 0;
        if (rewritable == 0 && worthwhile > 0) {
            String reason = Optional.ofNullable(shape.getObstacle())
                    .or(() -> table.getFragments().stream()
                            .filter(TFragmentEntry::isSetObstacle)
                            .map(TFragmentEntry::getObstacle)
                            .findFirst())
                    .or(() -> table.getHealth().stream()
                            .flatMap(
                                    index -> TableIndexes.evidentObstacle(index)
                                            .map(why -> "of index '" + index.getName() + "': " + why)
                                            .stream())
                            .findFirst())
                    .orElseThrow();
            return new TableReport(
                    name,
                    Status.LEFT_ALONE,
                    "Compact it with the program that writes it. Squire does not, because " + reason,
                    "");
        }
        Optional<TableWork> givenUp =
                lastCompaction.filter(Job::foundNothingRewritable).map(Job::work);
        if (rewritable > 0 && givenUp.isPresent()) {
            return new TableReport(name, Status.LEFT_ALONE, givenUp.get().describe(), "");
        }
        boolean hasPolicy = upkeep.asksForWork()
                || kept.stream().anyMatch(index -> index.policy().maxLag().isPresent());
        if (hasPolicy && Peers.standBackUntil(shape, nowMs) > nowMs) {
            return new TableReport(
                    name,
                    Status.STANDING_BACK,
                    "Another program compacts it or refreshes its indexes. The policy takes over when that stops",
                    "");
        }
        long behind = table.getHealth().stream()
                .filter(index -> index.getUnindexed_rows() > 0
                        && TableIndexes.evidentObstacle(index).isEmpty())
                .count();
        TableReport found = new TableReport(name, Status.OK, "", "");
        if (rewritable > 0) {
            found = new TableReport(
                    name,
                    Status.FRAGMENTED,
                    rewritable + " fragments are small, or hold many deleted rows or dropped columns",
                    "OPTIMIZE " + quoted);
        } else if (behind > 0) {
            found = new TableReport(
                    name,
                    Status.BEHIND,
                    behind + " of its indexes " + (behind == 1 ? "lacks" : "lack") + " rows",
                    "OPTIMIZE " + quoted);
        } else if (shape.isSetSuperseded_ms()
                && nowMs - shape.getSuperseded_ms()
                        > 2
                                * upkeep.retain()
                                        .orElse(TableCommand.Vacuum.DEFAULT_RETENTION)
                                        .toMillis()) {
            found = new TableReport(
                    name,
                    Status.OLD_VERSIONS,
                    "Its oldest version is far past the retention; a tag, a branch or a recent change of columns may be keeping it",
                    "VACUUM " + quoted);
        }
        return failed.isEmpty() || found.status() == Status.OK
                ? found
                : new TableReport(
                        name,
                        Status.FAILING,
                        "Job " + failed.get().id() + ": "
                                + requireNonNull(failed.get().result()).message(),
                        found.advice());
    }
}
