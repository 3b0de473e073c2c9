package io.squire.cli.local;

import com.google.common.base.Stopwatch;
import java.time.Duration;

/** Waits for something that sends no signal. */
final class Polling {
    private static final Duration PAUSE = Duration.ofMillis(50);

    interface Condition {
        boolean holds() throws ClusterException;
    }

    private Polling() {}

    /** False if the time ran out first. */
    static boolean until(Duration limit, Condition condition) throws ClusterException {
        Stopwatch waited = Stopwatch.createStarted();
        while (!condition.holds()) {
            if (waited.elapsed().compareTo(limit) > 0) {
                return false;
            }
            try {
                Thread.sleep(PAUSE.toMillis());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new ClusterException("interrupted while waiting for the cluster", e);
            }
        }
        return true;
    }
}
