package io.squire.be.upkeep;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.common.primitives.Ints;
import io.squire.be.lance.IndexEligibility;
import io.squire.be.lance.Layout;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Versions;
import io.squire.be.proto.TransactionPb.OperationCase;
import io.squire.be.segment.SegmentFormat;
import io.squire.be.segment.SegmentFormats;
import io.squire.be.storage.Storage;
import io.squire.common.index.IndexKind;
import io.squire.thrift.TIndexHealth;
import io.squire.thrift.TSegmentHealth;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.roaringbitmap.RoaringBitmap;

/** Tells without Lance how much of a table each index covers, since when it is behind, and what is wrong with it. */
public final class Healths {
    /** Bounds the versions read for one answer. */
    private static final int MAX_STEPS = 16;

    private static final ImmutableSet<OperationCase> WITHOUT_NEW_ROWS = Sets.immutableEnumSet(
            OperationCase.CREATE_INDEX,
            OperationCase.DELETE,
            OperationCase.RESERVE_FRAGMENTS,
            OperationCase.REWRITE,
            OperationCase.UPDATE_CONFIG);

    private final Layout table;
    private final Storage storage;
    private final Manifest manifest;

    public Healths(Layout table) {
        this.table = table;
        this.storage = table.storage();
        this.manifest = table.manifest();
    }

    /**
     * One for each index.
     *
     * @param maxAge of what may stand in for a look at an index's files
     */
    public List<TIndexHealth> all(SegmentFormats formats, Duration maxAge, boolean withSizes) throws IOException {
        List<TIndexHealth> all = new ArrayList<>();
        for (List<IndexEntry> segments : table.indexes()) {
            IndexEligibility eligibility = table.eligibility(segments, formats, maxAge);
            TIndexHealth health = coverage(segments)
                    .setField_id(segments.get(0).fieldIds().stream().findFirst().orElse(-1))
                    .setFlaw(eligibility.corruption().orElse(null))
                    .setWritten_ms(segments.stream()
                            .mapToLong(segment -> segment.message().getCreatedMs())
                            .max()
                            .orElseThrow())
                    .setDoubt(eligibility.ineligibility().orElse(null))
                    .setIndex_type(
                            eligibility.format() instanceof SegmentFormat.Vector vector
                                    ? vector.kind().name()
                                    : IndexKind.named(segments.get(0).type())
                                            .map(IndexKind::name)
                                            .orElse(null));
            if (health.getMissing_fragment_idsSize() > 0) {
                health.setBehind_since_ms(behindSince(segments, Set.copyOf(health.getMissing_fragment_ids())));
            }
            if (withSizes && eligibility.format() instanceof SegmentFormat.Text text) {
                health.setTokenizer_json(text.tokenizer().toString());
            }
            all.add(withSizes ? health.setSize_bytes(size(segments)) : health);
        }
        return all;
    }

    /** Given all segments of one index. */
    TIndexHealth coverage(List<IndexEntry> segments) {
        RoaringBitmap covered = new RoaringBitmap();
        List<TSegmentHealth> parts = new ArrayList<>();
        for (IndexEntry segment : segments) {
            RoaringBitmap own = table.coveredBy(segment);
            parts.add(
                    new TSegmentHealth(segment.uuid(), Ints.asList(own.toArray()), table.rowsIn(own), segment.format())
                            .setFormat_version(segment.message().getFormatVersion()));
            covered.or(own);
        }
        RoaringBitmap missing = table.fragmentsBeside(covered);
        List<Integer> withRows = missing.stream()
                .filter(id -> table.rowsIn(RoaringBitmap.bitmapOf(id)) > 0)
                .boxed()
                .toList();
        return new TIndexHealth(segments.get(0).name(), parts, withRows, table.rowsIn(missing));
    }

    /** The first version after the index's that can have brought rows; where that is cleaned up, the index's own time. */
    private long behindSince(List<IndexEntry> segments, Set<Integer> missing) throws IOException {
        IndexEntry newest = Collections.max(segments, Comparator.comparingLong(IndexEntry::datasetVersion));
        long last = Math.min(manifest.stamp().getVersion(), newest.datasetVersion() + MAX_STEPS);
        long since = newest.message().getCreatedMs() > 0 ? newest.message().getCreatedMs() : manifest.millis();
        Versions versions = new Versions(storage);
        for (long number = newest.datasetVersion(); number <= last; number++) {
            Optional<Manifest> version = versions.read(number);
            if (version.isEmpty()) {
                break;
            }
            since = version.get().millis();
            // A compaction moves an index to a version that already had rows beyond it.
            boolean found = number == newest.datasetVersion()
                    ? version.get().fragments().stream().anyMatch(fragment -> missing.contains(fragment.id()))
                    : !version.get().transaction().isGuard()
                            && !WITHOUT_NEW_ROWS.contains(
                                    version.get().transaction().operation());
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
}
