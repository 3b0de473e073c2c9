package io.squire.be.commit;

import io.squire.common.DebugPoints;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.Consumer;

/**
 * What the commit protocol takes from its surroundings.
 *
 * @param pause waits for at most the given time, between attempts
 */
public record Pacing(InstantSource clock, Consumer<Duration> pause, DebugPoints points) {
    /** How many versions may be lost to other writers. */
    static final int MAX_ATTEMPTS = 32;

    private static final long LONGEST_PAUSE_MILLIS = 128;

    void backOff(int attempt) {
        pause.accept(Duration.ofMillis(Math.min(1L << attempt, LONGEST_PAUSE_MILLIS)));
    }

    boolean isPast(Instant deadline) {
        return !clock.instant().isBefore(deadline);
    }
}
