package io.squire.be.search;

import io.squire.be.dataset.Derived;
import io.squire.be.dataset.Snapshot;
import io.squire.be.dataset.Trust;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.text.Bm25;
import io.squire.be.text.Documents;
import io.squire.be.text.TextQuery;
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
    private final TextQuery query;
    private final TextScan scan;

    private record Sample(List<IndexEntry> segments) implements Derived.Key<Documents> {}

    private record Holders(List<IndexEntry> segments, String words) implements Derived.Key<Integer> {}

    TextStatistics(Snapshot snapshot, Trust index, TextQuery query, TextScan scan) {
        this.snapshot = snapshot;
        this.index = index;
        this.query = query;
        this.scan = scan;
    }

    Bm25 of(TextMatch.Division rows) throws IOException, Proposer.Failure {
        Bm25 scorer = new Bm25(query.slots().size());
        long indexed = snapshot.layout().rowsIn(rows.indexed());
        if (indexed <= SAMPLE_ROWS) {
            count(scan, rows.indexed(), scorer);
        } else {
            scorer.count(
                    query,
                    snapshot.derived()
                            .get(
                                    new Sample(index.segments()),
                                    () -> scan.first(SAMPLE_ROWS, rows.indexed()),
                                    Documents::bytes),
                    (double) indexed / SAMPLE_ROWS);
            Bm25 amongCjk = new Bm25(query.slots().size());
            count(scan.ofCjk(), rows.cjkScanned(), amongCjk);
            for (int slot = 0; slot < query.slots().size(); slot++) {
                if (query.slots().get(slot).word().isIndexed()) {
                    double counted = Math.max(
                            amongCjk.holders(slot), holders(rows.lookup().orElseThrow(), slot));
                    scorer.correct(slot, estimate -> counted < MAX_COUNTED ? counted : Math.max(counted, estimate));
                }
            }
        }
        count(scan, rows.scanned(), scorer);
        return scorer;
    }

    private void count(TextScan texts, RoaringBitmap fragments, Bm25 scorer) throws IOException {
        double weight =
                texts.equals(scan) ? Math.max(1, (double) snapshot.layout().rowsIn(fragments) / MAX_SCANNED_ROWS) : 1;
        AtomicLong counted = new AtomicLong();
        texts.fragments(fragments, rows -> {
            scorer.count(query, rows, weight);
            return counted.addAndGet(rows.size()) < MAX_SCANNED_ROWS;
        });
    }

    private int holders(TextLookup lookup, int slot) throws Proposer.Failure {
        Holders key = new Holders(index.segments(), lookup.spellings().get(slot));
        Optional<Integer> known = snapshot.derived().find(key);
        if (known.isPresent()) {
            return known.get();
        }
        int count = new Proposer(snapshot, index, Search.SCORE)
                .entries(lookup.holders(slot, MAX_COUNTED))
                .size();
        snapshot.derived().put(key, count, key.words().length());
        return count;
    }
}
