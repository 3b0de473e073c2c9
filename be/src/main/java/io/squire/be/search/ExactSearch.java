package io.squire.be.search;

import io.squire.be.exec.Hits;
import io.squire.be.exec.TopK;
import io.squire.be.filter.Prefilter;
import io.squire.be.lance.IndexEligibility;
import io.squire.be.resident.ResidentColumn;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Compares the query with every row that passes the filter, in memory if the column is resident.
 *
 * @param reason why the column's index is not used, if it has one
 */
record ExactSearch(VectorScan scan, Optional<String> reason) implements VectorStrategy {
    /** Fetching a row costs about as much as scanning so many. */
    private static final double FETCH_COST = 4;

    @Override
    public Hits nearest(int wanted, Prefilter filter, boolean drifted) throws IOException {
        VectorQuery query = scan.query();
        scan.context().noteSearch(query.asked().isUse_index());
        TopK best = TopK.lowest(wanted);
        Map<Integer, ResidentColumn> resident =
                ResidentColumn.isOfFloats(query.column().path().leaf())
                        ? scan.context()
                                .resident()
                                .column(scan.snapshot(), query.column().path(), query.share())
                        : Map.of();
        if (!resident.isEmpty()) {
            scan.resident(resident, filter.all(), best);
        } else if (scan.fetchIfFew(filter, scan.snapshot().rows() / FETCH_COST, best)) {
            return best.hits();
        }
        scan.fragmentsBeside(resident::containsKey, filter, best);
        return best.hits();
    }

    @Override
    public Optional<IndexEligibility> usedIndex() {
        return Optional.empty();
    }

    @Override
    public String describe() {
        return scan.query().describe("no index, exact")
                + reason.map(text -> ". " + text).orElse("");
    }

    @Override
    public List<String> warnings() {
        return reason.stream().toList();
    }
}
