package io.squire.fe.catalog;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Schemas to plan queries on. The backend checks each plan against storage, so a stale entry costs only time. Thread-safe. */
final class SchemaCache {
    private static final int MAX_TABLES = 10_000;

    private final Cache<TableName, TableSnapshot> entries =
            CacheBuilder.newBuilder().maximumSize(MAX_TABLES).build();
    private long generation;

    Optional<TableSnapshot> find(TableName name) {
        return Optional.ofNullable(entries.getIfPresent(name));
    }

    /** Keeps what was loaded, unless something was invalidated meanwhile. */
    TableSnapshot load(Supplier<TableSnapshot> read) {
        long before;
        synchronized (this) {
            before = generation;
        }
        TableSnapshot snapshot = read.get();
        synchronized (this) {
            if (generation == before) {
                entries.put(snapshot.name(), snapshot);
            }
        }
        return snapshot;
    }

    synchronized void invalidate(Predicate<TableSnapshot> stale) {
        generation++;
        entries.asMap().values().removeIf(stale);
    }
}
