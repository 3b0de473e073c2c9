package io.squire.be.search;

import io.squire.be.exec.Hits;
import io.squire.be.exec.TopK;
import io.squire.be.filter.Prefilter;
import io.squire.be.lance.IndexEligibility;
import io.squire.be.lance.Snapshot;
import io.squire.be.lance.TextLookup;
import io.squire.be.text.Bm25;
import io.squire.be.text.TextQuery;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;

/**
 * Takes rows from a text index, best first, until no further one can be among the best by Squire's own scores. So the
 * result is that of a scan, whatever the limit and also among equal scores.
 */
final class TextCandidates {
    static final int MAX_CHECKED_AT_ONCE = 2048;

    /** Lance computes in single precision. */
    private static final double ROUNDING = 1.0001;

    private static final int SPARE_ROWS = 16;

    private final Snapshot snapshot;
    private final IndexEligibility index;
    private final TextLookup lookup;
    private final List<Bm25> parts;
    private final Bm25 ofIndex;
    private final Checker checker;
    private final TopK best;

    /** No row's score is more than so many times the index's; infinite if the index scores other terms. */
    private final double mostTimes;

    /** Whether rows to which the index gives one score have one score here. */
    private final boolean keepsTies;

    private long checked;

    /** Reads rows, and gives the scores of those that match. */
    interface Checker {
        void check(long[] addresses, Hits.Sink matches) throws IOException;
    }

    /**
     * Ranks by a scorer and a boost.
     *
     * @param parts the statistics of each part of the index
     */
    TextCandidates(
            Snapshot snapshot,
            IndexEligibility index,
            TextLookup lookup,
            List<Bm25> parts,
            Bm25 scorer,
            float boost,
            Checker checker,
            TopK best) {
        this.snapshot = snapshot;
        this.index = index;
        this.lookup = lookup;
        this.parts = parts;
        this.ofIndex = Bm25.sum(lookup.query(), parts);
        this.checker = checker;
        this.best = best;
        this.mostTimes = lookup.scoresAll() ? ROUNDING * boost * scorer.mostTimes(ofIndex) : Double.POSITIVE_INFINITY;
        // Under stable row ids, an entry's score may be that of the row's old text.
        this.keepsTies = lookup.scoresAll()
                && !lookup.withEarlierTerms()
                && lookup.settings().findsWords()
                && !snapshot.layout().hasStableRowIds()
                && (lookup.query().slots().size() == 1 || scorer.postings() == ofIndex.postings());
    }

    /**
     * Offers the rows that match. Returns false if a scan would be as quick.
     *
     * @param others answers for some of the rows
     */
    boolean offer(int wanted, Prefilter filter, TextSupplement others) throws IOException, CandidateSource.Failure {
        CandidateSource candidateSource = new CandidateSource(snapshot, index);
        // Several clauses cost the same whatever the limit.
        double first = Double.isInfinite(mostTimes)
                ? Search.MAX_ROWS
                : Math.max(
                                1.25 * wanted / filter.selectivity(),
                                lookup.query().mode() == TextQuery.Mode.ANY ? 0 : MAX_CHECKED_AT_ONCE)
                        + SPARE_ROWS;
        for (int limit = (int) Math.min(first, Search.MAX_ROWS); ; limit = Math.min(8 * limit, Search.MAX_ROWS)) {
            CandidateSource.Proposal proposal = candidateSource.ask(lookup.rows(limit));
            Hits rows = proposal.rows();
            if (!check(
                    filter.passing(
                            rows.where(i -> mayPass(rows.ranks()[i]) && others.isLeftToIndex(rows.addresses()[i]))),
                    wanted,
                    others::isCutAlike)) {
                return false;
            }
            if (proposal.entries() < limit || !mayPass(proposal.lastRank() * spread(limit))) {
                return true;
            }
            if (limit == Search.MAX_ROWS) {
                return false;
            }
        }
    }

    private boolean mayPass(double indexScore) {
        return !(indexScore * mostTimes < best.threshold());
    }

    /** Each part of the index chooses its best rows by its own statistics, so it may hold back a row that scores so many times better. */
    private double spread(int limit) {
        return parts.stream()
                .filter(part -> part.postings() > limit)
                .mapToDouble(part -> ofIndex.mostTimes(part) * part.mostTimes(ofIndex))
                .reduce(1, Math::max);
    }

    private boolean check(Hits proposed, int wanted, LongPredicate cutAlike) throws IOException {
        int step = Math.min(MAX_CHECKED_AT_ONCE, wanted + 2);
        for (int start = 0, end; start < proposed.size() && mayPass(proposed.ranks()[start]); start = end) {
            int most = Math.min(proposed.size(), start + step);
            end = endOfTie(proposed, start);
            if (keepsTies && end > most) {
                long[] tied = proposed.slice(start, end - start).addresses();
                long[] longer = LongStream.of(tied).filter(cutAlike.negate()).toArray();
                checkTie(LongStream.of(tied).filter(cutAlike).toArray(), step);
                checker.check(longer, best::offer);
                checked += longer.length;
            } else {
                for (end = start + 1; end < most && mayPass(proposed.ranks()[end]); ) {
                    end++;
                }
                checker.check(proposed.slice(start, end - start).addresses(), best::offer);
                checked += end - start;
            }
            step = Math.min(MAX_CHECKED_AT_ONCE, 2 * step);
            long certain = Double.isInfinite(mostTimes) ? proposed.size() : checked;
            if (certain > Math.max(MAX_CHECKED_AT_ONCE, snapshot.rows() / 8)) {
                return false;
            }
        }
        return true;
    }

    private static int endOfTie(Hits proposed, int start) {
        int end = start + 1;
        while (end < proposed.size() && proposed.ranks()[end] == proposed.ranks()[start]) {
            end++;
        }
        return end;
    }

    /** Of equal rows the earlier in the table win, so the later need not be read. */
    private void checkTie(long[] addresses, int step) throws IOException {
        Arrays.sort(addresses);
        float[] highest = {Float.NaN};
        int start = 0;
        while (start < addresses.length && (Float.isNaN(highest[0]) || best.wouldKeep(addresses[start], highest[0]))) {
            int count = Math.min(addresses.length - start, Math.min(MAX_CHECKED_AT_ONCE, start + step));
            long[] some = Arrays.copyOfRange(addresses, start, start + count);
            checker.check(some, (address, score) -> {
                highest[0] = highest[0] > score ? highest[0] : score;
                best.offer(address, score);
            });
            checked += count;
            start += count;
        }
    }
}
