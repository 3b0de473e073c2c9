package io.squire.be.search;

import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.primitives.Longs;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.error.BackendException;
import io.squire.be.exec.Hits;
import io.squire.be.exec.TopK;
import io.squire.be.filter.Prefilter;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The rows that match all of {@code must}, or without those any of {@code should}, and none of {@code mustNot}. Their score
 * is the sum of the first two kinds', less a share of that of {@code lowering}.
 */
record SumOf(
        List<TextClause> must,
        List<TextClause> should,
        List<TextClause> mustNot,
        List<TextClause> lowering,
        float loweringWeight)
        implements TextClause {
    private static final int FIRST_DEPTH = 64;
    private static final int SCORED_AT_ONCE = 65_536;

    /** Takes ever more of each clause's best rows, until no row beyond them all could reach the worst hit. */
    @Override
    public Hits best(int wanted, Prefilter filter) throws IOException {
        for (long depth = Math.max(FIRST_DEPTH, wanted); depth <= Search.MAX_ROWS; depth *= 4) {
            Set<Long> candidates = new TreeSet<>();
            boolean whole = true;
            // A row beyond them all has at most this score, and if just this, it comes after this address.
            float beyond = 0;
            long after = 0;
            // In the order of scores(), so that the sums round alike.
            for (TextClause clause : Iterables.concat(should, must)) {
                Hits hits = clause.best((int) depth, filter);
                if (hits.size() < depth && must.contains(clause)) {
                    return among(hits.addresses(), wanted);
                }
                candidates.addAll(Longs.asList(hits.addresses()));
                if (hits.size() == depth) {
                    whole = false;
                    beyond += Math.max(0, hits.ranks()[hits.size() - 1]);
                    after = Math.max(after, hits.addresses()[hits.size() - 1]);
                }
            }
            Hits found = among(Longs.toArray(candidates), wanted);
            if (whole
                    || (found.size() == wanted
                            && (found.ranks()[wanted - 1] > beyond
                                    || (found.ranks()[wanted - 1] == beyond
                                            && found.addresses()[wanted - 1] <= after)))) {
                return found;
            }
        }
        throw BackendException.invalid(
                "The search would rank more than " + Search.MAX_ROWS + " rows; use rarer words, or add a filter");
    }

    @Override
    public void each(Prefilter filter, Hits.Sink sink) throws IOException {
        MatchSet candidates = new MatchSet(false);
        for (TextClause clause : must.isEmpty() ? should : must.subList(0, 1)) {
            clause.each(filter, candidates);
        }
        for (List<Long> some : (Iterable<List<Long>>)
                () -> Iterators.partition(candidates.addresses().iterator(), SCORED_AT_ONCE)) {
            long[] addresses = Longs.toArray(some);
            float[] scores = scores(addresses);
            IntStream.range(0, scores.length)
                    .filter(i -> !Float.isNaN(scores[i]))
                    .forEach(i -> sink.accept(addresses[i], scores[i]));
        }
    }

    @Override
    public float[] scores(long[] addresses) throws IOException {
        float[] sums = new float[addresses.length];
        BitSet matching = new BitSet();
        for (TextClause clause : should) {
            matching.or(add(clause, 1, addresses, sums));
        }
        if (!must.isEmpty()) {
            matching.set(0, addresses.length);
        }
        for (TextClause clause : must) {
            matching.and(add(clause, 1, addresses, sums));
        }
        for (TextClause clause : mustNot) {
            matching.andNot(add(clause, 0, addresses, sums));
        }
        for (TextClause clause : lowering) {
            add(clause, -loweringWeight, addresses, sums);
        }
        matching.flip(0, addresses.length);
        matching.stream().forEach(i -> sums[i] = Float.NaN);
        return sums;
    }

    @Override
    public boolean isEmpty() {
        return must.isEmpty() && should.isEmpty();
    }

    @Override
    public List<String> describe() {
        return Stream.of(
                        Ranking.under("Must", must),
                        Ranking.under("Should", should),
                        Ranking.under("Must not", mustNot),
                        Ranking.under("Lowered by", lowering))
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public List<String> warnings() {
        return Ranking.warnings(
                Stream.of(must, should, mustNot, lowering).flatMap(List::stream).toList());
    }

    private Hits among(long[] addresses, int wanted) throws IOException {
        Hits all = new Hits(addresses, scores(addresses));
        TopK best = TopK.highest(wanted);
        best.offer(all.where(i -> !Float.isNaN(all.ranks()[i])));
        return best.hits();
    }

    /** Returns the places of the rows that match. */
    @CanIgnoreReturnValue
    private static BitSet add(TextClause clause, float weight, long[] addresses, float[] sums) throws IOException {
        float[] scores = clause.scores(addresses);
        BitSet matching = new BitSet();
        IntStream.range(0, scores.length).filter(i -> !Float.isNaN(scores[i])).forEach(i -> {
            matching.set(i);
            sums[i] += weight * scores[i];
        });
        return matching;
    }
}
