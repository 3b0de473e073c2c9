package io.squire.be.search;

import io.squire.be.dataset.Snapshot;
import io.squire.be.resident.HeldIndex;
import java.io.IOException;
import java.util.Optional;

/** One search of the resident fragments of a vector index. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record ResidentSearch(
        Snapshot snapshot,
        HeldIndex held,
        int partitions,
        Effort effort,
        float[] key,
        VectorScan scan,
        Allowance allowance) {
    /** Comparing a row costs as much as reading the codes of so many. */
    private static final int COMPARISON_COST = 16;

    /** Empty if the query is beyond what codes can tell. */
    Optional<Hits> best(int wanted, Prefilter filter) throws IOException {
        Optional<RowSet> passing = filter.allIfWorthwhile();
        // Testing the nearest rows is cheaper than finding all that pass, unless few of them do.
        for (long depth = 4L * wanted + 24; passing.isEmpty() && depth <= 4096; depth *= 8) {
            Optional<Hits> nearest = among((int) depth, filter.live());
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

    private Optional<Hits> among(int wanted, RowSet rows) {
        long stored = Math.max(1, snapshot.layout().storedRows());
        double share = Math.max(1.0, (double) rows.size()) / stored;
        // Rows that pass a filter seldom lie evenly, and a further partition costs little here.
        int probes = Math.min(partitions, effort.probes(effort.rows(wanted) / Math.pow(share, 1.5)));
        double probed = (double) probes / partitions;
        Best best = Best.lowest(wanted);
        if (share * COMPARISON_COST <= probed || wanted >= rows.size()) {
            scan.held(held.vectors(), rows, best);
            return Optional.of(best.hits());
        }
        // A filter that shuns the query's surroundings takes the search further than one that passes rows evenly.
        double expected = effort.statedProbes() || share > 0.9 ? 0 : share * probed * held.partitionedRows() / 2;
        return held.near(
                        key,
                        wanted,
                        new HeldIndex.Reach(probes, Math.max(wanted, (long) expected)),
                        rows::in,
                        allowance.check())
                .map(shortlist -> {
                    scan.shortlisted(shortlist, held, best);
                    return best.hits();
                });
    }
}
