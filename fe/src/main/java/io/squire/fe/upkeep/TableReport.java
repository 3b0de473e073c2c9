package io.squire.fe.upkeep;

import static java.util.Objects.requireNonNull;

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
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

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

    static TableReport unreadable(TableName name, String problem) {
        return new TableReport(name, Status.FAILING, problem, "");
    }

    /** @param lastCompaction whoever started it */
    static TableReport of(
            TableName name,
            Upkeep upkeep,
            Collection<KeptIndex> kept,
            TDescribeResult table,
            Optional<Job> lastCompaction,
            long nowMs) {

        TTableShape shape = table.getShape();
        Optional<TableReport> broken = brokenIndex(name, kept, table, nowMs);
        if (broken.isPresent()) {
            return broken.get();
        }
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
        if (rewritable > 0) {
            String detail = rewritable == 1
                    ? "1 fragment holds many deleted rows or dropped columns"
                    : rewritable + " fragments are small, or hold many deleted rows or dropped columns";
            return upkeep.compacts()
                    ? new TableReport(name, Status.FRAGMENTED, detail + ". Its policy will compact it", "")
                    : advised(name, Status.FRAGMENTED, detail);
        }
        return behind(name, upkeep, kept, table, nowMs)
                .or(() -> oldVersions(name, upkeep, shape, nowMs))
                .orElseGet(() -> new TableReport(name, Status.OK, "", ""));
    }

    /**
     * A table that needs work is failing if its policy's last attempt at that failed.
     *
     * @param lastTask the latest job on the whole table, or that a policy started on one of its indexes
     */
    TableReport after(Optional<Job> lastTask, Upkeep upkeep) {
        return lastTask.filter(job -> !statementFor(status).isEmpty()
                        && upkeep.asksForWork()
                        && job.plan().isAutomatic()
                        && job.result() != null
                        && job.state() != JobState.COMMITTED
                        && job.result().code() != ResultCode.IF_CONDITION_NOOP
                        && job.result().code() != ResultCode.CANCELLED)
                .map(job -> new TableReport(
                        table,
                        Status.FAILING,
                        "Job " + job.id() + ": " + requireNonNull(job.result()).message(),
                        advised(table, status, detail).advice()))
                .orElse(this);
    }

    private static Optional<TableReport> brokenIndex(
            TableName name, Collection<KeptIndex> kept, TDescribeResult table, long nowMs) {
        Stream<Map.Entry<String, Condition>> present = table.getHealth().stream()
                .map(index ->
                        Map.entry(index.getName(), Condition.of(index, MaintenanceTasks.keptAs(index, kept), nowMs)));
        Stream<Map.Entry<String, Condition>> lost = kept.stream()
                .flatMap(index -> Condition.ifLost(index, table).map(found -> Map.entry(index.name(), found)).stream());
        return Stream.concat(present, lost)
                .filter(index -> index.getValue().isBroken())
                .findFirst()
                .map(index -> new TableReport(
                        name,
                        Status.FAILING,
                        "Index '%s' is %s. %s"
                                .formatted(
                                        index.getKey(),
                                        index.getValue().status(),
                                        index.getValue().detail()),
                        index.getValue().advice(name, index.getKey())));
    }

    private static Optional<TableReport> behind(
            TableName name, Upkeep upkeep, Collection<KeptIndex> kept, TDescribeResult table, long nowMs) {
        List<TIndexHealth> behind = table.getHealth().stream()
                .filter(index -> index.getUnindexed_rows() > 0
                        && TableIndexes.evidentObstacle(index).isEmpty())
                .toList();
        if (behind.isEmpty()) {
            return Optional.empty();
        }
        long rows =
                behind.stream().mapToLong(TIndexHealth::getUnindexed_rows).max().orElseThrow();
        String detail = (behind.size() == 1 ? "1 index lacks " : behind.size() + " indexes lack up to ")
                + (rows == 1 ? "1 row" : rows + " rows");
        boolean onTime = behind.stream()
                .allMatch(index -> MaintenanceTasks.keptAs(index, kept)
                        .flatMap(own -> own.policy().maxLag())
                        .or(upkeep::maxLag)
                        .filter(limit -> Condition.lagMs(index, nowMs) <= limit.toMillis())
                        .isPresent());
        return Optional.of(
                onTime
                        ? new TableReport(name, Status.BEHIND, detail + ". It will catch up by itself", "")
                        : advised(name, Status.BEHIND, detail));
    }

    private static Optional<TableReport> oldVersions(TableName name, Upkeep upkeep, TTableShape shape, long nowMs) {
        Duration retention = upkeep.retain().orElse(TableCommand.Vacuum.DEFAULT_RETENTION);
        return shape.isSetSuperseded_ms() && nowMs - shape.getSuperseded_ms() > 2 * retention.toMillis()
                ? Optional.of(advised(
                        name,
                        Status.OLD_VERSIONS,
                        "It has versions that were replaced more than twice the retention ago"))
                : Optional.empty();
    }

    private static TableReport advised(TableName name, Status status, String detail) {
        return new TableReport(name, status, detail, statementFor(status) + " " + Scope.of(name));
    }

    private static String statementFor(Status status) {
        return switch (status) {
            case FRAGMENTED, BEHIND -> "OPTIMIZE";
            case OLD_VERSIONS -> "VACUUM";
            default -> "";
        };
    }
}
