package io.squire.be.search;

import com.google.common.collect.Ordering;
import com.google.common.primitives.Doubles;
import io.squire.be.dataset.Layout;
import io.squire.be.dataset.Snapshot;
import io.squire.be.dataset.Trust;
import io.squire.be.segment.SegmentFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;

/** One search of a vector index. It asks for more, and in more partitions, until enough rows have stood the check. */
final class Probing {
    /** Codes that still rank badly among so many times the candidates are as good as they get. */
    private static final int MOST_ADAPTATION = 64;

    private final Trust index;
    private final int partitions;
    private final Effort effort;
    private final Query.Builder query;
    private final Proposer proposer;
    private final VectorScan scan;
    private final Layout table;

    /** Exact, in the order of the index. */
    private final List<Float> distances = new ArrayList<>();

    Probing(Snapshot snapshot, Trust index, Effort effort, Query.Builder query, VectorScan scan) {
        this.index = index;
        this.partitions = ((SegmentFormat.Vector) index.format()).partitions();
        this.effort = effort;
        this.query = query;
        this.proposer = new Proposer(snapshot, index, Search.DISTANCE);
        this.scan = scan;
        this.table = snapshot.layout();
    }

    /** The best of the rows that the index covers; empty if a scan would find them sooner, or more of them. */
    Optional<Hits> best(int wanted, Prefilter filter) throws IOException, Proposer.Failure {
        int rows = effort.rows(wanted);
        long desired = effort.candidates(rows);
        long live = table.rowsIn(index.covered());
        long stored = index.covered().stream()
                .mapToLong(id -> table.fragment(id).orElseThrow().physicalRows())
                .sum();
        double share = filter.share() * Math.max(1, live) / Math.max(1, Math.max(live, stored));
        double asked = Math.ceil(desired / share);
        int probes = effort.probes(rows / share);
        Best best = Best.lowest(rows);
        // A row that is fetched costs several that are scanned.
        for (long most = Math.min(Search.MAX_ROWS, live); asked <= most; most = Math.min(Search.MAX_ROWS, live / 4)) {
            Proposer.Proposal proposal = proposer.ask(search((int) asked, probes));
            scan.rows(filter.passing(proposal.rows()).addresses(), (address, distance) -> {
                distances.add(distance);
                best.offer(address, distance);
            });
            boolean exhausted = proposal.entries() < asked;
            boolean tooFew = distances.size() < rows
                    || (distances.size() < desired * 2 / 3 && !(exhausted && effort.statedProbes()));
            if (tooFew && exhausted && probes >= partitions) {
                return distances.size() < rows ? Optional.empty() : Optional.of(best.hits());
            } else if (tooFew && exhausted) {
                probes *= 2;
            } else if (tooFew) {
                asked = Math.ceil(
                        asked * Doubles.constrainToRange(1.25 * desired / Math.max(1, distances.size()), 2, 16));
                probes = Math.max(probes, effort.probes(rows * asked / desired));
            } else if (effort.adapts()
                    && !exhausted
                    && distances.size() < MOST_ADAPTATION * desired
                    && ranksBadly(rows)) {
                asked *= 4;
            } else {
                return Optional.of(best.hits());
            }
        }
        return Optional.empty();
    }

    /** Whether the later half of the candidates held so many winners that those beyond must hold some too. */
    private boolean ranksBadly(int rows) {
        int half = distances.size() / 2;
        if (half < rows) {
            return false;
        }
        float bar = Ordering.<Float>natural()
                .leastOf(distances.subList(0, half), rows)
                .get(rows - 1);
        return distances.subList(half, distances.size()).stream()
                        .filter(distance -> distance < bar)
                        .count()
                >= 0.4 * rows;
    }

    private ScanOptions.Builder search(int candidates, int probes) {
        int beam = Math.max(candidates, Math.min(effort.beam(), Search.MAX_ROWS));
        return new ScanOptions.Builder()
                .nearest(query.setK(candidates).setNprobes(probes).setEf(beam).build());
    }
}
