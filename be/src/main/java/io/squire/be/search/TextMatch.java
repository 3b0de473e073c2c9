package io.squire.be.search;

import com.google.common.primitives.Floats;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.exec.Hits;
import io.squire.be.exec.QueryContext;
import io.squire.be.exec.TopK;
import io.squire.be.filter.Prefilter;
import io.squire.be.filter.RowMask;
import io.squire.be.lance.IndexEligibility;
import io.squire.be.lance.IndexTerms;
import io.squire.be.lance.Snapshot;
import io.squire.be.lance.TextLookup;
import io.squire.be.manifest.RowAddress;
import io.squire.be.text.Analyzer;
import io.squire.be.text.Bm25;
import io.squire.be.text.Documents;
import io.squire.be.text.TextQuery;
import io.squire.thrift.TTextMatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows whose text in one column matches some words, by BM25. The column's index says how text is cut into terms and
 * proposes some of the rows that it covers, and a {@link TextSupplement} those that it would miss. All others are
 * scanned. Resident terms answer in place of all three.
 */
final class TextMatch implements TextClause {
    /** The terms of so many rows are usually kept, and a scan of them is not worth a warning. */
    private static final int FEW_ROWS = 100_000;

    private final Snapshot snapshot;
    private final TTextMatch asked;
    private final TextIndex index;
    private final Analyzer analyzer;
    private final TextQuery query;
    private final TextScan scan;
    private final float boost;
    private final ResidentMatch held;
    private final boolean resident;
    private final QueryContext context;
    private final List<String> warnings = new ArrayList<>();
    private final Division whenNotResident;
    private Division rows;
    private @Nullable Bm25 scorer;

    /**
     * Who answers for which fragments.
     *
     * @param parts the statistics of each part of the index
     *
     */
    record Division(Optional<TextLookup> lookup, List<Bm25> parts, RoaringBitmap indexed, RoaringBitmap scanned) {}

    TextMatch(Snapshot snapshot, TTextMatch asked, TextIndex index, QueryContext context) throws IOException {
        index.requireReadable(asked.getWords());
        this.analyzer = new Analyzer(index.settings());
        this.snapshot = snapshot;
        this.asked = asked;
        this.index = index;
        this.context = context;
        this.query = new TextQuery(asked, analyzer);
        this.held = new ResidentMatch(
                query,
                context.resident().text(snapshot, index.eligibility(), index.column(), index.settings()),
                context::check);
        this.resident = !held.fragments().isEmpty();
        this.scan = new TextScan(snapshot, index.column(), analyzer, context::check);
        this.boost = asked.isSetBoost() ? (float) asked.getBoost() : 1;
        this.whenNotResident =
                index.eligibility().isPresent() ? divide(index.eligibility().get()) : withoutIndex();
        this.rows = resident ? allScanned() : whenNotResident;
        if (resident && (index.eligibility().isPresent() || !index.onlyCovered())) {
            warnings.clear();
        }
    }

    @Override
    public boolean isEmpty() {
        return query.words().isEmpty();
    }

    @Override
    public Hits best(int wanted, Prefilter filter) throws IOException {
        return collect(wanted, filter, () -> TopK.highest(wanted));
    }

    @Override
    public void each(Prefilter filter, Hits.Sink sink) throws IOException {
        collect(Search.MAX_ROWS, filter, () -> TopK.unbounded(sink));
    }

    @CanIgnoreReturnValue
    private Hits collect(int wanted, Prefilter filter, Supplier<TopK> collector) throws IOException {
        TopK best = collector.get();
        if (isEmpty()) {
            return best.hits();
        }
        context.noteSearch(!resident && rows.lookup().isEmpty());
        try {
            if (find(wanted, filter, best)) {
                return best.hits();
            }
        } catch (CandidateSource.Failure e) {
            warnings.add(index.eligibility().orElseThrow().failureWarning());
        }
        rows = allScanned();
        return collect(wanted, filter, collector);
    }

    @Override
    public float[] scores(long[] addresses) throws IOException {
        Map<Long, Float> scores = new HashMap<>();
        held.score(addresses, scorer(), boost, scores::put);
        long[] others = LongStream.of(addresses)
                .filter(address -> !held.fragments().contains(RowAddress.fragment(address)))
                .toArray();
        check(others, scores::put);
        return Floats.toArray(LongStream.of(addresses)
                .mapToObj(address -> scores.getOrDefault(address, Float.NaN))
                .toList());
    }

    @Override
    public List<String> describe() {
        int unindexed = index.eligibility()
                .map(found -> snapshot.layout().fragmentsBeside(found.covered()).getCardinality())
                .orElse(0);
        return List.of("Full-text search (%s): column=%s, query_type=%s"
                        .formatted(
                                index.eligibility()
                                                .filter(found -> resident
                                                        || rows.lookup().isPresent())
                                                .map(found -> "index=" + found.name())
                                                .orElse("no index")
                                        + (resident ? ", resident" : ""),
                                index.column().dotted(),
                                asked.isSetPhrase_slop() ? "phrase" : asked.isPrefix() ? "prefix" : "match")
                + (unindexed == 0
                        ? ""
                        : (index.onlyCovered() ? ", skipped_fragments=" : ", unindexed_fragments=") + unindexed)
                + warnings.stream().map(reason -> ". " + reason).collect(Collectors.joining()));
    }

    @Override
    public List<String> warnings() {
        return warnings;
    }

    private Division withoutIndex() {
        String warning = "Column %s has no full-text index, so %s; make one with CREATE INDEX ... USING INVERTED"
                .formatted(
                        index.column().dotted(),
                        index.onlyCovered() ? "fast_search skipped every row" : "the rows were scanned");
        if (index.onlyCovered()) {
            warnings.add(warning);
        } else {
            warnIfMany(warning);
        }
        return allScanned();
    }

    private Division divide(IndexEligibility eligibility) throws IOException {
        Optional<String> reason = eligibility.warning().or(() -> lackedWord(eligibility));
        reason.ifPresent(warnings::add);
        // An index has a list's texts as one, so its whole values and n-grams are not those of each text.
        if (reason.isPresent()
                || (index.column().leaf().isSetChildren() && !index.settings().findsWords())) {
            return allScanned();
        }
        IndexTerms terms = new IndexTerms(snapshot, eligibility);
        Optional<TextLookup> lookup =
                TextLookup.of(query, asked.getWords(), analyzer, index.column(), terms, !index.isSigned());
        if (lookup.isEmpty()) {
            warnIfMany(
                    "Index '%s' cannot look up all the words that the query stands for, so the rows were scanned; give more letters, or allow fewer typos"
                            .formatted(eligibility.name()));
            return allScanned();
        }
        Optional<List<Bm25>> parts = terms.statistics(lookup.get().terms());
        if (parts.isEmpty()) {
            warnings.add(eligibility.failureWarning());
            return allScanned();
        }

        return new Division(
                lookup,
                parts.get(),
                eligibility.covered(),
                RoaringBitmap.andNot(index.searched(), eligibility.covered()));
    }

    private Division allScanned() {
        return new Division(Optional.empty(), List.of(), new RoaringBitmap(), index.searched());
    }

    private void warnIfMany(String warning) {
        if (snapshot.rows() > FEW_ROWS) {
            warnings.add(warning);
        }
    }

    private Optional<String> lackedWord(IndexEligibility eligibility) {
        return query.words().stream()
                .filter(word -> !word.isIndexed() && !query.isServedByIndex())
                .findFirst()
                .map(word -> (word.presence() == Analyzer.Presence.LONG
                                ? "Index '%s' may lack the word '%s' as too long, so the rows were scanned; an index from CREATE OR REPLACE INDEX has it"
                                : "Lance 7 cannot ask index '%s' for the stem of '%s', so the rows were scanned; with ascii_folding it can")
                        .formatted(eligibility.name(), word.typed()));
    }

    /** It goes by the index's statistics wherever the search could use the index, so that a score is the same on every path. */
    private Bm25 scorer() throws IOException {
        if (scorer == null) {
            // An index has not counted the words that Lance cuts otherwise.
            Division counted = query.isCutAlike() ? whenNotResident : allScanned();
            scorer = new TextStatistics(snapshot, query, scan, held, context)
                    .addTo(Bm25.sum(query, counted.parts()), counted.scanned());
        }
        return scorer;
    }

    /** False if the index would have to propose too many rows. */
    private boolean find(int wanted, Prefilter filter, TopK best) throws IOException, CandidateSource.Failure {
        scan(RoaringBitmap.andNot(rows.scanned(), held.fragments()), filter, best::offer);
        if (resident) {
            RowMask passing = filter.all();
            held.offer(scorer(), boost, id -> index.searched().contains(id) ? passing.in(id) : new BitSet(), best);
        }
        return rows.indexed().isEmpty() || findIndexed(wanted, filter, best);
    }

    private boolean findIndexed(int wanted, Prefilter filter, TopK best) throws IOException, CandidateSource.Failure {
        IndexEligibility eligibility = index.eligibility().orElseThrow();
        TextSupplement supplement = new TextSupplement(snapshot, index.column(), analyzer, query, context::check);
        supplement.cover(rows.indexed(), new IndexTerms(snapshot, eligibility).isRegular());
        Optional<TextLookup> lookup = supplement.widen(rows.lookup().orElseThrow());
        if (lookup.isEmpty()) {
            return false;
        }
        scan(supplement.scanned(), filter, best::offer);
        long[] holders = supplement.holders();
        if (holders.length > 0) {
            check(filter.passing(new Hits(holders, new float[holders.length])).addresses(), best::offer);
        }
        return supplement.scanned().equals(rows.indexed())
                || new TextCandidates(
                                snapshot, eligibility, lookup.get(), rows.parts(), scorer(), boost, this::check, best)
                        .offer(wanted, filter, supplement);
    }

    private void scan(RoaringBitmap fragments, Prefilter filter, Hits.Sink sink) throws IOException {
        if (fragments.isEmpty()) {
            return;
        }
        Bm25 own = scorer();

        LongPredicate passes = filter.within(fragments);
        scan.fragments(fragments, some -> {
            score(some, own, (address, score) -> {
                if (passes.test(address)) {
                    sink.accept(address, score);
                }
            });
            return true;
        });
    }

    private void score(Documents some, Bm25 by, Hits.Sink sink) {
        query.visit(some, (row, counts, length, matches) -> {
            if (matches) {
                sink.accept(some.address(row), boost * by.score(counts, length));
            }
        });
    }

    private void check(long[] addresses, Hits.Sink matches) throws IOException {
        for (int start = 0, step = TextCandidates.MAX_CHECKED_AT_ONCE; start < addresses.length; start += step) {
            long[] some = Arrays.copyOfRange(addresses, start, Math.min(addresses.length, start + step));
            score(scan.rows(some), scorer(), matches);
        }
    }
}
