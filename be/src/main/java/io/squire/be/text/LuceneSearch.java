package io.squire.be.text;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BulkScorer;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.LeafCollector;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.Scorable;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.util.Bits;
import org.jspecify.annotations.Nullable;

/**
 * One query on one Lucene segment. Lucene proposes the rows that may be among the best, and skips the others. Each of
 * those is then checked and scored by the code that a scan uses, so both give the same hits. Used by one thread.
 */
public final class LuceneSearch {
    /** Lucene adds scores up in single precision. */
    private static final float ROUNDING = 1.0001f;

    private final TextQuery query;
    private final LuceneSegment segment;
    private final LeafReader reader;

    /** By slot. Those that no row holds are left out. */
    private final Map<Integer, SlotPostings> slots = new TreeMap<>();

    /** Takes the rows of a segment that match. */
    public interface Best {
        /** No row with a lower score is wanted. */
        float threshold();

        void offer(int row, float score);
    }

    public LuceneSearch(TextQuery query, LuceneSegment segment) throws IOException {
        this.query = query;
        this.segment = segment;
        this.reader = segment.leaf.reader();
        TermsEnum terms = Terms.getTerms(reader, LuceneFields.TERMS).iterator();
        for (int slot = 0; slot < query.slots().size(); slot++) {
            int own = slot;
            SlotPostings.of(query.slots().get(slot), reader, terms).ifPresent(found -> slots.put(own, found));
        }
    }

    /** Of the given rows, or of all for null. */
    public Bm25 statistics(@Nullable BitSet counted) throws IOException {
        double[] holders = new double[query.slots().size()];
        if (counted == null) {
            slots.forEach((slot, postings) -> holders[slot] = postings.rows());
            return new Bm25(
                    reader.getDocCount(LuceneFields.TERMS),
                    (double) reader.getSumTotalTermFreq(LuceneFields.TERMS),
                    holders);
        }
        int end = counted.length();
        for (Map.Entry<Integer, SlotPostings> slot : slots.entrySet()) {
            PostingsEnum postings = slot.getValue().open(PostingsEnum.NONE);
            for (int row = postings.nextDoc(); row < end; row = postings.nextDoc()) {
                holders[slot.getKey()] += counted.get(row) ? 1 : 0;
            }
        }
        long rows = 0;
        long tokens = 0;
        NumericDocValues lengths = lengths();
        for (int row = lengths.nextDoc(); row < end; row = lengths.nextDoc()) {
            if (counted.get(row)) {
                rows++;
                tokens += lengths.longValue();
            }
        }
        return new Bm25((double) rows, (double) tokens, holders);
    }

    /** Offers hits among the passing rows, or among all for null. */
    public void offer(Bm25 scorer, @Nullable BitSet passing, Best best) throws IOException {
        int terms = query.termSlots().size();
        boolean any = !query.needsEveryTerm();
        if (slots.isEmpty() || (!any && !IntStream.range(0, terms).allMatch(slots::containsKey))) {
            return;
        }
        List<BooleanClause> clauses = new ArrayList<>();
        slots.forEach((slot, postings) -> clauses.add(new BooleanClause(
                new SlotQuery(postings, scorer, slot, slots.size() == 1),
                any || slot >= terms ? BooleanClause.Occur.SHOULD : BooleanClause.Occur.MUST)));
        BulkScorer proposals = joined(clauses)
                .createWeight(segment.searcher, ScoreMode.TOP_SCORES, 1)
                .bulkScorer(segment.leaf);
        if (proposals != null) {
            proposals.score(
                    new Collector(new RowScorer(scorer), best),
                    passing == null ? null : new Passing(passing, segment.rows()),
                    0,
                    DocIdSetIterator.NO_MORE_DOCS);
        }
    }

    /** The rows that hold a word which counts for the query, whether or not they match. */
    BitSet holders() throws IOException {
        BitSet rows = new BitSet();
        for (SlotPostings slot : slots.values()) {
            PostingsEnum postings = slot.open(PostingsEnum.NONE);
            for (int row = postings.nextDoc(); row != DocIdSetIterator.NO_MORE_DOCS; row = postings.nextDoc()) {
                rows.set(row);
            }
        }
        return rows;
    }

    public RowScorer rows(Bm25 scorer) throws IOException {
        return new RowScorer(scorer);
    }

    /** Lucene limits the clauses of one query, so many are nested. */
    private static Query joined(List<BooleanClause> clauses) {
        if (clauses.size() == 1) {
            return clauses.get(0).getQuery();
        }
        BooleanQuery.Builder all = new BooleanQuery.Builder();
        if (clauses.size() <= IndexSearcher.getMaxClauseCount()) {
            clauses.forEach(all::add);
        } else {
            Lists.partition(clauses, IndexSearcher.getMaxClauseCount())
                    .forEach(some -> all.add(joined(some), some.get(0).getOccur()));
        }
        return all.build();
    }

    private NumericDocValues lengths() throws IOException {
        return Objects.requireNonNullElseGet(reader.getNormValues(LuceneFields.TERMS), DocValues::emptyNumeric);
    }

    /** Gives the exact scores of rows in ascending order. */
    public final class RowScorer {
        private final Bm25 scorer;
        private final NumericDocValues lengths = lengths();
        private final int[] held = Ints.toArray(slots.keySet());
        private final PostingsEnum[] postings = new PostingsEnum[held.length];
        private final int[] counts = new int[query.slots().size()];
        private final int[][] positions = new int[counts.length][];
        private final boolean phrase = query.mode() == TextQuery.Mode.PHRASE;

        private RowScorer(Bm25 scorer) throws IOException {
            Arrays.fill(positions, new int[0]);
            this.scorer = scorer;
            for (int i = 0; i < held.length; i++) {
                postings[i] =
                        requireNonNull(slots.get(held[i])).open(phrase ? PostingsEnum.POSITIONS : PostingsEnum.FREQS);
            }
        }

        /** NaN if the row does not match. */
        public float score(int row) throws IOException {
            for (int i = 0; i < held.length; i++) {
                int at = postings[i].docID() < row ? postings[i].advance(row) : postings[i].docID();
                counts[held[i]] = at == row ? postings[i].freq() : 0;
            }
            if (!query.holdsWords(counts)) {
                return Float.NaN;
            }
            for (int i = 0; phrase && i < held.length; i++) {
                int[] own = new int[counts[held[i]]];
                for (int at = 0; at < own.length; at++) {
                    own[at] = postings[i].nextPosition();
                }
                positions[held[i]] = own;
            }
            return query.inOrder(slot -> positions[slot]) && lengths.advanceExact(row)
                    ? scorer.score(counts, (int) lengths.longValue())
                    : Float.NaN;
        }
    }

    private static final class Collector implements LeafCollector {
        private final RowScorer exact;
        private final Best best;
        private @Nullable Scorable rough;
        private float least;

        Collector(RowScorer exact, Best best) {
            this.exact = exact;
            this.best = best;
        }

        @Override
        public void setScorer(Scorable scorer) throws IOException {
            rough = scorer;
            least = 0;
            raiseThreshold();
        }

        @Override
        public void collect(int row) throws IOException {
            float score = requireNonNull(rough).score() < least ? Float.NaN : exact.score(row);
            if (!Float.isNaN(score)) {
                best.offer(row, score);
                raiseThreshold();
            }
        }

        private void raiseThreshold() throws IOException {
            float now = best.threshold() / ROUNDING;
            if (now > least) {
                least = now;
                requireNonNull(rough).setMinCompetitiveScore(now);
            }
        }
    }

    private record Passing(BitSet rows, int length) implements Bits {
        @Override
        public boolean get(int row) {
            return rows.get(row);
        }
    }
}
