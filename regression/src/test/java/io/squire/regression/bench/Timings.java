package io.squire.regression.bench;

import com.google.common.math.Quantiles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;

/** How long one side took over each of its answers. */
final class Timings {
    private final List<Long> nanos = new ArrayList<>();

    @CanIgnoreReturnValue
    <T> T time(Callable<T> work) throws Exception {
        long start = System.nanoTime();
        T result = work.call();
        nanos.add(System.nanoTime() - start);
        return result;
    }

    static String header(String first, String ours, String theirs) {
        return "| %s | Answers | Median, %s | Median, %s | Ratio | p99, %2$s | p99, %3$s |%n%s|"
                .formatted(first, ours, theirs, "|---".repeat(7));
    }

    String beside(String label, Timings theirs) {
        return String.format(
                Locale.ROOT,
                "| %s | %,d | %.2f ms | %.2f ms | %.2f | %.1f ms | %.1f ms |",
                label,
                nanos.size(),
                millisAt(50),
                theirs.millisAt(50),
                millisAt(50) / theirs.millisAt(50),
                millisAt(99),
                theirs.millisAt(99));
    }

    private double millisAt(int percentile) {
        return nanos.isEmpty()
                ? Double.NaN
                : Quantiles.percentiles().index(percentile).compute(nanos) / 1e6;
    }
}
