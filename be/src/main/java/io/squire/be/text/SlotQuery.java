package io.squire.be.text;

import java.io.IOException;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.Explanation;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.LeafSimScorer;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.TermScorer;
import org.apache.lucene.search.Weight;
import org.apache.lucene.search.similarities.Similarity;
import org.jspecify.annotations.Nullable;

/** One slot as a clause of a Lucene query. It scores by the statistics of the whole table, and not by those of its segment. */
final class SlotQuery extends Query {
    private final SlotPostings postings;
    private final Bm25 statistics;
    private final int slot;
    private final boolean alone;

    /** @param alone whether it is the whole query */
    SlotQuery(SlotPostings postings, Bm25 statistics, int slot, boolean alone) {
        this.postings = postings;
        this.statistics = statistics;
        this.slot = slot;
        this.alone = alone;
    }

    @Override
    public Weight createWeight(IndexSearcher searcher, ScoreMode mode, float boost) {
        Similarity.SimScorer bm25 = new Similarity.SimScorer() {
            @Override
            public float score(float count, long length) {
                return (float) statistics.score(slot, count, (double) length);
            }
        };
        return new Weight(this) {
            @Override
            public Scorer scorer(LeafReaderContext leaf) throws IOException {
                return new TermScorer(
                        this,
                        postings.openWithImpacts(),
                        new LeafSimScorer(bm25, leaf.reader(), LuceneFields.TERMS, true),
                        alone);
            }

            @Override
            public Explanation explain(LeafReaderContext leaf, int row) {
                return Explanation.noMatch("Squire does not explain scores");
            }

            @Override
            public boolean isCacheable(LeafReaderContext leaf) {
                return false;
            }
        };
    }

    @Override
    public void visit(QueryVisitor visitor) {
        visitor.visitLeaf(this);
    }

    @Override
    public String toString(String field) {
        return "slot " + slot;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SlotQuery same && same.slot == slot;
    }

    @Override
    public int hashCode() {
        return slot;
    }
}
