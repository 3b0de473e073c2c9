package io.squire.be.search;

import io.squire.be.exec.Hits;
import io.squire.be.exec.TopK;
import io.squire.be.resident.FragmentGroup;
import io.squire.be.resident.Held;
import io.squire.be.resident.ResidentText;
import io.squire.be.text.Bm25;
import io.squire.be.text.LuceneSearch;
import io.squire.be.text.LuceneSegment;
import io.squire.be.text.TextQuery;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** One text query on the fragments whose terms are resident. Those hold deleted rows too, so every call takes a mask. */
final class ResidentMatch {
    private final List<Piece> pieces = new ArrayList<>();
    private final RoaringBitmap fragments;
    private final Runnable check;

    /** One Lucene segment, with so many rows of a group from the first on. */
    private record Piece(FragmentGroup group, int first, int rows, LuceneSearch search) {
        /** @param passing the rows of a fragment; null for all */
        @Nullable
        BitSet mask(IntFunction<@Nullable BitSet> passing) {
            BitSet all = group.mask(passing);
            return all == null || rows == group.rows() ? all : all.get(first, first + rows);
        }
    }

    /** @param check throws if the query is no longer wanted */
    ResidentMatch(TextQuery query, List<Held<ResidentText>> held, Runnable check) throws IOException {
        this.fragments = Held.fragments(held);
        this.check = check;
        for (Held<ResidentText> terms : held) {
            int first = 0;
            for (LuceneSegment segment : terms.part().segments()) {
                check.run();
                pieces.add(new Piece(terms.group(), first, segment.rows(), new LuceneSearch(query, segment)));
                first += segment.rows();
            }
        }
    }

    RoaringBitmap fragments() {
        return fragments;
    }

    /** Adds the statistics of some rows to those of others. */
    Bm25 count(Bm25 others, IntFunction<@Nullable BitSet> counted) throws IOException {
        Bm25 sum = others;
        for (Piece piece : pieces) {
            BitSet rows = piece.mask(counted);
            if (rows == null || !rows.isEmpty()) {
                sum = sum.plus(piece.search().statistics(rows), 1);
            }
        }
        return sum;
    }

    void offer(Bm25 scorer, float boost, IntFunction<@Nullable BitSet> passing, TopK best) throws IOException {
        for (Piece piece : pieces) {
            check.run();
            piece.search().offer(scorer, piece.mask(passing), new LuceneSearch.Best() {
                @Override
                public float threshold() {
                    // Under an extreme boost, different scores round to one rank.
                    float rank = best.threshold();
                    return rank >= Float.MIN_NORMAL && Float.isFinite(rank) ? rank / boost : 0;
                }

                @Override
                public void offer(int row, float score) {
                    best.offer(piece.group().address(piece.first() + row), boost * score);
                }
            });
        }
    }

    /** Gives the scores of those of the rows that it holds and that match. */
    void score(long[] addresses, Bm25 scorer, float boost, Hits.Sink matches) throws IOException {
        for (Piece piece : pieces) {
            check.run();
            LuceneSearch.RowScorer exact = piece.search().rows(scorer);
            int[] rows = LongStream.of(addresses)
                    .mapToInt(address -> piece.group().row(address) - piece.first())
                    .filter(row -> row >= 0 && row < piece.rows())
                    .sorted()
                    .distinct()
                    .toArray();
            for (int row : rows) {
                float score = exact.score(row);
                if (!Float.isNaN(score)) {
                    matches.accept(piece.group().address(piece.first() + row), boost * score);
                }
            }
        }
    }
}
