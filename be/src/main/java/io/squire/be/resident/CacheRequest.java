package io.squire.be.resident;

import io.squire.be.lance.Snapshot;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.WriteChannel;

/**
 * The parts that one kind of search of one version would like to find in memory.
 *
 * @param subject what is searched, whatever the version
 * @param committedNs when the version was committed
 * @param worth of one search, beside other requests
 */
record CacheRequest(Subject subject, long committedNs, double worth, List<Item> items) {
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
     * @param segment empty for a part that is only kept in memory
     */
    record Item(String key, int fragment, long bytes, Maker maker, Optional<Segment> segment) {}

    /** @param earlier gives the parts of the request's earlier items, by their keys */
    record Inputs(Snapshot snapshot, Function<String, Part> earlier) {}

    interface Maker {
        Part make(Inputs inputs, BufferAllocator allocator) throws IOException;
    }

    interface Writer {
        void write(Inputs inputs, WriteChannel out) throws IOException;
    }

    /** How a part is kept on disk. */
    record Segment(Writer writer, SegmentFile.Reader reader) {}

    long bytes() {
        return items.stream().mapToLong(Item::bytes).sum();
    }
}
