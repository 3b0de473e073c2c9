package io.squire.regression.bench;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One timed build. Recall is measured only after a contender's first, and only where there are queries.
 *
 * @param segments 0 if the build was stopped, so that it would have taken longer
 */
record Shot(
        Workload workload,
        Contender contender,
        double seconds,
        @Nullable Double recall,
        int segments,
        Map<String, Double> phases,
        Meter.Usage usage) {
    boolean finished() {
        return segments > 0;
    }

    /** What stands before a figure that grows with this build's time. */
    String bound() {
        return finished() ? "" : "over ";
    }
}
