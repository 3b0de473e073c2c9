package io.squire.fe.table;

import io.squire.common.config.ValueType;
import io.squire.fe.state.ClusterState;
import io.squire.fe.state.Options;
import io.squire.fe.state.Sizing;
import io.squire.fe.state.TableName;
import io.squire.fe.state.TablePlan;
import io.squire.fe.state.Target;
import io.squire.fe.state.Upkeep;
import io.squire.thrift.TDescribeResult;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A statement on a whole table, with its options checked. */
public sealed interface TableCommand {
    TableName table();

    /** The statement for the audit log. */
    String describe();

    TablePlan plan(Target target, TDescribeResult described, ClusterState state, long nowMs);

    record Optimize(TableName table, boolean full, List<Map.Entry<String, String>> options) implements TableCommand {
        public Optimize {
            // Wrong options are refused before the table is read.
            Sizing unused = Sizing.DEFAULT.with(options);
        }

        @Override
        public String describe() {
            return "OPTIMIZE " + table + (full ? " FULL" : "") + (options.isEmpty() ? "" : " WITH " + options);
        }

        /** While the journal is at level 2, a frontend that knows no tiers may have to run the job. */
        @Override
        public TablePlan plan(Target target, TDescribeResult described, ClusterState state, long nowMs) {
            return new TablePlan.Optimize(
                    target,
                    Sizing.of(described).with(options),
                    false,
                    0,
                    (full || state.level() < 3) ? null : Boolean.TRUE);
        }
    }

    record Vacuum(TableName table, Optional<Duration> retention, Optional<Long> beforeVersion) implements TableCommand {
        public static final Duration DEFAULT_RETENTION = Duration.ofDays(7);
        private static final String BEFORE_VERSION = "before_version";

        public static Vacuum of(
                TableName table, Optional<Duration> retention, boolean force, List<Map.Entry<String, String>> options) {
            retention.ifPresent(stated -> Upkeep.requireSafe(stated, force));
            return new Vacuum(
                    table,
                    retention,
                    new Options(options, List.of(BEFORE_VERSION))
                            .find(BEFORE_VERSION, ValueType.wholeNumber(1, Long.MAX_VALUE)));
        }

        @Override
        public String describe() {
            return "VACUUM " + table
                    + retention
                            .map(time -> " RETAIN " + time.toHours() + " HOURS")
                            .orElse("")
                    + beforeVersion
                            .map(version -> " WITH (before_version = " + version + ")")
                            .orElse("");
        }

        /** Who names a version has chosen, and is held only to the guard. Otherwise the table's policy may ask for more or less than the default. */
        @Override
        public TablePlan.Vacuum plan(Target target, TDescribeResult described, ClusterState state, long nowMs) {
            Duration kept = retention
                    .or(() -> beforeVersion.map(version -> Upkeep.SHORTEST_SAFE_RETENTION))
                    .or(state.upkeepOf(target.table(), target.uri())::retain)
                    .orElse(DEFAULT_RETENTION);
            return new TablePlan.Vacuum(target, nowMs - kept.toMillis(), beforeVersion.orElse(Long.MAX_VALUE), false);
        }
    }
}
