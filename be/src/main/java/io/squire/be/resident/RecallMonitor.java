package io.squire.be.resident;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.io.Closeable;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.OptionalDouble;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;

/** Repeats a sample of real searches over all partitions, in the background, and keeps what that shows of each index. Thread-safe. */
final class RecallMonitor implements Closeable {
    /** It rests so many times as long as it has worked, which takes 2% of one core. */
    private static final int REST = 49;

    private static final int MAX_INDEXES = 1000;

    private final InstantSource clock;
    private final Cache<CacheRequest.Subject, RecallSample> samples =
            CacheBuilder.newBuilder().maximumSize(MAX_INDEXES).build();
    private final ExecutorService sampler = Executors.newSingleThreadExecutor(new ThreadFactoryBuilder()
            .setDaemon(true)
            .setNameFormat("recall-sampler")
            .build());

    /** The latest possible time while a search is being repeated. */
    private final AtomicReference<Instant> due = new AtomicReference<>(Instant.MIN);

    RecallMonitor(InstantSource clock) {
        this.clock = clock;
    }

    RecallSample sample(CacheRequest.Subject index, String centroids) {
        RecallSample known = samples.getIfPresent(index);
        return known != null && known.centroids().equals(centroids) ? known : RecallSample.none(centroids);
    }

    OptionalDouble recall(CacheRequest.Subject index) {
        RecallSample known = samples.getIfPresent(index);
        return known == null ? OptionalDouble.empty() : known.recall();
    }

    /** If it is true, the caller must call {@link #measure}. */
    boolean claimTurn() {
        Instant next = due.get();
        return clock.instant().isAfter(next) && due.compareAndSet(next, Instant.MAX);
    }

    /** @param data what the search reads; it is closed afterwards */
    void measure(CacheRequest.Subject index, String centroids, Lease data, UnaryOperator<RecallSample> search) {
        sampler.execute(() -> {
            Instant start = clock.instant();
            try (data) {
                samples.put(index, search.apply(sample(index, centroids)));
            } finally {
                Instant now = clock.instant();
                due.set(now.plus(Duration.between(start, now).multipliedBy(REST)));
            }
        });
    }

    /** Of every table at or under a directory. */
    void forget(String directoryUri) {
        samples.asMap().keySet().removeIf(index -> index.isUnder(directoryUri));
    }

    @Override
    public void close() {
        sampler.shutdown();
    }
}
