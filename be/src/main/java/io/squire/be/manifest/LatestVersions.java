package io.squire.be.manifest;

import com.google.common.base.Ticker;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.storage.Storage;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.util.Optional;

/** Finds a dataset's latest version. While its directory of versions shows no change, that takes no listing. Thread-safe. */
public final class LatestVersions {
    private static final long MAX_BYTES = 32 << 20;

    private final Ticker ticker;
    private final Cache<String, Seen> seen = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(MAX_BYTES)
            .<String, Seen>weigher((uri, last) ->
                    Ints.saturatedCast(2 * last.latest().manifest().size() + 1024))
            .build();

    private final Cache<Listed, Manifest> listed = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(MAX_BYTES)
            .<Listed, Manifest>weigher((key, manifest) -> Ints.saturatedCast(2 * manifest.size() + 1024))
            .build();

    /**
     * One listing.
     *
     * @param sinceNanos when the directory was first seen with this mark
     * @param file set if the listing came so long after that, that any later change must give another mark
     */
    private record Seen(
            Storage.Mark directory,
            long sinceNanos,
            Versions.Located latest,
            Optional<Storage.Mark> file,
            boolean reliable) {}

    private record Listed(String uri, Storage.Tagged file) {}

    public LatestVersions(Ticker ticker) {
        this.ticker = ticker;
    }

    @CanIgnoreReturnValue
    public Manifest of(Storage dataset) throws IOException {
        Optional<Storage.Mark> directory = dataset.mark(Versions.DIRECTORY);
        if (directory.isEmpty()) {
            return byTag(dataset);
        }
        Seen last = seen.getIfPresent(dataset.uri());
        if (last != null && holds(last, directory, dataset)) {
            return last.latest().manifest();
        }
        long now = ticker.read();
        long since = last != null && last.directory().equals(directory.get()) ? last.sinceNanos() : now;
        Versions.Located latest = new Versions(dataset).locateLatest();
        boolean settled = now - since >= directory.get().blur().toNanos();
        boolean reliable = (last == null || last.reliable()) && (!settled || dataset.keepsMarks());
        seen.put(
                dataset.uri(),
                new Seen(
                        directory.get(),
                        since,
                        latest,
                        settled && reliable ? dataset.mark(latest.path()) : Optional.empty(),
                        reliable));
        return latest.manifest();
    }

    /** True only if this certainly is the latest version. It lists nothing. */
    public boolean isUnchanged(Storage dataset, TVersionStamp stamp) throws IOException {
        Seen last = seen.getIfPresent(dataset.uri());
        return last != null
                && last.latest().manifest().stamp().equals(stamp)
                && holds(last, dataset.mark(Versions.DIRECTORY), dataset);
    }

    /** An object store's listing also tells whether the newest manifest is one that was read before. */
    private Manifest byTag(Storage dataset) throws IOException {
        Versions versions = new Versions(dataset);
        Listed key = versions.newest()
                .filter(file -> file.tag() != null)
                .map(file -> new Listed(dataset.uri(), file))
                .orElse(null);
        Manifest manifest = key == null ? null : listed.getIfPresent(key);
        if (key != null && manifest == null) {
            manifest = Manifest.read(
                            dataset, Versions.DIRECTORY + "/" + key.file().name())
                    .orElse(null);
            if (manifest != null) {
                listed.put(key, manifest);
            }
        }
        return manifest == null ? versions.latest() : manifest;
    }

    private static boolean holds(Seen last, Optional<Storage.Mark> directory, Storage dataset) throws IOException {
        return last.file().isPresent()
                && directory.equals(Optional.of(last.directory()))
                && dataset.mark(last.latest().path()).equals(last.file());
    }
}
