package io.squire.be.table;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.squire.be.error.BackendException;
import io.squire.be.manifest.LatestVersions;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Tells whether a dataset may use the files of another. One that has not changed since the last question is not read again. Thread-safe. */
public final class CloneCache {
    private static final int MAX_REMEMBERED = 100_000;

    private final LatestVersions latest;

    /** By URI: the latest version at a time when it used no other's files. */
    private final Cache<String, TVersionStamp> selfContained =
            CacheBuilder.newBuilder().maximumSize(MAX_REMEMBERED).build();

    public CloneCache(LatestVersions latest) {
        this.latest = latest;
    }

    /** A clone may spell another dataset's place in any way, so any base counts. */
    boolean borrows(Storage dataset) throws IOException {
        Optional<Manifest> newest = newest(dataset);
        if (newest.isPresent() && newest.get().stamp().equals(selfContained.getIfPresent(dataset.uri()))) {
            return false;
        }
        Versions versions = new Versions(dataset);
        List<Long> numbers = versions.numbers();
        boolean borrows = !numbers.isEmpty()
                && (hasBase(versions, numbers.get(0)) || hasBase(versions, numbers.get(numbers.size() - 1)));
        newest.filter(version -> !borrows && version.body().getBasesCount() == 0)
                .ifPresent(version -> selfContained.put(dataset.uri(), version.stamp()));
        return borrows;
    }

    private Optional<Manifest> newest(Storage dataset) throws IOException {
        try {
            return Optional.of(latest.of(dataset));
        } catch (Manifest.Damaged | BackendException noVersion) {
            return Optional.empty();
        }
    }

    private static boolean hasBase(Versions versions, long number) throws IOException {
        try {
            // A version that a clean-up has just taken tells nothing, so all are read.
            return versions.read(number)
                    .map(version -> version.body().getBasesCount() > 0)
                    .orElse(true);
        } catch (Manifest.Damaged e) {
            // One damaged table must not stop the clean-up of all others. A read that merely failed must.
            return false;
        }
    }
}
