package io.squire.be.write;

import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.be.commit.VersionedDataset;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/**
 * Makes a table's writes wait for a job's commit. A job takes longer to prepare one than a busy table's writes do, and so
 * would never get a version. Thread-safe.
 */
final class JobYield {
    static final Duration LONGEST = Duration.ofSeconds(3);

    private static final Duration POLL = Duration.ofMillis(2);

    private final InstantSource clock;
    private volatile Instant until = Instant.EPOCH;

    JobYield(InstantSource clock) {
        this.clock = clock;
    }

    /** A job is about to commit, or to try again. */
    void begin() {
        until = clock.instant().plus(LONGEST);
    }

    /** The job has ended, or somebody else than the table's writer has committed. */
    void end() {
        until = Instant.EPOCH;
    }

    /** Tells whether it had to wait. */
    boolean await(VersionedDataset dataset, long knownVersion) throws IOException {
        boolean waited = false;
        while (clock.instant().isBefore(until)) {
            waited = true;
            if (dataset.read(knownVersion + 1).isPresent()) {
                end();
            } else {
                Uninterruptibles.sleepUninterruptibly(POLL);
            }
        }
        return waited;
    }
}
