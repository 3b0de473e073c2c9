package io.squire.be.search;

import com.google.common.primitives.ImmutableIntArray;
import io.squire.be.exec.Hits;
import io.squire.be.exec.TopK;
import io.squire.be.filter.Prefilter;
import io.squire.be.filter.RowMask;
import io.squire.be.lance.IndexEligibility;
import io.squire.be.resident.ResidentIndex;
import io.squire.be.resident.Shortlist;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;

/** Takes candidates from the codes of a resident index, and reranks them by the resident vectors. */
final class ResidentSearch implements VectorStrategy {
    /** Comparing a row costs as much as reading the codes of so many. */
    private static final int COMPARISON_COST = 16;

    private static final double LEAST_EVEN_SELECTIVITY = 0.05;

    private final VectorScan scan;
    private final IndexEligibility index;
    private final ResidentIndex held;
    private final int partitions;
    private final VectorStrategy fallback;
    private SearchParameters parameters;
    private boolean fellBack;

    /** @param fallback for a query whose numbers are too large or too small for codes */
    ResidentSearch(VectorScan scan, IndexEligibility index, ResidentIndex held, VectorStrategy fallback) {
        this.scan = scan;
        this.index = index;
        this.held = held;
        this.partitions = index.vectorFormat().partitions();
        this.fallback = fallback;
        this.parameters = parameters(false);
    }

    @Override
    public Hits nearest(int wanted, Prefilter filter, boolean drifted) throws IOException {
        if (drifted) {
            parameters = parameters(true);
        }
        Optional<Hits> resident = best(wanted, filter);
        if (resident.isEmpty()) {
            fellBack = true;
            return fallback.nearest(wanted, filter, drifted);
        }
        scan.context().noteSearch(false);
        if (!parameters.statedProbes() && !parameters.limitsProbes() && !drifted) {
            sampleRecall(filter.live());
        }
        TopK best = TopK.lowest(wanted);
        best.offer(resident.get());
        scan.fragmentsBeside(held.vectors()::containsKey, filter, best);
        return best.hits();
    }

    @Override
    public Optional<IndexEligibility> usedIndex() {
        return Optional.of(index);
    }

    @Override
    public String describe() {
        return scan.query().describe("index=" + index.name() + ", resident") + ", " + parameters.origin() + ": nprobes="
                + parameters.probes() + parameters.describeLimit();
    }

    @Override
    public List<String> warnings() {
        return fellBack ? fallback.warnings() : List.of();
    }

    private SearchParameters parameters(boolean drifted) {
        return scan.query()
                .parameters(scan.snapshot(), index, drifted)
                .withAtLeast(scan.context().resident().measuredProbes(held));
    }

    private void sampleRecall(RowMask live) {
        SearchParameters own = scan.query().parameters(scan.snapshot(), index, false);
        scan.context().resident().sampleRecall(held, own.probes(), own.targetRecall(), () -> depths(live));
    }

    /** For each true neighbour, the probes that it takes to find it. It runs on another thread, after the query. */
    private ImmutableIntArray depths(RowMask live) {
        float[] key = scan.query().key();
        Distances distances = new Distances(scan.query().metric(), key, key.length);
        TopK best = TopK.lowest(SearchParameters.USUAL_ROWS);
        Map<Long, Integer> depths = new HashMap<>();
        held.near(key, SearchParameters.USUAL_ROWS, 1, live::in).ifPresent(all -> {
            all.probe(partitions, 0, partitions, () -> {});
            all.complete();
            float[] vector = new float[key.length];
            while (all.hasWithin(best.threshold())) {
                int depth = all.nextDepth();
                long address = all.next();
                float distance = held.read(address, vector) ? distances.to(vector) : Float.NaN;
                if (Float.isFinite(distance)) {
                    depths.put(address, depth);
                    best.offer(address, distance);
                }
            }
        });
        return ImmutableIntArray.copyOf(
                LongStream.of(best.hits().addresses()).mapToInt(address -> depths.getOrDefault(address, 0)));
    }

    private Optional<Hits> best(int wanted, Prefilter filter) throws IOException {
        if (!filter.isWorthAMask()) {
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
        long stored = Math.max(1, scan.snapshot().layout().storedRows());
        double selectivity = Math.max(1.0, (double) rows.size()) / stored;
        if (wanted >= rows.size() || isSoonerCompared(selectivity, probes(wanted, selectivity))) {
            return Optional.of(compared(wanted, rows));
        }
        // A filter that has nothing to do with the vectors excludes about so many rows before its last hit, and the
        // probes allow for that.
        double expected = parameters.rows(wanted) * (1 / Math.max(selectivity, LEAST_EVEN_SELECTIVITY) - 1);
        Shortlist shortlist = held.near(
                        scan.query().key(),
                        wanted,
                        Widening.leastExcluded(
                                (int) Math.max(parameters.rows(wanted), Math.min(expected, Search.MAX_ROWS))),
                        id -> scan.searchedIn(id, rows))
                .orElse(null);
        if (shortlist == null) {
            return Optional.empty();
        }
        int reach = Math.min(partitions, parameters.mostProbes());
        // Under a rarer filter, widening finds out how many partitions it takes.
        shortlist.probe(
                probes(wanted, Math.max(selectivity, LEAST_EVEN_SELECTIVITY)), wanted, reach, scan.context()::check);
        boolean widens = !parameters.statedProbes() && shortlist.hasManyExcluded();
        while (widens && shortlist.probed() < reach) {
            int probes = Widening.next(shortlist.probed(), partitions);
            if (isSoonerCompared(selectivity, probes)) {
                return Optional.of(compared(wanted, rows));
            }
            // Partitions in which no row passes tell nothing of those beyond them.
            widens = Widening.continues(
                    shortlist.probe(probes, 2 * shortlist.met(), reach, scan.context()::check), wanted);
        }
        shortlist.complete();
        TopK best = TopK.lowest(wanted);
        scan.shortlisted(shortlist, held, best);
        return Optional.of(best.hits());
    }

    private int probes(int wanted, double selectivity) {
        return Math.min(partitions, parameters.probes(parameters.rows(wanted) / selectivity));
    }

    private boolean isSoonerCompared(double selectivity, int probes) {
        return selectivity * COMPARISON_COST <= (double) probes / partitions;
    }

    private Hits compared(int wanted, RowMask rows) {
        TopK best = TopK.lowest(wanted);
        scan.resident(held.vectors(), rows, best);
        return best.hits();
    }
}
