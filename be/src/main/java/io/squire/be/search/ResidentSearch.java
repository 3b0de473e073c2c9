package io.squire.be.search;

import io.squire.be.dataset.Snapshot;
import io.squire.be.resident.ResidentIndex;
import io.squire.be.resident.Shortlist;
import java.io.IOException;
import java.util.Optional;

/** One search of the resident fragments of a vector index. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record ResidentSearch(
        Snapshot snapshot,
        ResidentIndex held,
        int partitions,
        SearchParameters parameters,
        float[] key,
        VectorScan scan,
        QueryContext context) {
    /** Comparing a row costs as much as reading the codes of so many. */
    private static final int COMPARISON_COST = 16;

    /** Empty if the query is beyond what codes can tell. */
    Optional<Hits> best(int wanted, Prefilter filter) throws IOException {
        if (filter.allIfWorthwhile().isEmpty()) {
            // Testing the nearest rows is cheaper than finding all that pass, unless few of them do.
            Optional<Hits> nearest = among(wanted + Widening.leastExcluded(parameters.rows(wanted)), filter.live());
            if (nearest.isEmpty()) {
                return nearest;
            }
            Hits passed = filter.passing(nearest.get());
            if (passed.size() >= wanted) {
                return Optional.of(passed.slice(0, wanted));
            }
        }
        return among(wanted, filter.all());
    }

    private Optional<Hits> among(int wanted, RowMask rows) {
        long stored = Math.max(1, snapshot.layout().storedRows());
        double share = Math.max(1.0, (double) rows.size()) / stored;
        if (wanted >= rows.size() || isSoonerCompared(share, probes(wanted, share))) {
            return Optional.of(compared(wanted, rows));
        }
        Shortlist shortlist = held.near(key, wanted, Widening.leastExcluded(parameters.rows(wanted)), rows::in)
                .orElse(null);
        if (shortlist == null) {
            return Optional.empty();
        }
        // Under a rarer filter, widening finds out how many partitions it takes.
        shortlist.probe(probes(wanted, Math.max(share, 0.5)), wanted, context::check);
        boolean widens = !parameters.statedProbes() && shortlist.hasManyExcluded();
        while (widens && shortlist.probed() < partitions) {
            int probes = Widening.next(shortlist.probed(), partitions);
            if (isSoonerCompared(share, probes)) {
                return Optional.of(compared(wanted, rows));
            }
            // Partitions in which no row passes tell nothing of those beyond them.
            widens = Widening.continues(shortlist.probe(probes, 2 * shortlist.met(), context::check), wanted);
        }
        shortlist.complete();
        TopK best = TopK.lowest(wanted);
        scan.shortlisted(shortlist, held, best);
        return Optional.of(best.hits());
    }

    /** Rows that pass a filter seldom lie evenly, and a further partition costs little here. */
    private int probes(int wanted, double share) {
        return Math.min(partitions, parameters.probes(parameters.rows(wanted) / Math.pow(share, 1.5)));
    }

    private boolean isSoonerCompared(double share, int probes) {
        return share * COMPARISON_COST <= (double) probes / partitions;
    }

    private Hits compared(int wanted, RowMask rows) {
        TopK best = TopK.lowest(wanted);
        scan.held(held.vectors(), rows, best);
        return best.hits();
    }
}
