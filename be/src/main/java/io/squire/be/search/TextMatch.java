package io.squire.be.search;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Floats;
import io.squire.be.dataset.Snapshot;
import io.squire.be.dataset.Trust;
import io.squire.be.text.Analyzer;
import io.squire.be.text.Bm25;
import io.squire.be.text.Cjk;
import io.squire.be.text.Documents;
import io.squire.be.text.TextQuery;
import io.squire.thrift.TTextMatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * The rows whose text in one column matches some words, by BM25. The column's index says how text is cut into terms and
 * proposes some of the rows that it covers; all others are scanned.
 */
final class TextMatch implements TextClause {
    /** Where scores are computed anew, rows just below the index's best may pass them. */
    private static final int RESCORED_BEYOND = 32;

    private static final int MAX_CHECKED_AT_ONCE = 2048;

    /** The terms of so many rows are usually kept, and a scan of them is not worth a warning. */
    private static final int FEW_ROWS = 100_000;

    /** Beyond so many postings, the index is quicker than resident terms, since it skips most. */
    private static final long MOST_RESIDENT_WORK = 400_000;

    private final Snapshot snapshot;
    private final TTextMatch asked;
    private final TextIndex index;
    private final boolean summed;
    private final TextQuery query;
    private final TextScan scan;
    private final float boost;
    private final boolean resident;
    private final Served served;
    private final List<String> warnings = new ArrayList<>();
    private Division rows;
    private @Nullable Bm25 scorer;

    /**
     * Who answers for which fragments.
     *
     * @param cjkScanned those of the indexed whose rows with Chinese, Japanese or Korean are scanned too
     */
    record Division(
            Optional<TextLookup> lookup, RoaringBitmap indexed, RoaringBitmap cjkScanned, RoaringBitmap scanned) {}

    /** @param summed whether {@link #scores} will be asked for */
    TextMatch(Snapshot snapshot, TTextMatch asked, TextIndex index, boolean summed, Allowance allowance)
            throws IOException {
        Analyzer analyzer = new Analyzer(index.settings());
        this.snapshot = snapshot;
        this.asked = asked;
        this.index = index;
        this.summed = summed;
        this.served = allowance.served();
        this.query = new TextQuery(asked, analyzer);
        Map<Integer, List<Documents>> held =
                allowance.resident().text(snapshot, index.trust(), index.column(), index.settings());
        this.resident = !held.isEmpty()
                && (index.trust().doubt().isPresent()
                        || held.values().stream()
                                        .flatMap(List::stream)
                                        .mapToLong(query::work)
                                        .sum()
                                <= MOST_RESIDENT_WORK);
        this.scan =
                new TextScan(snapshot, index.column(), analyzer, allowance.check()).with(resident ? held : Map.of());
        this.boost = asked.isSetBoost() ? (float) asked.getBoost() : 1;
        this.rows = resident ? allScanned() : divide(analyzer);
    }

    @Override
    public boolean isEmpty() {
        return query.words().isEmpty();
    }

    @Override
    public Hits best(int wanted, Prefilter filter) throws IOException {
        Best best = Best.highest(wanted);
        if (isEmpty()) {
            return best.hits();
        }
        served.note(!resident && rows.lookup().isEmpty());
        try {
            if (find(wanted, filter, best)) {
                return best.hits();
            }
        } catch (Proposer.Failure e) {
            warnings.add(index.trust().failureWarning());
        }
        rows = allScanned();
        return best(wanted, filter);
    }

    @Override
    public float[] scores(long[] addresses) throws IOException {
        Map<Long, Float> scores = new HashMap<>();
        try {
            for (int start = 0; start < addresses.length; start += MAX_CHECKED_AT_ONCE) {
                score(
                        scan.rows(Arrays.copyOfRange(
                                addresses, start, Math.min(addresses.length, start + MAX_CHECKED_AT_ONCE))),
                        scorer(),
                        scores::put);
            }
        } catch (Proposer.Failure e) {
            warnings.add(index.trust().failureWarning());
            rows = allScanned();
            return scores(addresses);
        }
        return Floats.toArray(LongStream.of(addresses)
                .mapToObj(address -> scores.getOrDefault(address, Float.NaN))
                .toList());
    }

    @Override
    public List<String> describe() {
        int unindexed =
                snapshot.layout().fragmentsBeside(index.trust().covered()).getCardinality();
        return List.of("Full-text search (%s): column=%s, query_type=%s"
                        .formatted(
                                resident || rows.lookup().isPresent()
                                        ? "index=" + index.trust().name() + (resident ? ", resident" : "")
                                        : "no index",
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

    private Division divide(Analyzer analyzer) throws IOException {
        Trust trust = index.trust();
        Optional<String> reason = trust.warning().or(this::lackedWord);
        reason.ifPresent(warnings::add);
        if (reason.isPresent()) {
            return allScanned();
        }
        IndexTerms terms = new IndexTerms(snapshot, trust);
        Optional<TextLookup> lookup = TextLookup.of(query, asked.getWords(), analyzer, index.column(), terms);
        if (lookup.isEmpty()) {
            warnIfMany(
                    "Index '%s' cannot look up all the words that the query stands for, so the rows were scanned; give more letters, or allow fewer typos");
            return allScanned();
        }
        boolean cjk = index.settings().cutsAtSpaces()
                && !index.isInPieces()
                && !trust.covered().isEmpty()
                && (Cjk.occursIn(asked.getWords()) || terms.mayHoldCjk());
        if (cjk) {
            warnIfMany(
                    "Index '%s' takes a sentence of Chinese, Japanese or Korean for one word, so such rows were scanned; define it anew with CREATE OR REPLACE INDEX");
        }
        return new Division(
                lookup,
                trust.covered(),
                cjk ? trust.covered() : new RoaringBitmap(),
                RoaringBitmap.andNot(index.searched(), trust.covered()));
    }

    private Division allScanned() {
        return new Division(Optional.empty(), new RoaringBitmap(), new RoaringBitmap(), index.searched());
    }

    private void warnIfMany(String warning) {
        if (snapshot.rows() > FEW_ROWS) {
            warnings.add(warning.formatted(index.trust().name()));
        }
    }

    private Optional<String> lackedWord() {
        return query.words().stream()
                .filter(word -> !word.isIndexed() && !query.isServedByIndex())
                .findFirst()
                .map(word ->
                        "Index '%s' may lack the word '%s' as too %s, so the rows were scanned; an index from CREATE OR REPLACE INDEX has it"
                                .formatted(
                                        index.trust().name(),
                                        word.typed(),
                                        word.presence().name().toLowerCase(Locale.ROOT)));
    }

    private Bm25 scorer() throws IOException, Proposer.Failure {
        if (scorer == null) {
            scorer = new TextStatistics(snapshot, index.trust(), query, scan).of(rows);
        }
        return scorer;
    }

    /** False if the index would have to propose too many rows. */
    private boolean find(int wanted, Prefilter filter, Best best) throws IOException, Proposer.Failure {
        // The index's order says little of ours where it scores other words, or each text of a list.
        boolean unordered = query.hasVariants() || (index.column().leaf().isSetChildren() && !index.isInPieces());
        // Under stable row ids, an entry's score may be that of the row's old text.
        boolean rescores = summed
                || unordered
                || !rows.scanned().isEmpty()
                || !rows.cjkScanned().isEmpty()
                || snapshot.layout().hasStableRowIds()
                || !rows.lookup().map(TextLookup::scoresAll).orElse(false);
        Optional<Bm25> own = rescores ? Optional.of(scorer()) : Optional.empty();
        Roaring64NavigableMap answered = new Roaring64NavigableMap();
        scan(scan.ofCjk(), rows.cjkScanned(), filter, (address, score) -> {
            answered.addLong(address);
            best.offer(address, score);
        });
        if (!rows.indexed().isEmpty()
                && !lookUp(
                        unordered ? Integer.MAX_VALUE : rescores ? wanted + RESCORED_BEYOND : wanted,
                        filter,
                        own,
                        (address, score) -> {
                            if (!answered.contains(address)) {
                                best.offer(address, score);
                            }
                        })) {
            return false;
        }
        scan(scan, rows.scanned(), filter, best::offer);
        return true;
    }

    private void scan(TextScan texts, RoaringBitmap fragments, Prefilter filter, Hits.Sink sink)
            throws IOException, Proposer.Failure {
        if (fragments.isEmpty()) {
            return;
        }
        Bm25 own = scorer();
        // Resident terms are those of deleted rows too.
        LongPredicate passes = resident ? filter.all()::contains : filter.within(fragments);
        texts.fragments(fragments, some -> {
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

    /** Checks proposed rows, best first, until so many have matched. Returns false if a scan would be as quick. */
    private boolean lookUp(int needed, Prefilter filter, Optional<Bm25> own, Hits.Sink sink)
            throws IOException, Proposer.Failure {
        Proposer proposer = new Proposer(snapshot, index.trust(), Search.SCORE);
        int matched = 0;
        // Several clauses cost the same whatever the limit.
        double first =
                Math.max(needed / filter.share(), query.mode() == TextQuery.Mode.ANY ? 0 : MAX_CHECKED_AT_ONCE) * 1.25
                        + 4;
        for (long limit = (long) Math.min(first, Search.MAX_ROWS); limit <= 2L * Search.MAX_ROWS; limit *= 8) {
            Proposer.Proposal proposal =
                    proposer.ask(rows.lookup().orElseThrow().rows((int) limit));
            if (Math.min(needed, proposal.entries()) > Math.max(MAX_CHECKED_AT_ONCE, snapshot.rows() / 8)
                    && own.isPresent()) {
                return false;
            }
            Hits passing = filter.passing(proposal.rows());
            for (int start = 0, step = 0; start < passing.size() && matched < needed; start += step) {
                step = Math.min(MAX_CHECKED_AT_ONCE, Math.max(2 * step, needed - matched));
                matched += check(passing.slice(start, step), own, sink);
            }
            if (matched >= needed || proposal.entries() < limit) {
                return true;
            }
        }
        return false;
    }

    private int check(Hits proposed, Optional<Bm25> own, Hits.Sink sink) throws IOException {
        Map<Long, Float> scores = proposed.byAddress();
        Documents some = scan.rows(proposed.addresses());
        AtomicInteger matched = new AtomicInteger();
        query.visit(some, (row, counts, length, matches) -> {
            if (matches) {
                matched.incrementAndGet();
                long address = some.address(row);
                sink.accept(
                        address,
                        boost
                                * (own.isPresent()
                                        ? own.get().score(counts, length)
                                        : requireNonNull(scores.get(address))));
            }
        });
        return matched.get();
    }
}
