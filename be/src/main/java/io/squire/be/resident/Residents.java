package io.squire.be.resident;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Floats;
import com.google.common.util.concurrent.Striped;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.be.error.Failures;
import io.squire.be.guard.CrashLog;
import io.squire.be.lance.Snapshot;
import io.squire.be.resident.ResidentCache.Entry;
import io.squire.be.train.CentroidSearch;
import io.squire.be.train.Metric;
import io.squire.be.train.Vectors;
import io.squire.common.Messages;
import io.squire.thrift.TResidentIndex;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when the vectors, terms and columns that are searched often are loaded, into memory or as segments on disk. Thread-safe. */
public final class Residents implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Residents.class);

    /** So much is loaded by the search that first needs it, in less time than Lance would take for a few searches. */
    private static final long SMALL_BYTES = 2 << 20;

    /** Below it, SIMD gains less than compiling it costs. */
    private static final long LARGE_BYTES = 4 << 20;

    /** What WARM UP INDEX counts for. */
    private static final int SEARCHES_OF_A_WARM_UP = 1000;

    private static final Duration EXPIRY_INTERVAL = Duration.ofMinutes(10);

    private static final int WARM_UP_POINTS = 1000;
    private static final int WARM_UP_DIMENSION = 100;
    private static final int WARM_UP_ROUNDS = 100;
    /** How often a warm-up that waits for another load looks at its deadline. */
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(100);

    private static final int MAX_QUEUED = 256;
    private static final int MAX_BACKOFFS = 10_000;
    private static final Duration FIRST_PAUSE = Duration.ofSeconds(2);
    private static final int MOST_DOUBLINGS = 9;

    final long budget;
    final SearchKernels kernels = new SearchKernels();
    final RecallMonitor recalls;
    private final SegmentCache segments;
    private final int afterSearches;
    private final InstantSource clock;

    private final ResidentCache cache;
    private final PartLoader parts;
    private final Striped<Lock> loading = Striped.lazyWeakLock(1024);
    private final Set<CacheRequest.Subject> queued = ConcurrentHashMap.newKeySet();
    private final Set<Preparation> preparing = ConcurrentHashMap.newKeySet();
    private final Cache<CacheRequest.Subject, Backoff> backoffs =
            CacheBuilder.newBuilder().maximumSize(MAX_BACKOFFS).build();
    private final ScheduledExecutorService loader =
            Executors.newSingleThreadScheduledExecutor(new ThreadFactoryBuilder()
                    .setDaemon(true)
                    .setNameFormat("resident-loader")
                    .build());

    private record Preparation(String uri, boolean vacuumed) {}

    /** A subject that did not fit, or could not be read, is tried ever more seldom. */
    private record Backoff(int count, Instant until) {}

    /** @param afterSearches so many recent searches have a table loaded; with zero, only a warm-up does */
    @SuppressWarnings("FutureReturnValueIgnored") // It runs until the executor is shut down.
    public Residents(long budget, SegmentCache segments, int afterSearches, InstantSource clock, CrashLog crashLog) {
        this.budget = budget;
        this.afterSearches = afterSearches;
        this.clock = clock;
        this.segments = segments;
        this.recalls = new RecallMonitor(clock);
        this.cache = new ResidentCache(budget, clock);
        this.parts = new PartLoader(budget, cache, segments, crashLog);
        if (segments.limit() > 0) {
            loader.scheduleWithFixedDelay(
                    () -> {
                        cache.discardIdleSegments(SegmentCache.EXPIRY);
                        segments.expire();
                    },
                    EXPIRY_INTERVAL.toMinutes(),
                    EXPIRY_INTERVAL.toMinutes(),
                    TimeUnit.MINUTES);
        }
    }

    /** For a process that keeps nothing resident. */
    public static Residents none() {
        return new Residents(0, SegmentCache.none(), 0, InstantSource.fixed(Instant.EPOCH), CrashLog.none());
    }

    /** For one query. */
    public Lease lease() {
        return new Lease(this);
    }

    /** Of every table at or under a directory. */
    public void evict(String directoryUri) {
        cache.discard(subject -> subject.isUnder(directoryUri));
        segments.deleteClosed(directoryUri);
        recalls.forget(directoryUri);
        backoffs.invalidateAll();
    }

    /**
     * After a job: loads in the background what the latest version needs of the table's resident indexes and columns.
     *
     * @param vacuumed whether to delete all that only earlier versions need
     */
    public void prepare(String uri, Callable<Snapshot> latest, boolean vacuumed) {
        if (vacuumed) {
            segments.deleteClosed(uri);
        }
        Preparation task = new Preparation(uri, vacuumed);
        if (cache.renewals(uri).isEmpty() || preparing.size() >= MAX_QUEUED || !preparing.add(task)) {
            return;
        }
        loader.execute(() -> {
            preparing.remove(task);
            try (Snapshot snapshot = latest.call()) {
                for (Map.Entry<CacheRequest.Subject, CacheRequest.Renewal> held :
                        cache.renewals(uri).entrySet()) {
                    renew(snapshot, held.getKey(), held.getValue().of(snapshot), vacuumed);
                }
            } catch (Exception e) {
                // The next search loads what it needs, and reports a fault of the table.
            }
        });
    }

    private void renew(Snapshot latest, CacheRequest.Subject subject, Optional<CacheRequest> wanted, boolean vacuumed) {
        wanted.filter(request ->
                        cache.note(request, 0) >= 1 && !isBackingOff(subject) && parts.canHold(latest, request))
                .ifPresent(request -> {
                    @Nullable Entry[] found = cache.borrow(request);
                    try {
                        load(latest, request, found, Long.MAX_VALUE);
                    } finally {
                        release(found);
                    }
                });
        if (vacuumed || wanted.isEmpty()) {
            cache.discardBeside(
                    subject,
                    wanted.stream()
                            .flatMap(request -> request.items().stream())
                            .map(CacheRequest.Item::key)
                            .collect(Collectors.toSet()),
                    latest.layout().stamp().getTimestamp_nanos());
        }
    }

    /** For a backend that is short of memory. What it evicts is loaded again only after a backoff. False if it holds nothing. */
    public boolean evictAll() {
        Set<CacheRequest.Subject> held = cache.bytes().keySet();
        held.forEach(this::backOff);
        cache.evict(held::contains);
        return !held.isEmpty();
    }

    public long bytes() {
        return parts.allocatedBytes();
    }

    public List<TResidentIndex> indexes() {
        Map<CacheRequest.Subject, Long> mapped = cache.bytes(part -> part.bytes() - part.memoryBytes());
        return cache.bytes().entrySet().stream()
                .filter(held -> !held.getKey().index().isEmpty())
                .map(held -> {
                    TResidentIndex index = new TResidentIndex(
                                    held.getKey().uri(), held.getKey().index(), held.getValue())
                            .setSegment_bytes(Math.min(held.getValue(), mapped.getOrDefault(held.getKey(), 0L)));
                    recalls.recall(held.getKey()).ifPresent(index::setRecall);
                    return index;
                })
                .toList();
    }

    @Override
    public void close() {
        loader.shutdownNow();
        recalls.close();
        cache.evict(subject -> true);
    }

    /**
     * Counts a search, and gives what there is. It has the rest loaded if that is due.
     *
     * @param eager whether the search is known to be a frequent one
     */
    @Nullable
    Entry[] borrow(Snapshot snapshot, CacheRequest request, boolean eager) throws IOException {
        double searches = cache.note(request, 1);
        @Nullable Entry[] found = cache.borrow(request);
        if (!Arrays.asList(found).contains(null)
                || queued.contains(request.subject())
                || isBackingOff(request.subject())
                || !parts.canHold(snapshot, request)) {
            return found;
        }
        long cost = parts.cost(request, found);
        // What is partly held or stored was searched often before.
        if (!eager && !(afterSearches > 0 && searches > afterSearches - 1) && cost == request.bytes()) {
            return found;
        }
        if (cost <= SMALL_BYTES) {
            loadUnlessLoading(snapshot, request, found);
        } else if (queued.size() < MAX_QUEUED && queued.add(request.subject())) {
            loadLater(snapshot, request);
        }
        return found;
    }

    /** See {@link ResidentCache#borrowWith}. */
    Entry[] borrowWith(CacheRequest request, Set<String> members) {
        return cache.borrowWith(request, members);
    }

    /** Returns whether all of it is now held. */
    boolean warmUp(Snapshot snapshot, CacheRequest request, Runnable check) throws IOException {
        cache.note(request, SEARCHES_OF_A_WARM_UP);
        @Nullable Entry[] found = cache.borrow(request);
        try {
            return parts.canHold(snapshot, request) && fill(snapshot, request, found, Long.MAX_VALUE, check);
        } finally {
            release(found);
        }
    }

    /** Has the SIMD code compiled, which takes seconds on an idle machine and a minute on a busy one. */
    public void warmUpKernel() {
        if (budget > 0 && kernels.claimWarmUp()) {
            kernels.warmUpKernel();
            Vectors points = new Vectors(
                    Floats.toArray(new Random(1)
                            .doubles(WARM_UP_POINTS * WARM_UP_DIMENSION)
                            .boxed()
                            .toList()),
                    WARM_UP_DIMENSION);
            CentroidSearch search = new CentroidSearch(points.first(WARM_UP_POINTS / 4), Metric.L2, Integer.MAX_VALUE);
            for (int round = 0; round < WARM_UP_ROUNDS; round++) {
                search.find(points.values(), 0, WARM_UP_DIMENSION, new int[WARM_UP_POINTS], new float[WARM_UP_POINTS]);
            }
        }
    }

    /** For a search that compares so many bytes of vectors. */
    void expect(long bytes) {
        if (bytes >= LARGE_BYTES && kernels.claimWarmUp()) {
            new ThreadFactoryBuilder()
                    .setDaemon(true)
                    .setNameFormat("simd-warm-up")
                    .build()
                    .newThread(kernels::warmUpKernel)
                    .start();
        }
    }

    static void release(@Nullable Entry[] parts) {
        for (Entry entry : parts) {
            if (entry != null) {
                entry.release();
            }
        }
    }

    private void loadLater(Snapshot snapshot, CacheRequest request) {
        Callable<Optional<Snapshot>> again = snapshot.opener();
        loader.execute(() -> {
            @Nullable Entry[] found = cache.borrow(request);
            try (Snapshot own = again.call().orElse(null)) {
                if (own != null) {
                    load(own, request, found, Long.MAX_VALUE);
                }
            } catch (Exception e) {
                backOff(request.subject());
            } finally {
                release(found);
                queued.remove(request.subject());
            }
        });
    }

    /** A search does not wait for another's load, which may take longer than its deadline. */
    private void loadUnlessLoading(Snapshot snapshot, CacheRequest request, @Nullable Entry[] found) {
        Lock lock = loading.get(request.subject());
        if (lock.tryLock()) {
            try {
                load(snapshot, request, found, 2 * SMALL_BYTES);
            } finally {
                lock.unlock();
            }
        }
    }

    /** Searches do without what cannot be loaded, and report a fault of the table themselves. */
    private void load(Snapshot snapshot, CacheRequest request, @Nullable Entry[] found, long mostCost) {
        try {
            if (fill(snapshot, request, found, mostCost, () -> {})) {
                return;
            }
        } catch (IOException | RuntimeException e) {
            LOG.info(
                    "A column was not made resident: {}",
                    Messages.clean(Failures.scrub(
                            Failures.explain(e), snapshot.storage().options())));
        }
        backOff(request.subject());
    }

    private boolean fill(
            Snapshot snapshot, CacheRequest request, @Nullable Entry[] found, long mostCost, Runnable check)
            throws IOException {
        Lock lock = loading.get(request.subject());
        while (!Uninterruptibles.tryLockUninterruptibly(lock, CHECK_INTERVAL)) {
            check.run();
        }
        try {
            // Another search may have loaded some meanwhile.
            @Nullable Entry[] now = cache.borrow(request);
            release(found);
            System.arraycopy(now, 0, found, 0, now.length);

            if (parts.load(snapshot, request, found, mostCost, check)) {
                backoffs.invalidate(request.subject());
                return true;
            }
            // A part of a table saves no call to Lance.
            cache.evict(request.subject()::equals);
            return false;
        } finally {
            lock.unlock();
        }
    }

    private boolean isBackingOff(CacheRequest.Subject subject) {
        Backoff backoff = backoffs.getIfPresent(subject);
        return backoff != null && clock.instant().isBefore(backoff.until());
    }

    private void backOff(CacheRequest.Subject subject) {
        Backoff last = backoffs.getIfPresent(subject);
        int count = last == null ? 0 : Math.min(MOST_DOUBLINGS, last.count() + 1);
        backoffs.put(subject, new Backoff(count, clock.instant().plus(FIRST_PAUSE.multipliedBy(1L << count))));
    }
}
