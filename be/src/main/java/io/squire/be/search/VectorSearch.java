package io.squire.be.search;

import io.squire.be.exec.Hits;
import io.squire.be.filter.Prefilter;
import io.squire.be.lance.IndexEligibility;
import io.squire.be.train.Metric;
import io.squire.be.train.Share;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Runs the strategy that {@link VectorPlanner} has chosen, and does what all strategies share. */
final class VectorSearch implements Ranking {
    /** Rows like those of the training are seldom so many times as far from a centroid as from their neighbours. */
    private static final int DRIFT_RATIO = 2;

    private final VectorScan scan;
    private final VectorQuery query;
    private final VectorStrategy strategy;
    private final boolean indexed;
    private final Optional<IndexEligibility> cacheable;
    private boolean drifted;

    /**
     * @param indexed whether an index may answer this page or another of the same search
     * @param cacheable the index that serves the search whenever it is resident
     */
    VectorSearch(VectorScan scan, VectorStrategy strategy, boolean indexed, Optional<IndexEligibility> cacheable) {
        this.scan = scan;
        this.query = scan.query();
        this.strategy = strategy;
        this.indexed = indexed;
        this.cacheable = cacheable;
    }

    static VectorSearch exact(VectorScan scan, Optional<String> reason) {
        return new VectorSearch(scan, new ExactSearch(scan, reason), false, Optional.empty());
    }

    /** The same with one order for all pages. An exact search has that already. */
    Ranking paged(long firstPage) {
        return indexed
                ? new PageOrder(
                        scan.snapshot(),
                        this,
                        query.asked().deepCopy().setTop_k(0).setOffset(0).setTuned(null),
                        query.share(),
                        firstPage)
                : this;
    }

    /** Over how many backends the index must be split to be resident; zero if none will do. */
    int shares() throws IOException {
        return cacheable.isPresent()
                ? scan.context()
                        .resident()
                        .sharesFor(
                                scan.snapshot(), cacheable.get(), query.column().path())
                : 0;
    }

    @Override
    public Hits best(int wanted, Prefilter filter) throws IOException {
        Optional<IndexEligibility> grown = strategy.usedIndex()
                .filter(index ->
                        query.parameters(scan.snapshot(), index, drifted).mayDrift());
        Hits nearest = strategy.nearest(
                grown.isPresent() ? Math.max(wanted, SearchParameters.USUAL_ROWS) : wanted, filter, drifted);
        if (grown.isPresent() && isUnlikeTheTraining(grown.get(), nearest)) {
            drifted = true;
            nearest = strategy.nearest(wanted, filter, true);
        }
        Hits hits = nearest.slice(0, wanted);
        return query.asked().isSetDistance_upper_bound()
                ? hits.where(i -> hits.ranks()[i] < (float) query.asked().getDistance_upper_bound())
                : hits;
    }

    @Override
    public Hits page(int from, int to, Prefilter filter) throws IOException {
        // SQL cuts small pages from the first ten hits.
        Hits order = paged(Math.max(query.asked().getTop_k(), SearchParameters.USUAL_ROWS))
                .best(to, filter);
        // The frontend merges the orders of all shares, and cuts the page from that.
        return query.share().equals(Share.WHOLE) ? order.slice(from, to).ascending() : order;
    }

    @Override
    public List<String> describe() {
        if (!scan.skipped().isEmpty()) {
            return List.of(strategy.describe() + ", skipped_fragments="
                    + scan.skipped().getCardinality());
        }
        int scanned = strategy.usedIndex()
                .map(index -> scan.snapshot()
                        .layout()
                        .fragmentsBeside(index.covered())
                        .getCardinality())
                .orElse(0);
        return List.of(strategy.describe() + (scanned == 0 ? "" : ", unindexed_fragments=" + scanned));
    }

    @Override
    public List<String> warnings() {
        return strategy.warnings();
    }

    /** A cluster that no centroid stands for is cut up among many partitions, and its codes rank badly. */
    private boolean isUnlikeTheTraining(IndexEligibility index, Hits nearest) throws IOException {
        return query.metric() != Metric.DOT
                && nearest.size() >= SearchParameters.USUAL_ROWS
                && scan.context()
                        .resident()
                        .hasNoCentroidWithin(
                                scan.snapshot(),
                                index,
                                query.column().path(),
                                query.key(),
                                DRIFT_RATIO * nearest.ranks()[SearchParameters.USUAL_ROWS - 1]);
    }
}
