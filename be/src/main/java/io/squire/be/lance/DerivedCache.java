package io.squire.be.lance;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import java.io.IOException;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.ToLongFunction;

/**
 * What was worked out from files that never change, for all datasets of a process. A key names those files, so nothing
 * here goes stale. Thread-safe.
 */
public final class DerivedCache {
    private static final int ENTRY_BYTES = 256;

    private final long maxBytes;
    private final Cache<Object, Held> held;

    /** A record that holds all that its value depends on. */
    @SuppressWarnings("UnusedTypeParameter") // It ties the key to the type of its value.
    public interface Key<T> {
        /**
         * Of the keys with equal subjects, only the last that was stored is kept. Without that, a table that is written all
         * the time would fill the cache with values for versions that nobody reads again.
         */
        default Object subject() {
            return this;
        }
    }

    /** Computes a value. */
    public interface Work<T> {
        T run() throws IOException;
    }

    private record Held(Key<?> key, Object value, long bytes) {}

    DerivedCache(long maxBytes) {
        this.maxBytes = maxBytes;
        this.held = CacheBuilder.newBuilder()
                .concurrencyLevel(1)
                .maximumWeight(maxBytes)
                .<Object, Held>weigher((key, value) -> Ints.saturatedCast(value.bytes() + ENTRY_BYTES))
                .build();
    }

    /** A larger value would push out too much else. */
    public long maxValueBytes() {
        return maxBytes / 4;
    }

    @SuppressWarnings("unchecked") // A key's values are all of its type.
    public <T> Optional<T> find(Key<T> key) {
        return Optional.ofNullable(held.getIfPresent(key.subject()))
                .filter(found -> found.key().equals(key))
                .map(found -> (T) found.value());
    }

    public <T> void put(Key<T> key, T value, long bytes) {
        held.put(key.subject(), new Held(key, value, bytes));
    }

    /** Stores a value, or in one step what it makes together with the stored one, and returns what is now stored. */
    @SuppressWarnings("unchecked") // A key's values are all of its type.
    public <T> T merge(Key<T> key, T value, BinaryOperator<T> merger, ToLongFunction<T> bytes) {
        Held now = held.asMap().compute(key.subject(), (same, old) -> {
            T merged = old == null || !old.key().equals(key) ? value : merger.apply((T) old.value(), value);
            return new Held(key, merged, bytes.applyAsLong(merged));
        });
        return (T) now.value();
    }

    public <T> T get(Key<T> key, Work<T> work, ToLongFunction<T> bytes) throws IOException {
        Optional<T> known = find(key);
        if (known.isPresent()) {
            return known.get();
        }
        T value = work.run();
        put(key, value, bytes.applyAsLong(value));
        return value;
    }
}
