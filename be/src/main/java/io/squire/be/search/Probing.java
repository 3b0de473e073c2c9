package io.squire.be.search;

import com.google.common.collect.Ordering;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Longs;
import io.squire.be.exec.Hits;
import io.squire.be.exec.TopK;
import io.squire.be.filter.Prefilter;
import io.squire.be.lance.IndexEligibility;
import io.squire.be.lance.Layout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One search of a vector index. It asks for more, and in more partitions, until enough rows have stood the check. */
final class Probing {
    /** Measured settings are taken to be too low once the later half of the candidates holds this selectivity of the winners. */
    private static final double SUSPICIOUS_SHARE = 0.4;

    private final IndexEligibility index;
    private final int partitions;
    private final SearchParameters parameters;

    private final CandidateSource candidateSource;
    private final VectorScan scan;
    private final Layout table;

    /** Exact, in the order of the index. */
    private final List<Float> distances = new ArrayList<>();

    /** The candidates that failed the check before enough had stood it. */
    private int excluded;

    Probing(VectorScan scan, IndexEligibility index, SearchParameters parameters) {
        this.index = index;
        this.partitions = index.vectorFormat().partitions();
        this.parameters = parameters;
        this.candidateSource = new CandidateSource(scan.snapshot(), index);
        this.scan = scan;
        this.table = scan.snapshot().layout();
    }

    /** The best of the rows that the index covers; empty if a scan would find them sooner, or more of them. */
    Optional<Hits> best(int wanted, Prefilter filter) throws IOException, CandidateSource.Failure {
        int rows = parameters.rows(wanted);
        long desired = parameters.candidates(rows);
        long live = table.rowsIn(index.covered());
        long stored = index.covered().stream()
                .mapToLong(id -> table.fragment(id).orElseThrow().physicalRows())
                .sum();
        double selectivity = filter.selectivity() * Math.max(1, live) / Math.max(1, Math.max(live, stored));
        double asked = Math.ceil(desired / selectivity);
        int probes = parameters.probes(rows / selectivity);
        TopK best = TopK.lowest(rows);
        boolean widened = false;
        boolean measured = !parameters.isByRule();
        int reach = Math.min(partitions, parameters.mostProbes());
        // A row that is fetched costs several that are scanned.
        for (long most = Math.min(Search.MAX_ROWS, live); asked <= most; most = Math.min(Search.MAX_ROWS, live / 4)) {
            probes = Math.min(probes, parameters.mostProbes());
            CandidateSource.Proposal proposal = candidateSource.ask(
                    scan.query().candidates((int) asked, probes, Math.min(parameters.beam(), Search.MAX_ROWS)));
            int nearer = check(proposal.rows(), filter, rows, best);
            boolean exhausted = proposal.entries() < asked;
            boolean tooFew = distances.size() < rows
                    || (distances.size() < desired * 2 / 3 && !(exhausted && parameters.statedProbes()));
            if (exhausted && probes >= reach) {
                return distances.size() < rows && reach == partitions ? Optional.empty() : Optional.of(best.hits());
            } else if (tooFew && exhausted) {
                probes *= 2;
            } else if (tooFew) {
                asked = Math.ceil(
                        asked * Doubles.constrainToRange(1.25 * desired / Math.max(1, distances.size()), 2, 16));
                probes = Math.max(probes, parameters.probes(rows * asked / desired));
            } else if (!widened && parameters.adapts() && !exhausted && ranksBadly(rows, measured)) {
                measured = false;
                asked *= 4;
            } else if (!widened && !parameters.statedProbes() && excluded >= Widening.leastExcluded(rows)) {
                widened = true;
                // The further partitions hold excluded rows too, which take the places of candidates.
                asked *= 2;
                probes = Widening.next(probes, partitions);
            } else if (widened && probes < reach && Widening.continues(nearer, rows)) {
                probes = Widening.next(probes, partitions);
            } else {
                return Optional.of(best.hits());
            }
        }
        return Optional.empty();
    }

    /** Offers the proposed rows that are live and pass. Returns how many are nearer than the last hit so far. */
    private int check(Hits proposed, Prefilter filter, int rows, TopK best) throws IOException {
        float threshold = best.threshold();
        int before = distances.size();
        scan.rows(filter.passing(proposed).addresses(), (address, distance) -> {
            distances.add(distance);
            best.offer(address, distance);
            if (distances.size() == rows) {
                excluded += Longs.indexOf(proposed.addresses(), address) + 1 - (rows - before);
            }
        });
        if (distances.size() < rows) {
            excluded += proposed.size() - (distances.size() - before);
        }
        return nearerThan(threshold, before);
    }

    /** Whether the later half of the candidates held so many winners that those beyond must hold some too. */
    private boolean ranksBadly(int rows, boolean measured) {
        int half = distances.size() / 2;
        if (half < rows) {
            return false;
        }
        float threshold = Ordering.<Float>natural()
                .leastOf(distances.subList(0, half), rows)
                .get(rows - 1);
        int nearer = nearerThan(threshold, half);
        return measured ? nearer >= SUSPICIOUS_SHARE * rows : Widening.continues(nearer, rows);
    }

    /** Among the candidates from a place on. */
    private int nearerThan(float threshold, int from) {
        return (int) distances.subList(from, distances.size()).stream()
                .filter(distance -> distance < threshold)
                .count();
    }
}
