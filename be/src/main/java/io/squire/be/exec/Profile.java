package io.squire.be.exec;

import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The rows and the time of each step of one scan, for EXPLAIN ANALYZE. Thread-safe, since the engine's threads read scans. */
public final class Profile {
    private final Map<Step, Cost> costs = new EnumMap<>(Step.class);
    private volatile boolean residentColumns;
    private long stepStart;

    /** A scan first finds its rows and then reads their columns. A search applies its filter as part of finding. */
    public enum Step {
        FILTER_IN_MEMORY,
        FILTER_IN_LANCE,
        FILTER_IN_ENGINE,
        FIND,
        READ
    }

    /** What one step gave and took. */
    public record Cost(long rows, long nanos) {
        public static final Cost NONE = new Cost(0, 0);

        /** As EXPLAIN ANALYZE prints it. */
        public String describe(String source) {
            return String.format(Locale.ROOT, "rows=%d, time=%.3f ms, source=%s", rows, nanos / 1e6, source);
        }

        public Cost plus(Cost other) {
            return new Cost(rows + other.rows, nanos + other.nanos);
        }
    }

    /** Adds work that began at a value of {@link System#nanoTime} and has just ended. */
    public synchronized void add(Step step, long rows, long startNanos) {
        costs.merge(step, new Cost(rows, System.nanoTime() - startNanos), Cost::plus);
    }

    public synchronized void beginFinding() {
        stepStart = System.nanoTime();
    }

    /** Ends the finding, unless it has ended already. Any time since then has gone into reading. */
    public synchronized void noteFound(long rows) {
        if (costs.containsKey(Step.FIND)) {
            add(Step.READ, 0, stepStart);
        } else {
            add(Step.FIND, rows, stepStart);
        }
        stepStart = System.nanoTime();
    }

    public void noteResidentColumns() {
        residentColumns = true;
    }

    /** Whether the columns of the rows that were found came from memory. */
    public boolean hasResidentColumns() {
        return residentColumns;
    }

    public synchronized Optional<Cost> cost(Step step) {
        return Optional.ofNullable(costs.get(step));
    }
}
