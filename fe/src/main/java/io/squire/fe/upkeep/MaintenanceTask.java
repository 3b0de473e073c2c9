package io.squire.fe.upkeep;

import io.squire.common.index.IndexName;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.TablePlan;
import java.util.Optional;

/**
 * Something that a policy wants done to a table.
 *
 * @param index for a refresh, in its stored spelling
 * @param rows about how many it reads
 * @param alone whether it must not share a commit with other indexes
 * @param byRule the index to make, if a rule asks for one that the table lacks
 */
record MaintenanceTask(
        TablePlan.Kind kind,
        Optional<String> index,
        long dueMs,
        long rows,
        boolean alone,
        Optional<IndexPlan.Definition> byRule) {
    MaintenanceTask(TablePlan.Kind kind, Optional<String> index, long dueMs, long rows, boolean alone) {
        this(kind, index, dueMs, rows, alone, Optional.empty());
    }
    /** Unique in its table. */
    String name() {
        return kind + index.map(name -> " " + IndexName.normalise(name)).orElse("");
    }

    MaintenanceTask dueAt(long timeMs) {
        return new MaintenanceTask(kind, index, timeMs, rows, alone, byRule);
    }
}
