package io.squire.be.lance;

import static java.util.Objects.requireNonNull;

import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Versions;
import io.squire.be.segment.DataPages;
import io.squire.be.storage.Storage;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.lance.Session;

/**
 * Lance's caches of one dataset, and its idle handles. A handle is lent to one query at a time, because Lance locks it
 * for the whole of some calls. Thread-safe.
 */
final class WarmDataset {
    private static final long METADATA_CACHE_BYTES = 32 << 20;
    private static final int MAX_IDLE = 128;
    private static final int MAX_FRAGMENTS_SEEN = 200_000;

    private final Handles handles;

    /** Open handles keep the caches alive natively after they are closed here. */
    private final Session withIndexes;

    /** Apart, since Lance caches a version's list of indexes by path and number. */
    private final Session withoutIndexes;

    private final Deque<Handles.Handle> idle = new ArrayDeque<>();

    /** Lance caches stable row ids by the number of their fragment, which an overwrite gives to another. */
    private final Map<Integer, Integer> rowIdsSeen = new HashMap<>();

    /** The newest version that went into the caches. While storage has it, the dataset is the same. */
    private volatile Snapshot.@Nullable Facts newest;

    private int readers;
    private boolean retired;

    WarmDataset(Handles handles, long indexCacheBytes) {
        this.handles = handles;
        this.withIndexes = session(indexCacheBytes);
        this.withoutIndexes = session(0);
    }

    /** Empty if these caches must not be used. Otherwise the caller has to {@link #leave}. */
    Optional<Snapshot.Facts> enter(Storage storage, Manifest manifest, DataPages pages) throws IOException {
        while (true) {
            Snapshot.Facts seen = newest;
            Snapshot.Facts facts = seen;
            if (facts == null || !facts.layout.stamp().equals(manifest.stamp())) {
                // Outside the lock, so that a slow store does not hold up the readers of the newest version.
                if (seen != null && !new Versions(storage).holds(seen.layout.stamp())) {
                    return Optional.empty();
                }
                facts = new Snapshot.Facts(storage, manifest, pages);
            }
            synchronized (this) {
                if (Objects.equals(newest, seen)) {
                    return Optional.of(facts).filter(this::admit);
                }
            }
        }
    }

    private boolean admit(Snapshot.Facts facts) {
        Snapshot.Facts seen = newest;
        if (retired || (!facts.equals(seen) && !agreesInRowIds(facts.layout))) {
            return false;
        }
        if (seen == null
                || facts.layout.stamp().getVersion() > seen.layout.stamp().getVersion()) {
            newest = facts;
            closeIdle();
        }
        readers++;
        return true;
    }

    Handles.Handle borrow(Layout version, Handles.View view) throws IOException {
        synchronized (this) {
            for (Iterator<Handles.Handle> each = idle.iterator(); each.hasNext(); ) {
                Handles.Handle handle = each.next();
                if (handle.view().equals(view)) {
                    each.remove();
                    return handle;
                }
            }
        }
        return handles.open(
                version,
                view,
                view instanceof Handles.Unindexed || view instanceof Handles.Undeleted ? withoutIndexes : withIndexes);
    }

    synchronized void leave(Collection<Handles.Handle> borrowed) {
        readers--;
        borrowed.forEach(idle::push);
        closeIdle();
    }

    /** The caches go once their last reader has left. */
    synchronized void retire() {
        retired = true;
        closeIdle();
    }

    /** Closes the idle handles that show one version, and keeps those on an index. */
    synchronized void closeVersions() {
        List<Handles.Handle> old = idle.stream()
                .filter(handle -> !(handle.view() instanceof Handles.OnlyIndex))
                .toList();
        idle.removeAll(old);
        old.forEach(Handles.Handle::close);
    }

    private boolean agreesInRowIds(Layout version) {
        return !version.hasStableRowIds()
                || (rowIdsSeen.size() < MAX_FRAGMENTS_SEEN + version.fragments().size()
                        && version.fragments().stream().allMatch(fragment -> {
                            int hash = fragment.rowIds().hashCode();
                            return rowIdsSeen.computeIfAbsent(fragment.id(), first -> hash) == hash;
                        }));
    }

    private void closeIdle() {
        int kept = 0;
        for (Iterator<Handles.Handle> each = idle.iterator(); each.hasNext(); ) {
            Handles.Handle handle = each.next();
            if (retired || !isCurrent(handle.view()) || ++kept > MAX_IDLE) {
                each.remove();
                handle.close();
            }
        }
        if (retired && readers == 0) {
            withIndexes.close();
            withoutIndexes.close();
        }
    }

    private boolean isCurrent(Handles.View view) {
        Layout latest = requireNonNull(newest).layout;
        return view instanceof Handles.OnlyIndex index
                ? latest.indexes().contains(index.segments())
                : view.equals(new Handles.Stored(latest.stamp())) || view.equals(new Handles.Unindexed(latest.stamp()));
    }

    private static Session session(long indexCacheBytes) {
        return Session.builder()
                .indexCacheSizeBytes(indexCacheBytes)
                .metadataCacheSizeBytes(METADATA_CACHE_BYTES)
                .build();
    }
}
