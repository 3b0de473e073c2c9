package io.squire.be.dataset;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.squire.be.error.BackendException;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TVersionSelector;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Opens datasets for reading. Every open reads the version's manifest from storage; handles and Lance's caches stay
 * warm only while the path holds the same dataset. Thread-safe.
 */
public final class Datasets implements AutoCloseable {

    private static final int ATTEMPTS = 3;

    private final BufferAllocator allocator;
    private final long indexCacheBytes;
    private final Cache<Key, WarmDataset> warm;
    private final NamespaceManifest namespaces = new NamespaceManifest();

    /** A cached reader keeps the credentials that it was opened with. */
    private record Key(String uri, Map<String, String> options) {}

    public Datasets(BufferAllocator allocator, int maxWarm, long indexCacheBytes) {
        this.allocator = allocator;
        this.indexCacheBytes = indexCacheBytes;
        this.warm = CacheBuilder.newBuilder()
                .concurrencyLevel(1)
                .maximumSize(maxWarm)
                .<Key, WarmDataset>removalListener(
                        removed -> requireNonNull(removed.getValue()).close())
                .build();
    }

    public Snapshot open(Storage dataset, @Nullable TVersionSelector selector) throws IOException {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            TimeTravel.Target target =
                    new TimeTravel(dataset, this).find(selector == null ? new TVersionSelector() : selector);
            Key key = new Key(target.storage().uri(), target.storage().options());
            WarmDataset caches =
                    warm.asMap().computeIfAbsent(key, absent -> new WarmDataset(allocator, indexCacheBytes, target));
            Optional<Snapshot> snapshot = open(caches, target);
            if (snapshot.isPresent()) {
                return snapshot.get();
            }
            warm.asMap().remove(key, caches);
        }
        throw new BackendException(
                TStatusCode.STALE_SNAPSHOT, "The dataset keeps being recreated while it is opened; try again");
    }

    public long warmCount() {
        return warm.size();
    }

    /** Drops the caches of every dataset at or under a directory. */
    public void refresh(String directoryUri) {
        warm.asMap().keySet().removeIf(key -> (key.uri() + "/").startsWith(directoryUri + "/"));
    }

    @Override
    public void close() {
        warm.invalidateAll();
    }

    /** The rows of a warehouse's own record of its namespaces. */
    List<NamespaceManifest.Row> recorded(Storage warehouse, int maxRows) throws IOException {
        try (Snapshot snapshot = open(warehouse.child(NamespaceManifest.DIRECTORY), null)) {
            return namespaces.rows(snapshot, maxRows);
        }
    }

    /** Also empty if the version went away between the reading of its manifest and Lance's own. */
    private static Optional<Snapshot> open(WarmDataset caches, TimeTravel.Target target) throws IOException {
        try {
            return caches.open(target);
        } catch (IOException | RuntimeException e) {
            if (new Versions(target.storage()).holds(target.manifest().stamp())) {
                throw e;
            }
            return Optional.empty();
        }
    }
}
