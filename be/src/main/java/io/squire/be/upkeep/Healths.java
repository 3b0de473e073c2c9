package io.squire.be.upkeep;

import io.squire.common.index.IndexKind;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.TransactionEntry;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import io.squire.thrift.TIndexHealth;
import io.squire.thrift.TSegmentHealth;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.roaringbitmap.RoaringBitmap;

/** Tells from manifests alone how much of a table each index covers, and since when it is behind. */
public final class Healths {
    /** Bounds the versions read for one answer. */
    private static final int MAX_STEPS = 16;

    private static final ImmutableSet<TransactionEntry.Operation> WITHOUT_NEW_ROWS = Sets.immutableEnumSet(
            TransactionEntry.Operation.CREATE_INDEX,
            TransactionEntry.Operation.DELETE,
            TransactionEntry.Operation.RESERVE_FRAGMENTS,
            TransactionEntry.Operation.REWRITE,
            TransactionEntry.Operation.UPDATE_CONFIG);

    private final Storage storage;
    private final Manifest manifest;
    private final Map<Integer, Long> rows = new LinkedHashMap<>();

    public Healths(Storage storage, Manifest manifest) {
        this.storage = storage;
        this.manifest = manifest;
        // A fragment that an old writer did not count has rows all the same.
        manifest.fragments()
                .forEach(fragment -> rows.put(fragment.id(), fragment.rows().orElse(1)));
    }

    public List<TIndexHealth> all(boolean withSizes) throws IOException {
        Map<String, List<IndexEntry>> byName = manifest.indexes().stream()
                .filter(segment -> !segment.isInternal())
                .collect(Collectors.groupingBy(IndexEntry::name, TreeMap::new, Collectors.toList()));
        List<TIndexHealth> all = new ArrayList<>();
        for (List<IndexEntry> segments : byName.values()) {
            TIndexHealth health = coverage(segments);
            if (health.getMissing_fragment_idsSize() > 0) {
                health.setBehind_since_ms(behindSince(segments, Set.copyOf(health.getMissing_fragment_ids())));
            }
            if (segments.size() > 1 && IndexKind.named(segments.get(0).type()).filter(IndexKind::isTakenOnTrust).isPresent()) {
    health.setFlaw("it is in several segments, so another program may find and delete rows by their old values");
}
all.add(withSizes ? health.setSize_bytes(size(segments)) : health);
        }
        return all;
    }

    /** Given all segments of one index. */
    public TIndexHealth coverage(List<IndexEntry> segments) {
        RoaringBitmap covered = new RoaringBitmap();
        List<TSegmentHealth> parts = new ArrayList<>();
        for (IndexEntry segment : segments) {
            RoaringBitmap own = segment.fragments();
            List<Integer> live = rows.keySet().stream().filter(own::contains).toList();
            parts.add(new TSegmentHealth(segment.uuid(), live, rowsIn(live), segment.format())
                    .setFormat_version(segment.formatVersion()));
            covered.or(own);
        }
        List<Integer> missing = rows.entrySet().stream()
                .filter(fragment -> fragment.getValue() > 0 && !covered.contains(fragment.getKey()))
                .map(Map.Entry::getKey)
                .toList();
        return new TIndexHealth(segments.get(0).name(), parts, missing, rowsIn(missing));
    }

    /** The first version after the index's that can have brought rows; where that is cleaned up, the index's own time. */
    private long behindSince(List<IndexEntry> segments, Set<Integer> missing) throws IOException {
        IndexEntry newest = Collections.max(segments, Comparator.comparingLong(IndexEntry::datasetVersion));
        long last = Math.min(manifest.stamp().getVersion(), newest.datasetVersion() + MAX_STEPS);
        long since = newest.createdMs() > 0 ? newest.createdMs() : millis(manifest);
        Versions versions = new Versions(storage);
        for (long number = newest.datasetVersion(); number <= last; number++) {
            Optional<Manifest> version = versions.read(number);
            if (version.isEmpty()) {
                break;
            }
            since = millis(version.get());
            // A compaction moves an index to a version that already had rows beyond it.
            boolean found = number == newest.datasetVersion()
                    ? version.get().fragments().stream().anyMatch(fragment -> missing.contains(fragment.id()))
                    : !WITHOUT_NEW_ROWS.contains(version.get().transaction().operation());
            if (found) {
                break;
            }
        }
        return since;
    }

    private long size(List<IndexEntry> segments) throws IOException {
        long bytes = 0;
        for (IndexEntry segment : segments) {
            for (long file : storage.sizes(IndexEntry.directory(segment.uuid())).values()) {
                bytes += file;
            }
        }
        return bytes;
    }

    private long rowsIn(List<Integer> fragments) {
        return fragments.stream().mapToLong(id -> rows.getOrDefault(id, 0L)).sum();
    }

    private static long millis(Manifest version) {
        return TimeUnit.NANOSECONDS.toMillis(version.stamp().getTimestamp_nanos());
    }
}
