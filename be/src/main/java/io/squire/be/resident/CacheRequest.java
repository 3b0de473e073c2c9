package io.squire.be.resident;

import io.squire.be.lance.Snapshot;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.WriteChannel;

/**
 * The parts that one kind of search of one version would like to find resident.
 *
 * @param subject what is searched, whatever the version
 * @param committedNs when the version was committed
 * @param renewal makes the same request for another version
 */
record CacheRequest(Subject subject, long committedNs, List<Item> items, Renewal renewal) {
    enum Use {
        /** Returning or comparing a column whose values may be large. */
        WIDE_COLUMN,
        NARROW_COLUMN,
        FILTER,
        VECTOR_SEARCH,
        TEXT_SEARCH
    }

    /** @param index empty if none is searched */
    record Subject(String uri, String column, Use use, String index) {
        boolean isUnder(String directoryUri) {
            return (uri + "/").startsWith(directoryUri + "/");
        }
    }

    /**
     * One part.
     *
     * @param key names its files and all else that it depends on
     * @param members if its fragments may be grouped in another way later, a key for each; otherwise empty
     * @param bytes an estimate
     */
    record Item(
            String key,
            FragmentGroup group,
            List<String> members,
            long bytes,
            Maker maker,
            Writer writer,
            SegmentFile.Reader reader) {}

    /** @param earlier gives the parts of the request's earlier items, by their keys */
    record Inputs(Snapshot snapshot, Function<String, Part> earlier) {}

    /** Makes a part in memory. */
    interface Maker {
        Part make(Inputs inputs, BufferAllocator allocator) throws IOException;
    }

    /** Makes it as a segment. */
    interface Writer {
        void write(Inputs inputs, WriteChannel out) throws IOException;
    }

    interface Renewal {
        /** Empty if that version lacks the column or index. */
        Optional<CacheRequest> of(Snapshot snapshot) throws IOException;
    }

    long bytes() {
        return items.stream().mapToLong(Item::bytes).sum();
    }

    /** Of one search, beside other requests. A column spares a search one read, and an index most of its time. */
    double worth() {
        return subject.use() == Use.VECTOR_SEARCH || subject.use() == Use.TEXT_SEARCH ? 1 : 0.25;
    }
}
