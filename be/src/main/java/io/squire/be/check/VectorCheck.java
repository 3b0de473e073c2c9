package io.squire.be.check;

import com.google.common.primitives.Doubles;
import io.squire.be.check.Neighbours.Probe;
import io.squire.be.lance.IndexEligibility;
import io.squire.be.lance.Snapshot;
import io.squire.be.search.IndexReach;
import io.squire.be.train.Metric;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TIndexCheckResult;
import io.squire.thrift.TIndexVerdict;
import io.squire.thrift.TSearchSettings;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Measures a vector index's recall as searches get it, and tells a damaged index from one that is searched too narrowly. */
final class VectorCheck {
    private static final int QUERIES = 400;
    private static final int WIDE_QUERIES = 40;
    private static final int WIDE_ROWS = 200;

    /** A sound graph misses about one row in a hundred. */
    private static final double MOST_LOST = 0.05;

    private static final double LEAST_WIDE_RECALL = 0.2;

    /** The true distances were summed in another order, and with less precision. */
    private static final float ROUNDING = 1e-5f;

    private final IndexReach index;
    private final Metric metric;
    private final List<Probe> probes;

    /** Reads the whole column once. */
    VectorCheck(Snapshot snapshot, FieldPath column, IndexEligibility index) throws IOException {
        this.index = new IndexReach(snapshot, index, column);
        this.metric = Metric.named(this.index.metric());
        this.probes = new Neighbours(
                        snapshot.dataset(),
                        column,
                        metric,
                        Neighbours.sample(snapshot.dataset(), column, metric, QUERIES))
                .probes(List.of());
    }

    TIndexCheckResult run(Optional<TSearchSettings> tuned) {
        if (probes.isEmpty()) {
            return Findings.of(TIndexVerdict.OK, "The table has too few vectors to search");
        }
        Optional<String> corruption = corruption();
        // One more, since the query's own row takes a place.
        double recall = mean(probes, probe -> share(probe, index.search(probe.vector(), Neighbours.K + 1, tuned)));
        return corruption
                .map(finding -> Findings.of(TIndexVerdict.DAMAGED, finding))
                .orElseGet(
                        () -> Findings.of(TIndexVerdict.OK, "Recall@10 is over " + probes.size() + " rows as queries"))
                .setRecall(recall);
    }

    private Optional<String> corruption() {
        // By the dot product, a row need not be its own nearest.
        if (metric == Metric.DOT) {
            double recall = mean(
                    probes.subList(0, Math.min(WIDE_QUERIES, probes.size())),
                    probe -> share(probe, index.near(probe.vector(), WIDE_ROWS, 256)));
            return recall < LEAST_WIDE_RECALL
                    ? Optional.of(String.format(Locale.ROOT, "Even a wide search has a recall of %.2f", recall))
                    : Optional.empty();
        }
        double lost = mean(probes, probe -> within(0, index.near(probe.vector(), WIDE_ROWS, 4)) == 0 ? 1 : 0);
        return lost > MOST_LOST
                ? Optional.of("%d of %d sampled rows are not found by their own vector"
                        .formatted(Math.round(lost * probes.size()), probes.size()))
                : Optional.empty();
    }

    /** By distance, so that any of several equally near rows counts. */
    private double share(Probe probe, List<Float> found) {
        boolean ownRow = metric.between(probe.vector(), probe.vector(), 0) <= probe.reach();
        long others = within(probe.reach(), found) - (ownRow ? 1 : 0);
        return Doubles.constrainToRange((double) others / probe.nearest().size(), 0, 1);
    }

    private long within(float reach, List<Float> found) {
        float threshold = metric.reported(reach);
        float slack = ROUNDING * (metric == Metric.L2 ? threshold : Math.max(1, Math.abs(threshold)));
        return found.stream().filter(distance -> distance <= threshold + slack).count();
    }

    private interface Score {
        double of(Probe probe) throws IOException;
    }

    private static double mean(List<Probe> probes, Score score) {
        return probes.parallelStream()
                .mapToDouble(probe -> Findings.throughIndex(() -> score.of(probe)))
                .average()
                .orElseThrow();
    }
}
