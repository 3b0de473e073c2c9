package io.squire.fe.upkeep;

import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Collectors;

/** Keeps any of a table's tasks from starving: under steady writes, a compaction is always due before the rest. */
final class TaskOrder {
    static final int MAX_PASSED_OVER = 5;

    private Map<String, Integer> passedOver = Map.of();

    /** Orders the names of tasks. Those that have been passed over too often come first, and the rest are equal. */
    Comparator<String> starvedFirst() {
        return Comparator.comparing(task -> passedOver.getOrDefault(task, 0) < MAX_PASSED_OVER);
    }

    /** A job has started without these tasks, although they were due. */
    void passOver(Collection<String> tasks) {
        passedOver = tasks.stream()
                .distinct()
                .collect(Collectors.toMap(task -> task, task -> passedOver.getOrDefault(task, 0) + 1));
    }
}
