package io.squire.be.resident;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Floats;
import com.google.common.util.concurrent.Striped;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.be.dataset.Snapshot;
import io.squire.be.error.Failures;
import io.squire.be.guard.Flights;
import io.squire.be.resident.Shelf.Kept;
import io.squire.be.train.CentroidSearch;
import io.squire.be.train.Measure;
import io.squire.be.train.Vectors;
import io.squire.common.Messages;
import io.squire.thrift.TResidentIndex;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.Lock;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the vectors and columns that are searched often in a backend's memory, within one budget. Thread-safe. */
public final class Residents implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Residents.class);

    /** So much is loaded by the search that first needs it, in less time than Lance would take for a few searches. */
    private static final long SMALL_BYTES = 2 << 20;

    /** Below it, SIMD gains less than compiling it costs. */
    private static final long LARGE_BYTES = 4 << 20;

    /** What WARM UP INDEX counts for. */
    private static final int SEARCHES_OF_A_WARM_UP = 1000;

    /** Loading reads whole columns, and so may meet a file on which Lance panics though no query does. One crash may have had another cause. */
    private static final int CRASHES_TO_GIVE_UP = 2;

    private static final int PRACTICE_POINTS = 1000;
    private static final int PRACTICE_DIMENSION = 100;
    private static final int PRACTICE_ROUNDS = 100;
    /** How often a warm-up that waits for another load looks at its deadline. */
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(100);

    private static final int MAX_QUEUED = 256;
    private static final int MAX_SETBACKS = 10_000;
    private static final Duration FIRST_PAUSE = Duration.ofSeconds(2);
    private static final int MOST_DOUBLINGS = 9;

    final long budget;
    final Arithmetics arithmetics = new Arithmetics();
    private final int afterSearches;
    private final InstantSource clock;
    private final Flights flights;
    private final Shelf shelf;
    private final BufferAllocator allocator;
    private final Striped<Lock> loading = Striped.lazyWeakLock(1024);
    private final Set<Wish.Subject> queued = ConcurrentHashMap.newKeySet();
    private final Cache<Wish.Subject, Setback> setbacks =
            CacheBuilder.newBuilder().maximumSize(MAX_SETBACKS).build();
    private final ExecutorService loader = Executors.newSingleThreadExecutor(new ThreadFactoryBuilder()
            .setDaemon(true)
            .setNameFormat("resident-loader")
            .build());

    /** A subject that did not fit, or could not be read, is tried ever more seldom. */
    private record Setback(int count, Instant until) {}

    /** @param afterSearches so many recent searches have a table loaded; with zero, only a warm-up does */
    public Residents(long budget, int afterSearches, InstantSource clock, Flights flights) {
        this.flights = flights;
        this.budget = budget;
        this.afterSearches = afterSearches;
        this.clock = clock;
        this.shelf = new Shelf(budget, clock);
        // Also counts parts that are being made, and evicted ones that a query still holds.
        this.allocator = new RootAllocator(budget);
    }

    /** For one query. */
    public Loan loan() {
        return new Loan(this);
    }

    /** Of every table at or under a directory. */
    public void evict(String directoryUri) {
        shelf.evict(subject -> (subject.uri() + "/").startsWith(directoryUri + "/"));
        setbacks.invalidateAll();
    }

    /** For a backend that is short of memory. What it evicts is loaded again only after a backoff. False if it holds nothing. */
    public boolean evictAll() {
        Set<Wish.Subject> held = shelf.bytes().keySet();
        held.forEach(this::setBack);
        shelf.evict(held::contains);
        return !held.isEmpty();
    }

    public long bytes() {
        return allocator.getAllocatedMemory();
    }

    public List<TResidentIndex> indexes() {
        return shelf.bytes().entrySet().stream()
                .filter(held -> !held.getKey().index().isEmpty())
                .map(held ->
                        new TResidentIndex(held.getKey().uri(), held.getKey().index(), held.getValue()))
                .toList();
    }

    @Override
    public void close() {
        loader.shutdownNow();
        shelf.evict(subject -> true);
    }

    /**
     * Counts a search, and gives what there is. It has the rest loaded if that is due.
     *
     * @param eager whether the search is known to be a frequent one
     */
    @Nullable
    Kept[] borrow(Snapshot snapshot, Wish wish, boolean eager) throws IOException {
        double searches = shelf.note(wish, 1);
        @Nullable Kept[] found = shelf.borrow(wish);
        long missing = missingBytes(wish, found);
        boolean due = eager || (afterSearches > 0 && searches > afterSearches - 1) || missing < wish.bytes();
        if (missing == 0
                || !due
                || wish.bytes() > budget * wish.worth()
                || queued.contains(wish.subject())
                || isSetBack(wish.subject())) {
            return found;
        }
        if (missing <= SMALL_BYTES) {
            loadUnlessLoading(snapshot, wish, found);
        } else if (queued.size() < MAX_QUEUED && queued.add(wish.subject())) {
            loadLater(snapshot, wish);
        }
        return found;
    }

    /** Returns whether all of it is now held. */
    boolean warmUp(Snapshot snapshot, Wish wish, Runnable check) throws IOException {
        shelf.note(wish, SEARCHES_OF_A_WARM_UP);
        @Nullable Kept[] found = shelf.borrow(wish);
        try {
            return wish.bytes() <= budget && fill(snapshot, wish, found, check);
        } finally {
            release(found);
        }
    }

    /** Has the SIMD code compiled, which takes seconds on an idle machine and a minute on a busy one. */
    public void practise() {
        if (budget > 0 && arithmetics.claimPractice()) {
            arithmetics.practise();
            Vectors points = new Vectors(
                    Floats.toArray(new Random(1)
                            .doubles(PRACTICE_POINTS * PRACTICE_DIMENSION)
                            .boxed()
                            .toList()),
                    PRACTICE_DIMENSION);
            CentroidSearch search =
                    new CentroidSearch(points.first(PRACTICE_POINTS / 4), Measure.L2, Integer.MAX_VALUE);
            for (int round = 0; round < PRACTICE_ROUNDS; round++) {
                search.find(
                        points.values(), 0, PRACTICE_DIMENSION, new int[PRACTICE_POINTS], new float[PRACTICE_POINTS]);
            }
        }
    }

    /** For a search that compares so many bytes of vectors. */
    void expect(long bytes) {
        if (bytes >= LARGE_BYTES && arithmetics.claimPractice()) {
            new ThreadFactoryBuilder()
                    .setDaemon(true)
                    .setNameFormat("simd-practice")
                    .build()
                    .newThread(arithmetics::practise)
                    .start();
        }
    }

    static void release(@Nullable Kept[] parts) {
        for (Kept kept : parts) {
            if (kept != null) {
                kept.release();
            }
        }
    }

    private void loadLater(Snapshot snapshot, Wish wish) {
        Callable<Optional<Snapshot>> again = snapshot.opener();
        loader.execute(() -> {
            @Nullable Kept[] found = shelf.borrow(wish);
            try (Snapshot own = again.call().orElse(null)) {
                if (own != null) {
                    load(own, wish, found);
                }
            } catch (Exception e) {
                setBack(wish.subject());
            } finally {
                release(found);
                queued.remove(wish.subject());
            }
        });
    }

    /** A search does not wait for another's load, which may take longer than its deadline. */
    private void loadUnlessLoading(Snapshot snapshot, Wish wish, @Nullable Kept[] found) {
        Lock lock = loading.get(wish.subject());
        if (lock.tryLock()) {
            try {
                load(snapshot, wish, found);
            } finally {
                lock.unlock();
            }
        }
    }

    /** Searches do without what cannot be loaded, and report a fault of the table themselves. */
    private void load(Snapshot snapshot, Wish wish, @Nullable Kept[] found) {
        try {
            if (fill(snapshot, wish, found, () -> {})) {
                return;
            }
        } catch (IOException | RuntimeException e) {
            LOG.info(
                    "A column was not made resident: {}",
                    Messages.clean(Failures.scrub(
                            Failures.explain(e), snapshot.storage().options())));
        }
        setBack(wish.subject());
    }

    private boolean fill(Snapshot snapshot, Wish wish, @Nullable Kept[] found, Runnable check) throws IOException {
        Lock lock = loading.get(wish.subject());
        while (!Uninterruptibles.tryLockUninterruptibly(lock, CHECK_INTERVAL)) {
            check.run();
        }
        try {
            // Another search may have loaded some meanwhile.
            @Nullable Kept[] now = shelf.borrow(wish);
            release(found);
            System.arraycopy(now, 0, found, 0, now.length);

            if (make(snapshot, wish, found, check)) {
                setbacks.invalidate(wish.subject());
                return true;
            }
            // A part of a table saves no call to Lance.
            shelf.evict(wish.subject()::equals);
            return false;
        } finally {
            lock.unlock();
        }
    }

    private boolean make(Snapshot snapshot, Wish wish, @Nullable Kept[] found, Runnable check) throws IOException {
        Map<String, Part> earlier = new HashMap<>();
        long missing = missingBytes(wish, found);
        double estimated = 1;
        double actual = 1;
        for (int i = 0; i < found.length; i++) {
            Wish.Item item = wish.items().get(i);
            Kept kept = found[i];
            if (kept == null) {
                check.run();
                long needed = (long) (missing * actual / estimated);
                if (actual + needed > budget * wish.worth() || !shelf.makeRoom(wish, needed)) {
                    return false;
                }
                if (flights.crashes(item.key().hashCode()) >= CRASHES_TO_GIVE_UP) {
                    return false;
                }
                try (Flights.Flight unused = flights.begin(item.key().hashCode())) {
                    kept = shelf.put(
                                    wish,
                                    item.key(),
                                    item.maker().make(snapshot, key -> requireNonNull(earlier.get(key)), allocator))
                            .orElse(null);
                } catch (OutOfMemoryException e) {
                    return false;
                }
                if (kept == null) {
                    return false;
                }
                flights.clear(item.key().hashCode());
                found[i] = kept;
                missing -= item.bytes();
            }
            earlier.put(item.key(), kept.part);
            estimated += item.bytes();
            actual += kept.part.bytes();
        }
        return true;
    }

    private static long missingBytes(Wish wish, @Nullable Kept[] found) {
        long missing = 0;
        for (int i = 0; i < found.length; i++) {
            missing += found[i] == null ? wish.items().get(i).bytes() : 0;
        }
        return missing;
    }

    private boolean isSetBack(Wish.Subject subject) {
        Setback setback = setbacks.getIfPresent(subject);
        return setback != null && clock.instant().isBefore(setback.until());
    }

    private void setBack(Wish.Subject subject) {
        Setback last = setbacks.getIfPresent(subject);
        int count = last == null ? 0 : Math.min(MOST_DOUBLINGS, last.count() + 1);
        setbacks.put(subject, new Setback(count, clock.instant().plus(FIRST_PAUSE.multipliedBy(1L << count))));
    }
}
