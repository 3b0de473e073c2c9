package io.squire.be.lance;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ticker;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import io.squire.be.error.BackendException;
import io.squire.be.manifest.LatestVersions;
import io.squire.be.manifest.Manifest;
import io.squire.be.segment.DataPages;
import io.squire.be.segment.SegmentFormats;
import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TVersionSelector;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Opens datasets for reading. Every open asks storage for the version; handles and Lance's caches stay
 * warm only while the path holds the same dataset. Thread-safe.
 */
public final class Datasets implements AutoCloseable {

    private static final int ATTEMPTS = 8;
    private static final int MAX_FOUND = 10_000;
    private static final Duration FOUND_FOR = Duration.ofSeconds(5);

    private static final long WORKER_INDEX_CACHE_BYTES = 1 << 30;

    private final LatestVersions latest = new LatestVersions(Ticker.systemTicker());
    private final BufferAllocator allocator;
    private final Handles handles;
    private final SegmentFormats formats;
    private final DataPages pages = new DataPages();
    private final DerivedCache derived = new DerivedCache(Runtime.getRuntime().maxMemory() / 8);
    private final DerivedCache pageOrders =
            new DerivedCache(Runtime.getRuntime().maxMemory() / 32);
    private final DerivedCache writeCache =
            new DerivedCache(Runtime.getRuntime().maxMemory() / 8);
    private final long indexCacheBytes;
    private final Cache<Key, WarmDataset> warm;
    private final Multiset<Reading> reading = ConcurrentHashMultiset.create();

    private final Set<String> foundOfLate = Collections.newSetFromMap(CacheBuilder.newBuilder()
            .maximumSize(MAX_FOUND)
            .expireAfterWrite(FOUND_FOR)
            .<String, Boolean>build()
            .asMap());

    private record Reading(String uri, long version) {}

    /** A cached reader keeps the credentials that it was opened with. */
    private record Key(String uri, Map<String, String> options) {}

    /** @param scratch a local directory that nothing else uses */
    public Datasets(BufferAllocator allocator, InstantSource clock, Path scratch, int maxWarm, long indexCacheBytes) {
        this.allocator = allocator;
        this.handles = new Handles(allocator, scratch);
        this.formats = new SegmentFormats(clock);
        this.indexCacheBytes = indexCacheBytes;
        this.warm = CacheBuilder.newBuilder()
                .concurrencyLevel(1)
                .maximumSize(maxWarm)
                .<Key, WarmDataset>removalListener(
                        removed -> requireNonNull(removed.getValue()).retire())
                .build();
    }

    /** For a worker: one version, with empty caches of its own. */
    public static Snapshot alone(Storage dataset, Manifest manifest, BufferAllocator allocator) throws IOException {
        Storage scratch = new LocalStorage(Files.createTempDirectory("views"));
        // Nothing that it remembers can grow old within one task.
        Datasets own = new Datasets(
                allocator, InstantSource.fixed(Instant.EPOCH), Path.of(scratch.uri()), 1, WORKER_INDEX_CACHE_BYTES);
        Closeable end = () -> {
            own.close();
            scratch.delete("");
        };
        try {
            return own.open(dataset, manifest, end).orElseThrow();
        } catch (IOException | RuntimeException e) {
            end.close();
            throw e;
        }
    }

    public Snapshot open(Storage dataset, @Nullable TVersionSelector selector) throws IOException {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            VersionResolver.Target target =
                    new VersionResolver(dataset, this).find(selector == null ? new TVersionSelector() : selector);
            Reading held = new Reading(
                    target.storage().uri(), target.manifest().stamp().getVersion());
            Optional<Snapshot> snapshot = open(target.storage(), target.manifest(), () -> reading.remove(held));
            if (snapshot.isPresent()) {
                reading.add(held);
                return snapshot.get();
            }
        }
        throw new BackendException(
                TStatusCode.STALE_SNAPSHOT, "The dataset keeps being recreated while it is opened; try again");
    }

    /** Those that a clean-up must leave. */
    public List<Long> openVersions(String uri) {
        return reading.elementSet().stream()
                .filter(held -> held.uri().equals(uri))
                .map(Reading::version)
                .toList();
    }

    public LatestVersions latest() {
        return latest;
    }

    public SegmentFormats formats() {
        return formats;
    }

    public DataPages pages() {
        return pages;
    }

    public BufferAllocator allocator() {
        return allocator;
    }

    /** The URIs that a whole look-up of their name has led to in the last seconds. */
    public Set<String> foundOfLate() {
        return foundOfLate;
    }

    DerivedCache derived() {
        return derived;
    }

    /** For the keys and the deleted rows of fragments, apart from what searches need. */
    public DerivedCache writeCache() {
        return writeCache;
    }

    DerivedCache pageOrders() {
        return pageOrders;
    }

    public long warmCount() {
        return warm.size();
    }

    /** Drops the caches of every dataset at or under a directory. */
    public void dropCaches(String directoryUri, boolean keepIndexes) {
        warm.asMap().forEach((key, caches) -> {
            if ((key.uri() + "/").startsWith(directoryUri + "/")) {
                if (keepIndexes) {
                    caches.closeVersions();
                } else {
                    warm.invalidate(key);
                }
            }
        });
    }

    @Override
    public void close() {
        warm.invalidateAll();
    }

    /** Empty if the dataset's caches had to be dropped, so that the next attempt gets new ones. */
    Optional<Snapshot> open(Storage dataset, Manifest manifest, Closeable afterwards) throws IOException {
        Key key = new Key(dataset.uri(), dataset.options());
        WarmDataset caches = warm.asMap().computeIfAbsent(key, absent -> new WarmDataset(handles, indexCacheBytes));
        Optional<Snapshot.Facts> facts = caches.enter(dataset, manifest, pages);
        if (facts.isEmpty()) {
            warm.asMap().remove(key, caches);
        }
        return facts.map(version -> new Snapshot(version, caches, this, afterwards));
    }

    /** False if there were none. */
    public boolean dropAll() {
        boolean any = warm.size() > 0;
        warm.invalidateAll();
        return any;
    }
}
