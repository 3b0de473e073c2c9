package io.squire.be.check;

import io.squire.be.lance.IndexEligibility;
import io.squire.be.lance.LanceScan;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.segment.RowSets;
import io.squire.be.segment.SegmentFiles;
import io.squire.be.segment.SegmentFormat;
import io.squire.be.segment.SegmentFormats;
import io.squire.be.storage.Storage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.UInt8Vector;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Goes through every entry of an index that has one for each row. An update that went wrong leaves the row's old entry
 * beside its new one, which no sample would find.
 */
final class EntryAudit {

    /** Where a type keeps the ids of its rows: the end of the files' names, and the column. */
    private record Place(String file, String column, boolean holdsEveryRow) {}

    private final Snapshot snapshot;
    private final Roaring64NavigableMap found = new Roaring64NavigableMap();
    private final Roaring64NavigableMap doubled = new Roaring64NavigableMap();
    private final Roaring64NavigableMap covered = new Roaring64NavigableMap();

    private EntryAudit(Snapshot snapshot) {
        this.snapshot = snapshot;
    }

    /** Throws {@link Findings.Damage} if a row has several entries, or lacks one that it must have. */
    static void run(Snapshot snapshot, IndexEligibility index) throws IOException {
        Optional<Place> place = place(index.format());
        if (place.isEmpty()) {
            return;
        }
        EntryAudit audit = new EntryAudit(snapshot);
        for (IndexEntry segment : index.segments()) {
            audit.add(segment, place.get());
        }
        if (!audit.doubled.isEmpty()) {
            throw new Findings.Damage("Rows that have a stale or doubled entry: " + audit.doubled.getLongCardinality());
        }
        long missing = audit.covered.getLongCardinality() - audit.found.getLongCardinality();
        if (missing > 0 && place.get().holdsEveryRow()) {
            throw new Findings.Damage("Rows that it covers and has no entry for: " + missing);
        }
    }

    private static Optional<Place> place(SegmentFormat format) {
        if (format instanceof SegmentFormat.Scalar scalar) {
            return switch (scalar.kind()) {
                case BTREE -> Optional.of(new Place("page_data.lance", "ids", true));
                case BITMAP -> Optional.of(new Place("bitmap_page_lookup.lance", "bitmaps", true));
                default -> Optional.empty();
            };
        }
        return Optional.of(
                new Place(format instanceof SegmentFormat.Text ? "docs.lance" : "auxiliary.idx", "_rowid", false));
    }

    /** An entry for a row that is deleted, or in a fragment that its segment does not cover, is no fault: readers drop it. */
    private void add(IndexEntry segment, Place place) throws IOException {
        Roaring64NavigableMap live = live(snapshot.layout().coveredBy(segment));
        covered.or(live);
        Storage home = SegmentFormats.home(snapshot.storage(), snapshot.manifest(), segment)
                .orElseThrow();
        LongConsumer count = id -> {
            if (live.contains(id)) {
                (found.contains(id) ? doubled : found).addLong(id);
            }
        };
        SegmentFiles files = new SegmentFiles(home, segment.uuid());
        for (String file : files.sizes().keySet()) {
            if (file.endsWith(place.file())) {
                Findings.throughIndex(() -> files.read(
                        file, snapshot.dataset().allocator(), batch -> each(batch.getVector(place.column()), count)));
            }
        }
    }

    private Roaring64NavigableMap live(RoaringBitmap fragments) throws IOException {
        Roaring64NavigableMap ids = new Roaring64NavigableMap();
        LanceScan.ofRowIds().inFragments(fragments).open(snapshot.dataset()).forEachAddress(() -> {}, id -> {
            ids.addLong(id);
            return true;
        });
        return ids;
    }

    private static void each(FieldVector values, LongConsumer ids) throws IOException {
        for (int row = 0; row < values.getValueCount(); row++) {
            if (values instanceof UInt8Vector plain) {
                ids.accept(plain.get(row));
            } else {
                RowSets.each(ByteBuffer.wrap((byte[]) values.getObject(row)), ids);
            }
        }
    }
}
