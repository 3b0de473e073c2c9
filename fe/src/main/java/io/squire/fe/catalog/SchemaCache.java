package io.squire.fe.catalog;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.squire.fe.state.TableName;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Schemas to plan queries on. The backend checks each plan against storage, so a stale entry costs only time. Thread-safe. */
final class SchemaCache {
    private static final int MAX_TABLES = 10_000;

    private final Cache<TableName, Entry> entries =
            CacheBuilder.newBuilder().maximumSize(MAX_TABLES).build();
    /** Counts the loads that have begun. */
    private long generation;

    private long invalidatedAt;

    private record Entry(TableSnapshot snapshot, long generation) {}

    Optional<TableSnapshot> find(TableName name) {
        return Optional.ofNullable(entries.getIfPresent(name)).map(Entry::snapshot);
    }

    long size() {
        return entries.size();
    }

    /** Keeps what was loaded, unless an invalidation or a later load came meanwhile. */
    TableSnapshot load(Supplier<TableSnapshot> read) {
        long mine;
        synchronized (this) {
            mine = ++generation;
        }
        TableSnapshot snapshot = read.get();
        synchronized (this) {
            Entry present = entries.getIfPresent(snapshot.name());
            if (mine > invalidatedAt && (present == null || mine > present.generation())) {
                entries.put(snapshot.name(), new Entry(snapshot, mine));
            }
        }
        return snapshot;
    }

    synchronized void invalidate(Predicate<TableSnapshot> stale) {
        invalidatedAt = generation;
        entries.asMap().values().removeIf(entry -> stale.test(entry.snapshot()));
    }
}
