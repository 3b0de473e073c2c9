package io.squire.be.dataset;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.squire.be.error.BackendException;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TVersionSelector;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;
import org.lance.ReadOptions;
import org.lance.Session;

/**
 * Opens datasets for reading. Every open goes to storage; only Lance's caches of index and file data stay warm, and
 * those only while the path holds the same dataset. Thread-safe.
 */
public final class Datasets implements AutoCloseable {
    private static final long METADATA_CACHE_BYTES = 64 << 20;
    private static final int ATTEMPTS = 3;

    private final BufferAllocator allocator;
    private final long indexCacheBytes;
    private final Cache<Key, Warm> warm;

    /** A cached reader keeps the credentials that it was opened with. */
    private record Key(String uri, Map<String, String> options) {}

    public Datasets(BufferAllocator allocator, int maxWarm, long indexCacheBytes) {
        this.allocator = allocator;
        this.indexCacheBytes = indexCacheBytes;
        this.warm = CacheBuilder.newBuilder()
                .concurrencyLevel(1)
                .maximumSize(maxWarm)
                .<Key, Warm>removalListener(
                        removed -> requireNonNull(removed.getValue()).close())
                .build();
    }

    public Snapshot open(Storage dataset, @Nullable TVersionSelector selector) throws IOException {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            TimeTravel.Target target =
                    new TimeTravel(dataset, this).find(selector == null ? new TVersionSelector() : selector);
            Key key = new Key(target.storage().uri(), target.storage().options());
            Warm caches = warm.asMap()
                    .computeIfAbsent(key, absent -> new Warm(target.manifest().stamp()));
            Optional<Snapshot> snapshot = caches.open(target);
            if (snapshot.isPresent()) {
                return snapshot.get();
            }
            warm.asMap().remove(key, caches);
        }
        throw new BackendException(
                TStatusCode.STALE_SNAPSHOT, "The dataset keeps being recreated while it is opened; try again");
    }

    /** Drops the caches of every dataset at or under a directory. */
    public void refresh(Storage directory) {
        warm.asMap().keySet().removeIf(key -> (key.uri() + "/").startsWith(directory.uri() + "/"));
    }

    @Override
    public void close() {
        warm.invalidateAll();
    }

    /** The caches of one dataset. Open handles keep them alive natively after they are closed here. */
    private final class Warm {
        private final Session session = Session.builder()
                .indexCacheSizeBytes(indexCacheBytes)
                .metadataCacheSizeBytes(METADATA_CACHE_BYTES)
                .build();
        /** The newest version that went into the caches. While storage has it, the dataset is the same. */
        private TVersionStamp witness;

        Warm(TVersionStamp witness) {
            this.witness = witness;
        }

        /** Empty if these caches must not be used. */
        synchronized Optional<Snapshot> open(TimeTravel.Target target) throws IOException {
            TVersionStamp stamp = target.manifest().stamp();
            if (session.isClosed() || !(stamp.equals(witness) || new Versions(target.storage()).holds(witness))) {
                return Optional.empty();
            }
            if (stamp.getVersion() > witness.getVersion()) {
                witness = stamp;
            }
            return Snapshot.open(
                    target.storage(), target.manifest(), allocator, new ReadOptions.Builder().setSession(session));
        }

        synchronized void close() {
            session.close();
        }
    }
}
