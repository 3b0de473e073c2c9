package io.squire.be.search;

import static java.util.Objects.requireNonNull;

import io.squire.be.dataset.Snapshot;
import io.squire.be.dataset.Trust;
import io.squire.be.error.BackendException;
import io.squire.be.segment.SegmentFormats;
import io.squire.be.text.Analyzer;
import io.squire.be.text.Bm25;
import io.squire.be.text.Documents;
import io.squire.be.text.TextQuery;
import io.squire.be.text.TextSettings;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.thrift.TTextSearch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongPredicate;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows that match a text query, by BM25. The column's index says how text is cut into terms and proposes some of the
 * rows that it covers; all others are scanned.
 */
final class TextSearch implements Ranking {
    /** Where scores are computed anew, rows just below the index's best may pass them. */
    private static final int RESCORED_BEYOND = 32;

    private static final int MAX_CHECKED_AT_ONCE = 2048;

    private final Snapshot snapshot;
    private final TTextSearch asked;
    private final FieldPath column;
    private final Trust index;
    private final TextSettings settings;
    private final TextQuery query;
    private final TextScan scan;
    private final RoaringBitmap unindexed;
    private final List<String> warnings = new ArrayList<>();

    TextSearch(Snapshot snapshot, TTextSearch asked, FieldPath column, Allowance allowance) throws IOException {
        if (asked.getQuery().isBlank() || asked.getPhrase_slop() < 0) {
            throw BackendException.invalid("A search needs a query, and no negative slop");
        }
        this.snapshot = snapshot;
        this.asked = asked;
        this.column = column;
        this.index = index(snapshot, column);
        this.settings =
                new TextSettings(SegmentFormats.tokenizer(index.segments().get(0), index.format()));
        settings.unsupported().ifPresent(what -> {
            throw BackendException.invalid(
                    "Index '%s' uses %s, which Squire does not have; search with the program that built it, or define it anew with CREATE OR REPLACE INDEX"
                            .formatted(index.name(), what));
        });
        Analyzer analyzer = new Analyzer(settings);
        TextQuery.Mode mode = asked.isSetPhrase_slop()
                ? TextQuery.Mode.PHRASE
                : asked.isAll_words() ? TextQuery.Mode.ALL : TextQuery.Mode.ANY;
        this.query = new TextQuery(asked.getQuery(), mode, asked.getPhrase_slop(), analyzer);
        this.scan = new TextScan(snapshot, column, analyzer, allowance.check());
        this.unindexed = snapshot.layout().fragmentsBeside(index.covered());
        if (!unindexed.isEmpty() && !asked.isIndex_only() && !asked.isScan_unindexed()) {
            throw BackendException.invalid(
                    "Index '%s' leaves %d of the table's fragments unindexed; run BUILD INDEX, or leave out coverage_mode to have them scanned"
                            .formatted(index.name(), unindexed.getCardinality()));
        }
        reasonToScan().ifPresent(warnings::add);
    }

    @Override
    public Hits best(int wanted, Prefilter filter) throws IOException {
        if (query.words().isEmpty()) {
            return Best.highest(wanted).hits();
        }
        if (reasonToScan().isEmpty()) {
            try {
                Optional<Hits> hits = best(wanted, filter, index.covered());
                if (hits.isPresent()) {
                    return hits.get();
                }
            } catch (Proposer.Failure e) {
                warnings.add(index.failureWarning());
            }
        }
        try {
            return best(wanted, filter, new RoaringBitmap()).orElseThrow();
        } catch (Proposer.Failure e) {
            throw new IllegalStateException("A scan asked the index", e);
        }
    }

    @Override
    public String describe() {
        return "Full-text search (%s): column=%s, query_type=%s, top_k=%d, offset=%d"
                        .formatted(
                                reasonToScan().isEmpty() ? "index=" + index.name() : "no index",
                                column.dotted(),
                                asked.isSetPhrase_slop() ? "phrase" : "match",
                                asked.getTop_k(),
                                asked.getOffset())
                + (unindexed.isEmpty()
                        ? ""
                        : (asked.isIndex_only() ? ", skipped_fragments=" : ", unindexed_fragments=")
                                + unindexed.getCardinality())
                + reasonToScan().map(reason -> ". " + reason).orElse("");
    }

    @Override
    public List<String> warnings() {
        return warnings;
    }

    private Optional<String> reasonToScan() {
        return index.warning()
                .or(() -> query.words().stream()
                        .filter(word -> !word.isIndexed() && !query.isServedByIndex())
                        .findFirst()
                        .map(word ->
                                "Index '%s' may lack the word '%s' as too %s, so the rows were scanned; an index from CREATE OR REPLACE INDEX has it"
                                        .formatted(
                                                index.name(),
                                                word.typed(),
                                                word.presence().name().toLowerCase(Locale.ROOT))));
    }

    /** Empty if the index would have to propose too many rows. */
    private Optional<Hits> best(int wanted, Prefilter filter, RoaringBitmap indexed)
            throws IOException, Proposer.Failure {
        RoaringBitmap scanned = asked.isIndex_only()
                ? RoaringBitmap.andNot(index.covered(), indexed)
                : snapshot.layout().fragmentsBeside(indexed);
        // Under stable row ids, an entry's score may be that of the row's old text.
        boolean rescores = !scanned.isEmpty() || snapshot.layout().hasStableRowIds() || !TextLookup.scoresAll(query);
        Optional<Bm25> scorer = rescores
                ? Optional.of(new TextStatistics(snapshot, index, column, scan).of(query, indexed, scanned))
                : Optional.empty();
        Best best = Best.highest(wanted);
        if (!indexed.isEmpty() && !lookUp(rescores ? wanted + RESCORED_BEYOND : wanted, filter, scorer, best)) {
            return Optional.empty();
        }
        if (!scanned.isEmpty()) {
            LongPredicate passes = filter.within(scanned);
            scan.fragments(scanned, rows -> {
                query.visit(rows, (row, counts, length, matches) -> {
                    if (matches && passes.test(rows.address(row))) {
                        best.offer(rows.address(row), scorer.orElseThrow().score(counts, length));
                    }
                });
                return true;
            });
        }
        return Optional.of(best.hits());
    }

    /** Checks proposed rows, best first, until so many have matched. Returns false if it had to give up. */
    private boolean lookUp(int needed, Prefilter filter, Optional<Bm25> scorer, Best best)
            throws IOException, Proposer.Failure {
        Proposer proposer = new Proposer(snapshot, index, Search.SCORE);
        int matched = 0;
        // Several clauses cost the same whatever the limit.
        double first =
                Math.max(needed / filter.share(), query.mode() == TextQuery.Mode.ANY ? 0 : MAX_CHECKED_AT_ONCE) * 1.25
                        + 4;
        for (long limit = (long) Math.min(first, Search.MAX_ROWS); limit <= 2L * Search.MAX_ROWS; limit *= 8) {
            Proposer.Proposal proposal =
                    proposer.ask(TextLookup.of(query, asked.getQuery(), settings, column, (int) limit));
            Hits rows = filter.passing(proposal.rows());
            for (int start = 0, step = 0; start < rows.size() && matched < needed; start += step) {
                step = Math.min(MAX_CHECKED_AT_ONCE, Math.max(2 * step, needed - matched));
                matched += check(rows.slice(start, step), scorer, best);
            }
            if (matched >= needed || proposal.entries() < limit) {
                return true;
            }
        }
        return false;
    }

    private int check(Hits proposed, Optional<Bm25> scorer, Best best) throws IOException {
        Map<Long, Float> scores = new HashMap<>();
        for (int i = 0; i < proposed.size(); i++) {
            scores.put(proposed.addresses()[i], proposed.ranks()[i]);
        }
        Documents rows = scan.rows(proposed.addresses());
        AtomicInteger matched = new AtomicInteger();
        query.visit(rows, (row, counts, length, matches) -> {
            if (matches) {
                matched.incrementAndGet();
                long address = rows.address(row);
                best.offer(
                        address,
                        scorer.isPresent() ? scorer.get().score(counts, length) : requireNonNull(scores.get(address)));
            }
        });
        return matched.get();
    }

    /** Of several, the first by name, so that a rebuild does not change which. */
    private static Trust index(Snapshot snapshot, FieldPath column) throws IOException {
        return snapshot
                .trust(index -> index.fieldIds().contains(column.leaf().getId())
                        && (index.type().isEmpty()
                                        ? snapshot.index(index.name()).type()
                                        : Optional.of(index.type()))
                                .flatMap(IndexKind::named)
                                .equals(Optional.of(IndexKind.INVERTED)))
                .stream()
                .findFirst()
                .orElseThrow(() -> BackendException.invalid("Column " + column.dotted()
                        + " has no full-text index in this version; make one with CREATE INDEX ... USING INVERTED"));
    }
}
