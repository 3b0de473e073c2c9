package io.squire.be.search;

import io.squire.be.dataset.Derived;
import io.squire.be.dataset.Snapshot;
import io.squire.be.dataset.Trust;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.text.Bm25;
import io.squire.be.text.Documents;
import io.squire.be.text.TextQuery;
import io.squire.common.index.FieldPath;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.roaringbitmap.RoaringBitmap;

/** Finds how common a query's terms are among indexed and scanned rows together, so that both are scored alike. */
final class TextStatistics {
    private static final int SAMPLE_ROWS = 1024;
    private static final int MAX_SCANNED_ROWS = 100_000;

    /** The sample tells of a term that more rows hold. */
    private static final int MAX_COUNTED = 8192;

    private final Snapshot snapshot;
    private final Trust index;
    private final FieldPath column;
    private final TextScan scan;

    private record Sample(List<IndexEntry> segments) implements Derived.Key<Documents> {}

    private record Holders(List<IndexEntry> segments, String term) implements Derived.Key<Integer> {}

    TextStatistics(Snapshot snapshot, Trust index, FieldPath column, TextScan scan) {
        this.snapshot = snapshot;
        this.index = index;
        this.column = column;
        this.scan = scan;
    }

    Bm25 of(TextQuery query, RoaringBitmap indexed, RoaringBitmap scanned) throws IOException, Proposer.Failure {
        Bm25 scorer = new Bm25(query.terms().size());
        long rows = snapshot.layout().rowsIn(indexed);
        if (rows <= SAMPLE_ROWS) {
            countScanned(query, indexed, scorer);
        } else {
            scorer.count(
                    query,
                    snapshot.derived()
                            .get(
                                    new Sample(index.segments()),
                                    () -> scan.first(SAMPLE_ROWS, indexed),
                                    Documents::bytes),
                    (double) rows / SAMPLE_ROWS);
            for (TextQuery.Word word : query.words()) {
                if (word.isIndexed()) {
                    int counted = holders(word);
                    scorer.correct(
                            query.terms().indexOf(word.term()),
                            estimate -> counted < MAX_COUNTED ? counted : Math.max(counted, estimate));
                }
            }
        }
        countScanned(query, scanned, scorer);
        return scorer;
    }

    private void countScanned(TextQuery query, RoaringBitmap fragments, Bm25 scorer) throws IOException {
        double weight = Math.max(1, (double) snapshot.layout().rowsIn(fragments) / MAX_SCANNED_ROWS);
        AtomicLong counted = new AtomicLong();
        scan.fragments(fragments, rows -> {
            scorer.count(query, rows, weight);
            return counted.addAndGet(rows.size()) < MAX_SCANNED_ROWS;
        });
    }

    private int holders(TextQuery.Word word) throws Proposer.Failure {
        Holders key = new Holders(index.segments(), word.term());
        Optional<Integer> known = snapshot.derived().find(key);
        if (known.isPresent()) {
            return known.get();
        }
        int count = new Proposer(snapshot, index, Search.SCORE)
                .entries(TextLookup.ofWord(word.lookup(), column, MAX_COUNTED))
                .size();
        snapshot.derived().put(key, count, word.term().length());
        return count;
    }
}
