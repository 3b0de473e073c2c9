package io.squire.be.dataset;

import io.squire.be.manifest.Versions;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.lance.Dataset;
import org.lance.ReadOptions;
import org.lance.Session;

/**
 * Lance's caches of one dataset, and idle handles on its newest version. A handle is lent to one query at a time,
 * because Lance locks it for the whole of some calls. Thread-safe.
 */
final class WarmDataset {
    private static final long METADATA_CACHE_BYTES = 64 << 20;
    private static final int MAX_IDLE = 64;

    private final BufferAllocator allocator;
    /** Open handles keep the caches alive natively after they are closed here. */
    private final Session session;

    private final Deque<Dataset> idle = new ArrayDeque<>();
    /** The newest version that went into the caches. While storage has it, the dataset is the same. */
    private Snapshot.Facts newest;

    WarmDataset(BufferAllocator allocator, long indexCacheBytes, TimeTravel.Target first) {
        this.allocator = allocator;
        this.newest = new Snapshot.Facts(first.storage(), first.manifest());
        this.session = Session.builder()
                .indexCacheSizeBytes(indexCacheBytes)
                .metadataCacheSizeBytes(METADATA_CACHE_BYTES)
                .build();
    }

    /** Empty if these caches must not be used. */
    synchronized Optional<Snapshot> open(TimeTravel.Target target) throws IOException {
        if (session.isClosed()) {
            return Optional.empty();
        }
        TVersionStamp stamp = target.manifest().stamp();
        if (stamp.equals(newest.stamp)) {
            return idle.isEmpty() ? openHandle(newest) : Optional.of(lend(newest, idle.pop()));
        }
        if (!new Versions(target.storage()).holds(newest.stamp)) {
            return Optional.empty();
        }
        Snapshot.Facts facts = new Snapshot.Facts(target.storage(), target.manifest());
        if (stamp.getVersion() > newest.stamp.getVersion()) {
            closeIdle();
            newest = facts;
        }
        return openHandle(facts);
    }

    synchronized void close() {
        closeIdle();
        session.close();
    }

    private Optional<Snapshot> openHandle(Snapshot.Facts facts) {
        return facts.open(allocator, new ReadOptions.Builder().setSession(session))
                .map(handle -> lend(facts, handle));
    }

    private Snapshot lend(Snapshot.Facts facts, Dataset handle) {
        return new Snapshot(facts, handle, used -> takeBack(facts.stamp, used));
    }

    private synchronized void takeBack(TVersionStamp stamp, Dataset handle) {
        if (stamp.equals(newest.stamp) && !session.isClosed() && idle.size() < MAX_IDLE) {
            idle.push(handle);
        } else {
            handle.close();
        }
    }

    private void closeIdle() {
        idle.forEach(Dataset::close);
        idle.clear();
    }
}
