package io.squire.be.lance;

import static java.util.Objects.requireNonNull;

import io.squire.be.manifest.DeferredRemaps;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.segment.SegmentFormat;
import io.squire.be.segment.SegmentFormats;
import io.squire.be.storage.Storage;
import io.squire.common.ObjectStore;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.thrift.TField;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.roaringbitmap.RoaringBitmap;

/** What never changes about a version, worked out once for all of its readers. Thread-safe. */
public final class Layout {
    private final Storage storage;
    private final Manifest manifest;
    private final TVersionStamp stamp;
    private final List<TField> schema;
    private final Map<Integer, FragmentEntry> fragments = new LinkedHashMap<>();
    private final RoaringBitmap ids = new RoaringBitmap();
    private final long storedRows;
    private final long storedBytes;
    private final List<IndexEntry> entries;
    private final Map<String, List<IndexEntry>> indexes;
    private final DeferredRemaps remaps;

    public Layout(Storage storage, Manifest manifest) throws IOException {
        this.storage = storage;
        this.manifest = manifest;
        this.stamp = manifest.stamp();
        this.schema = manifest.schema();
        for (FragmentEntry fragment : manifest.fragments()) {
            fragments.put(fragment.id(), fragment);
            ids.add(fragment.id());
        }
        this.storedRows = fragments.values().stream()
                .mapToLong(FragmentEntry::physicalRows)
                .sum();
        this.storedBytes =
                fragments.values().stream().mapToLong(FragmentEntry::bytes).sum();
        this.entries = manifest.indexes();
        this.indexes = entries.stream()
                .filter(segment -> !segment.isInternal())
                .collect(Collectors.groupingBy(IndexEntry::name, TreeMap::new, Collectors.toList()));
        this.remaps = new DeferredRemaps(storage, entries);
    }

    /** The dataset's directory, or that of its branch. */
    public Storage storage() {
        return storage;
    }

    public Manifest manifest() {
        return manifest;
    }

    public TVersionStamp stamp() {
        return stamp;
    }

    public List<TField> schema() {
        return schema;
    }

    public boolean hasStableRowIds() {
        return manifest.hasStableRowIds();
    }

    public Collection<FragmentEntry> fragments() {
        return fragments.values();
    }

    /** With the deleted ones. */
    public long storedRows() {
        return storedRows;
    }

    long storedBytes() {
        return storedBytes;
    }

    public Optional<FragmentEntry> fragment(int id) {
        return Optional.ofNullable(fragments.get(id));
    }

    public Set<Integer> fragmentIds() {
        return Collections.unmodifiableSet(fragments.keySet());
    }

    /** The fragments that are not among these. */
    public RoaringBitmap fragmentsBeside(RoaringBitmap others) {
        return RoaringBitmap.andNot(ids, others);
    }

    /** Without the deleted ones. A fragment that an old writer did not count has rows all the same. */
    public long rowsIn(RoaringBitmap some) {
        return some.stream()
                .mapToLong(id -> requireNonNull(fragments.get(id)).rows().orElse(1))
                .sum();
    }

    /** The segments of each index, by name, without Lance's own. */
    public Collection<List<IndexEntry>> indexes() {
        return indexes.values();
    }

    /** Empty if the table no longer has it. */
    public Optional<FieldPath> columnOf(IndexEntry segment) {
        return segment.fieldIds().stream().findFirst().flatMap(id -> FieldPath.byId(schema, id));
    }

    public RoaringBitmap coveredBy(IndexEntry segment) {
        return RoaringBitmap.andNot(RoaringBitmap.and(segment.fragments(), ids), remaps.movedPast(segment));
    }

    public boolean wasMovedPast(IndexEntry segment) {
        return RoaringBitmap.intersects(remaps.movedPast(segment), ids);
    }

    /**
     * Lance 7 reads a vector index through the store of the dataset that it has opened, and an IVF_RQ index from that
     * dataset's directory. So no local manifest can lend those.
     */
    boolean isReadInPlace(SegmentFormat format) {
        return format instanceof SegmentFormat.Vector vector
                && (ObjectStore.holds(storage.uri()) || vector.kind() == IndexKind.IVF_RQ);
    }

    /** Of the indexes that are read in place, Lance searches a column's first. */
    boolean isHidden(IndexEntry segment, SegmentFormat format) {
        return isReadInPlace(format)
                && entries.stream()
                        .filter(other -> other.fieldIds().equals(segment.fieldIds()))
                        .limit(1)
                        .noneMatch(first -> first.name().equals(segment.name()));
    }

    boolean hasWriteAheadLog() {
        return entries.stream().anyMatch(entry -> entry.name().equals("__lance_mem_wal"));
    }

    /**
     * Whether queries may use the index.
     *
     * @param maxAge of what may stand in for a look at the index's files
     */
    public IndexEligibility eligibility(List<IndexEntry> segments, SegmentFormats known, Duration maxAge)
            throws IOException {
        return IndexEligibility.decide(this, segments, formats(segments, known, maxAge));
    }

    List<SegmentFormat> formats(List<IndexEntry> segments, SegmentFormats known, Duration maxAge) throws IOException {
        List<SegmentFormat> formats = new ArrayList<>();
        for (IndexEntry segment : segments) {
            formats.add(known.of(storage, manifest, segment, maxAge));
        }
        return formats;
    }
}
