package io.squire.be.manifest;

import io.squire.be.storage.Storage;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/**
 * Notices a long write of another program, such as the backfill of a new column. It has data files that no version names
 * yet, and any commit that changes fragments would make it fail.
 */
public final class PendingWrites {
    public static final String REASON = "another program is writing data files that it has not committed yet";

    /** A writer that adds no file for so long counts as gone. */
    private static final Duration ABANDONED_AFTER = Duration.ofMinutes(10);

    /** An ordinary append or update commits within this time. */
    private static final Duration SHORT_WRITE = Duration.ofSeconds(2);

    private static final Duration POLL = Duration.ofMillis(20);
    private static final int MAX_VERSIONS_READ = 64;

    private final Storage dataset;
    private final Versions versions;
    private final InstantSource clock;

    public PendingWrites(Storage dataset, InstantSource clock) {
        this.dataset = dataset;
        this.versions = new Versions(dataset);
        this.clock = clock;
    }

    /** Waits up to two seconds, to tell a long write from a short one. */
    public boolean exist() throws IOException {
        Manifest latest = versions.latest();
        Set<String> named = latest.fragments().stream()
                .flatMap(fragment -> fragment.files().stream())
                .map(FragmentEntry.DataFile::path)
                .collect(Collectors.toSet());
        // A write that began before the last change of the fragments fails whatever Squire does.
        long since = Math.max(lastChangeMs(latest), clock.millis() - ABANDONED_AFTER.toMillis());
        Optional<Long> begunMs = dataset.files("data").entrySet().stream()
                .filter(file -> !named.contains(file.getKey()) && !FragmentEntry.isSquires(file.getKey()))
                .map(file -> file.getValue().modifiedMs())
                .filter(modifiedMs -> modifiedMs > since)
                .min(Long::compare);
        if (begunMs.isEmpty()) {
            return false;
        }
        long untilMs = Math.min(begunMs.get(), clock.millis()) + SHORT_WRITE.toMillis();
        while (versions.latestNumber() == latest.stamp().getVersion()) {
            if (clock.millis() >= untilMs) {
                return true;
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
        return false;
    }

    private long lastChangeMs(Manifest latest) throws IOException {
        Manifest version = latest;
        for (int read = 0; read < MAX_VERSIONS_READ && version.transaction().keepsFragments(); read++) {
            Optional<Manifest> earlier = versions.read(version.stamp().getVersion() - 1);
            if (earlier.isEmpty()) {
                break;
            }
            version = earlier.get();
        }
        return version.millis();
    }
}
