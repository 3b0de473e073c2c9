package io.squire.be.commit;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.error.BackendException;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import io.squire.thrift.TStatusCode;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Deletes the index segments and rewritten data files that no version of their dataset refers to. */
public final class Discarder {
    private final InstantSource clock;

    public Discarder(InstantSource clock) {
        this.clock = clock;
    }

    /**
     * Returns the bytes deleted, by UUID.
     *
     * @param since a version from before the segments were built; older ones cannot refer to them
     */
    @CanIgnoreReturnValue
    public Map<String, Long> discard(Storage dataset, List<String> uuids, long since, Instant deadline)
            throws IOException {
        Set<String> orphans = new TreeSet<>();
        for (String uuid : uuids) {
            if (dataset.isDirectory(IndexEntry.directory(uuid)) || dataset.exists(FragmentEntry.path(uuid))) {
                orphans.add(uuid);
            }
        }
        // Older versions count too, since time travel and restore reach them.
        Versions versions = new Versions(dataset);
        List<Long> all = versions.numbers();
        // A dataset that was recreated may have started its numbers again.
        long oldest = all.contains(since) ? since : 0;
        for (Iterator<Long> numbers =
                        all.stream().filter(number -> number >= oldest).iterator();
                numbers.hasNext() && !orphans.isEmpty(); ) {
            if (clock.instant().isAfter(deadline)) {
                throw new BackendException(TStatusCode.TIMEOUT, "Reading the dataset's versions took too long");
            }
            versions.read(numbers.next()).ifPresent(manifest -> {
                manifest.indexes().forEach(index -> orphans.remove(index.uuid()));
                manifest.fragments()
                        .forEach(fragment -> fragment.files()
                                .forEach(file ->
                                        orphans.removeIf(uuid -> file.path().startsWith(uuid))));
            });
        }
        Map<String, Long> removed = new TreeMap<>();
        for (String uuid : orphans) {
            Map<String, Long> sizes = dataset.sizes(IndexEntry.directory(uuid));
            if (dataset.exists(FragmentEntry.path(uuid))) {
                sizes.put("", dataset.sizes("data").getOrDefault(FragmentEntry.fileName(uuid), 0L));
                dataset.delete(FragmentEntry.path(uuid));
            }
            dataset.delete(IndexEntry.directory(uuid));
            if (!sizes.isEmpty()) {
                removed.put(
                        uuid, sizes.values().stream().mapToLong(Long::longValue).sum());
            }
        }
        return removed;
    }
}
