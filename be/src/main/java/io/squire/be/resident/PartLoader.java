package io.squire.be.resident;

import static java.util.Objects.requireNonNull;

import io.squire.be.error.Failures;
import io.squire.be.guard.CrashLog;
import io.squire.be.lance.Snapshot;
import io.squire.be.resident.ResidentCache.Entry;
import io.squire.be.storage.LocalStorage;
import io.squire.common.Messages;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings the missing parts of a request into the cache: mapped from segments where it can, and otherwise into memory. Thread-safe. */
final class PartLoader {
    private static final Logger LOG = LoggerFactory.getLogger(PartLoader.class);
    /** Loading reads whole columns, and so may meet a file on which Lance panics though no query does. One crash may have had another cause. */
    private static final int CRASHES_TO_GIVE_UP = 2;
    /** A segment is verified and mapped about so many times as fast as it is built. */
    private static final int SPEED_OF_A_SEGMENT = 128;
    /** A segment that has not been searched for so long gives way to another. */
    private static final Duration IDLE = Duration.ofMinutes(5);

    /** A part below both this size and this share of the budget is not worth a file. */
    private static final long SMALL_BYTES = 256 << 10;

    private static final int SMALL_SHARE = 1024;

    private final long budget;
    private final ResidentCache cache;
    private final SegmentCache segments;
    private final CrashLog crashLog;
    private final BufferAllocator allocator;

    PartLoader(long budget, ResidentCache cache, SegmentCache segments, CrashLog crashLog) {
        this.budget = budget;
        this.cache = cache;
        this.segments = segments;
        this.crashLog = crashLog;
        // Also counts parts that are being made, and evicted ones that a query still holds.
        this.allocator = new RootAllocator(budget);
    }

    long allocatedBytes() {
        return allocator.getAllocatedMemory();
    }

    /** Whether the request could be held if it had the memory and the disk to itself. */
    boolean canHold(Snapshot snapshot, CacheRequest request) {
        long onDisk = segmentBytes(snapshot, request);
        return budget > 0
                && request.bytes() <= mostBytes(request)
                && request.bytes() - (onDisk <= segments.limit() ? onDisk : 0) <= budget * request.worth();
    }

    /** What loading the missing parts costs, in bytes read from the table. */
    long cost(CacheRequest request, @Nullable Entry[] found) {
        long cost = 0;
        for (int i = 0; i < found.length; i++) {
            CacheRequest.Item item = request.items().get(i);
            if (found[i] == null) {
                cost += segments.has(key(request, item)) ? item.bytes() / SPEED_OF_A_SEGMENT : item.bytes();
            }
        }
        return cost;
    }

    /**
     * Fills the gaps in what was found, and returns whether all of them fit.
     *
     * @param mostCost beyond which it gives up, as when a segment turns out to be damaged
     */
    boolean load(Snapshot snapshot, CacheRequest request, @Nullable Entry[] found, long mostCost, Runnable check)
            throws IOException {
        Map<String, Part> earlier = new HashMap<>();
        CacheRequest.Inputs inputs = new CacheRequest.Inputs(snapshot, key -> requireNonNull(earlier.get(key)));
        boolean onDisk = segmentBytes(snapshot, request) <= segments.limit();
        long room = mostBytes(request);
        long cost = 0;
        double estimated = 1;
        double actual = 1;
        for (int i = 0; i < found.length; i++) {
            CacheRequest.Item item = request.items().get(i);
            Entry entry = found[i];
            if (entry == null) {
                check.run();
                if (crashLog.crashes(item.key().hashCode()) >= CRASHES_TO_GIVE_UP) {
                    return false;
                }
                try (CrashLog.Entry unused = crashLog.begin(item.key().hashCode())) {
                    Optional<Part> part = segments.open(key(request, item), item.reader());
                    cost += part.isEmpty() ? item.bytes() : 0;
                    if (cost > mostCost) {
                        return false;
                    }
                    if (part.isEmpty() && onDisk && suitsDisk(snapshot, item)) {
                        part = written(key(request, item), item, room, inputs);
                        onDisk = part.isPresent();
                    }
                    if (part.isEmpty()) {
                        long needed = (long) (missingMemory(snapshot, request, found, onDisk) * actual / estimated);
                        if (actual + needed > budget * request.worth() || !cache.makeRoom(request, needed)) {
                            return false;
                        }
                        part = Optional.of(item.maker().make(inputs, allocator));
                    }
                    entry = cache.put(request, item, part.get()).orElse(null);
                } catch (OutOfMemoryException e) {
                    return false;
                }
                if (entry == null) {
                    return false;
                }
                crashLog.clear(item.key().hashCode());
                found[i] = entry;
            }
            earlier.put(item.key(), entry.part.content());
            estimated += entry.part.memoryBytes() > 0 ? item.bytes() : 0;
            actual += entry.part.memoryBytes();
            room -= entry.part.bytes();
        }
        return true;
    }

    /** A column of large values is not worth reading more than memory could hold. */
    private long mostBytes(CacheRequest request) {
        return request.subject().use() == CacheRequest.Use.WIDE_COLUMN
                ? (long) (budget * request.worth())
                : Long.MAX_VALUE;
    }

    private long segmentBytes(Snapshot snapshot, CacheRequest request) {
        return request.items().stream()
                .filter(item -> suitsDisk(snapshot, item))
                .mapToLong(CacheRequest.Item::bytes)
                .sum();
    }

    /** Reading even a small part from an object store costs several requests. */
    private boolean suitsDisk(Snapshot snapshot, CacheRequest.Item item) {
        return !(snapshot.storage() instanceof LocalStorage)
                || item.bytes() >= Math.min(SMALL_BYTES, budget / SMALL_SHARE);
    }

    private static SegmentCache.Key key(CacheRequest request, CacheRequest.Item item) {
        return new SegmentCache.Key(request.subject().uri(), item.key());
    }

    /** Empty if the disk has no room or fails. A fault of the table then shows when the part is read into memory. */
    private Optional<Part> written(
            SegmentCache.Key key, CacheRequest.Item item, long room, CacheRequest.Inputs inputs) {
        if (segments.has(key)) {
            // Another load has just written it, or too many segments are open.
            return segments.open(key, item.reader());
        }
        if (!segments.makeRoom(item.bytes())) {
            cache.discardIdleSegments(IDLE);
        }
        try {
            return segments.write(key, item.bytes(), room, out -> item.writer().write(inputs, out))
                    ? segments.open(key, item.reader())
                    : Optional.empty();
        } catch (IOException e) {
            LOG.warn(
                    "A segment was not written: {}",
                    Messages.clean(Failures.scrub(
                            Failures.explain(e), inputs.snapshot().storage().options())));
            return Optional.empty();
        }
    }

    private long missingMemory(Snapshot snapshot, CacheRequest request, @Nullable Entry[] found, boolean onDisk) {
        long missing = 0;
        for (int i = 0; i < found.length; i++) {
            CacheRequest.Item item = request.items().get(i);
            missing += found[i] != null || (onDisk && suitsDisk(snapshot, item)) ? 0 : item.bytes();
        }
        return missing;
    }
}
