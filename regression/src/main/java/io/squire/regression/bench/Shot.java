package io.squire.regression.bench;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One timed build. Recall is measured only after a contender's first, and only where there are queries. */
record Shot(
        Workload workload,
        Contender contender,
        double seconds,
        @Nullable Double recall,
        int segments,
        Map<String, Double> phases,
        Meter.Usage usage) {}
