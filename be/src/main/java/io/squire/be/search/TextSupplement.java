package io.squire.be.search;

import io.squire.be.arrow.MemberBatch;
import io.squire.be.lance.Batches;
import io.squire.be.lance.DerivedCache;
import io.squire.be.lance.LanceScan;
import io.squire.be.lance.Snapshot;
import io.squire.be.lance.TextLookup;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.RowAddress;
import io.squire.be.text.Analyzer;
import io.squire.be.text.IrregularWords;
import io.squire.be.text.TextQuery;
import io.squire.be.text.TextSettings;
import io.squire.be.text.Variants;
import io.squire.be.text.WrittenWords;
import io.squire.common.index.FieldPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Completes what an index proposes for one query. An index holds only LanceDB's terms, so it lacks the {@link
 * IrregularWords} and the {@link WrittenWords}. Those are gathered from each fragment once, and cached.
 */
final class TextSupplement {
    private static final int BATCH_ROWS = 2048;

    /** If more than one row in so many has to be read, a scan of the fragment is as quick. */
    private static final int SCAN_SHARE = 8;

    /** Gathering takes several times the heap of what is kept, so it may use this multiple of the cache's limit. */
    private static final int GATHERING_FACTOR = 2;

    private final Snapshot snapshot;
    private final FieldPath column;
    private final Analyzer analyzer;
    private final TextQuery query;
    private final Runnable check;
    private final Map<Integer, IrregularWords> irregular = new HashMap<>();
    private final RoaringBitmap scanned = new RoaringBitmap();
    private final Roaring64NavigableMap holders = new Roaring64NavigableMap();

    /** For each slot of the query. */
    private final List<Set<String>> nearTerms = new ArrayList<>();

    private record Source(int fragment, List<FragmentEntry.DataFile> files, int field, TextSettings settings) {}

    /** The value is empty if it would be too large. */
    private record Irregular(Source source) implements DerivedCache.Key<Optional<IrregularWords>> {}

    private record Written(Source source) implements DerivedCache.Key<Optional<WrittenWords>> {}

    /** Takes a row, and returns how much heap it now holds. */
    private interface Gatherer {
        long add(long address, List<String> texts) throws IOException;
    }

    /** @param check throws if the query is no longer wanted */
    TextSupplement(Snapshot snapshot, FieldPath column, Analyzer analyzer, TextQuery query, Runnable check) {
        this.snapshot = snapshot;
        this.column = column;
        this.analyzer = analyzer;
        this.query = query;
        this.check = check;
        query.slots().forEach(slot -> nearTerms.add(new HashSet<>()));
    }

    /** @param regular whether the index's builder has found no irregular word */
    void cover(RoaringBitmap fragments, boolean regular) throws IOException {
        for (int id : fragments) {
            FragmentEntry fragment = snapshot.layout().fragment(id).orElseThrow();
            Source source = new Source(id, fragment.files(), column.leaf().getId(), analyzer.settings());
            if (!((regular || addIrregular(source, fragment.physicalRows())) && addWritten(source))) {
                scanned.add(id);
            }
        }
    }

    /** The fragments for which the index is of no use. */
    RoaringBitmap scanned() {
        return scanned;
    }

    /** The rows of the other fragments that the index may miss or rank too low. Some may be deleted. */
    long[] holders() {
        return holders.stream()
                .filter(address -> !scanned.contains(RowAddress.fragment(address)))
                .toArray();
    }

    boolean isLeftToIndex(long address) {
        return !scanned.contains(RowAddress.fragment(address)) && !holders.contains(address);
    }

    /** Whether the row has the length that the index has counted. */
    boolean isCutAlike(long address) {
        IrregularWords words = irregular.get(RowAddress.fragment(address));
        return words == null || !words.isCutOtherwise(address);
    }

    /** Empty if the index cannot be asked for all the terms. */
    Optional<TextLookup> widen(TextLookup lookup) {
        boolean shifted = irregular.values().stream().anyMatch(IrregularWords::anyIsCutOtherwise);
        return (shifted ? lookup.withoutGaps() : lookup).with(nearTerms, analyzer);
    }

    private boolean addIrregular(Source source, long rows) throws IOException {
        Optional<IrregularWords> words = snapshot.derived()
                .get(
                        new Irregular(source),
                        () -> readIrregular(source),
                        found -> found.map(IrregularWords::bytes).orElse(0L));
        if (words.isEmpty()) {
            return false;
        }
        long[] addresses = words.get().holders(query);
        if (addresses.length > rows / SCAN_SHARE) {
            return false;
        }
        irregular.put(source.fragment(), words.get());
        holders.add(addresses);
        return true;
    }

    private boolean addWritten(Source source) throws IOException {
        for (int slot = 0; analyzer.settings().stem() && slot < nearTerms.size(); slot++) {
            Optional<Variants> typos = query.slots()
                    .get(slot)
                    .variants()
                    .filter(any -> any.prefix().isEmpty());
            if (typos.isPresent()) {
                Optional<WrittenWords> words = snapshot.derived()
                        .get(
                                new Written(source),
                                () -> readWritten(source),
                                found -> found.map(WrittenWords::bytes).orElse(0L));
                if (words.isEmpty()) {
                    return false;
                }
                nearTerms.get(slot).addAll(words.get().terms(typos.get(), analyzer));
            }
        }
        return true;
    }

    private Optional<IrregularWords> readIrregular(Source source) throws IOException {
        IrregularWords.Builder words = new IrregularWords.Builder(analyzer);
        boolean fits = read(source, (address, texts) -> {
            words.add(address, texts);
            return words.heapBytes();
        });
        return fits ? Optional.of(words.build()) : Optional.empty();
    }

    private Optional<WrittenWords> readWritten(Source source) throws IOException {
        WrittenWords.Builder words = new WrittenWords.Builder(analyzer);
        boolean fits = read(source, (address, texts) -> {
            texts.forEach(words::add);
            return words.heapBytes();
        });
        return fits ? Optional.of(words.build()) : Optional.empty();
    }

    /** With the deleted rows, so that the result outlasts a deletion. False if it outgrows its heap. */
    private boolean read(Source source, Gatherer each) throws IOException {
        try (Batches batches = LanceScan.of(column)
                .inFragments(List.of(source.fragment()))
                .batchRows(BATCH_ROWS)
                .open(snapshot.undeleted())) {
            for (long address = RowAddress.of(source.fragment(), 0); batches.next(); ) {
                check.run();
                MemberBatch texts = new MemberBatch(batches.column(0));
                for (int row = 0, rows = batches.rows(); row < rows; row++) {
                    if (each.add(address++, texts.texts(row))
                            > GATHERING_FACTOR * snapshot.derived().maxValueBytes()) {
                        return false;
                    }
                }
            }
        }
        return true;
    }
}
