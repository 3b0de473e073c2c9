package io.squire.regression.cluster;

import java.time.Duration;
import org.awaitility.core.ConditionFactory;

/** Waits for conditions, with a limit that only a real hang reaches. */
public final class Waiting {
    private static final Duration LIMIT = Duration.ofMinutes(2);

    private Waiting() {}

    public static ConditionFactory forThe(String what) {
        return org.awaitility.Awaitility.await(what)
                .atMost(LIMIT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(40))
                .pollInSameThread()
                .dontCatchUncaughtExceptions();
    }
}
