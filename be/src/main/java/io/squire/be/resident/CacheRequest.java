package io.squire.be.resident;

import io.squire.be.lance.Snapshot;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;

/**
 * The parts that one kind of search of one version would like to find in memory.
 *
 * @param subject what is searched, whatever the version
 * @param worth of one search, beside other requests
 */
record CacheRequest(Subject subject, double worth, List<Item> items) {
    /**
     * An index, or else a column.
     *
     * @param index empty for a column
     */
    record Subject(String uri, String column, String index) {}

    /**
     * One part.
     *
     * @param key names its files and all else that it depends on
     * @param bytes an estimate
     */
    record Item(String key, int fragment, long bytes, Maker maker) {}

    interface Maker {
        /** It may ask for the parts of the request's earlier items, by their keys. */
        Part make(Snapshot snapshot, Function<String, Part> earlier, BufferAllocator allocator) throws IOException;
    }

    long bytes() {
        return items.stream().mapToLong(Item::bytes).sum();
    }
}
