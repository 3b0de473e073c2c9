package io.squire.be.check;

import com.google.common.math.Stats;
import java.util.stream.DoubleStream;

/** A share of the true neighbours, as the mean over some queries, and its standard error. */
record Estimate(double recall, double error) {
    /** Takes at least one share. */
    static Estimate of(DoubleStream shares) {
        Stats stats = Stats.of(shares.toArray());
        return new Estimate(stats.mean(), stats.populationStandardDeviation() / Math.sqrt((double) stats.count()));
    }

    Estimate less(Estimate loss) {
        return new Estimate(Math.max(0, Math.min(1, recall - loss.recall)), Math.hypot(error, loss.error));
    }
}
