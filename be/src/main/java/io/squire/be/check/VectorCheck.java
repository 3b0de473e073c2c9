package io.squire.be.check;

import io.squire.be.dataset.Snapshot;
import io.squire.be.dataset.Trust;
import io.squire.be.segment.SegmentFormat;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TIndexCheckRequest;
import io.squire.thrift.TIndexCheckResult;
import io.squire.thrift.TIndexVerdict;
import io.squire.thrift.TSearchSettings;
import java.io.IOException;
import java.util.Locale;
import java.util.Optional;

/** Measures a vector index's recall as searches get it, and tells a damaged index from one that is searched too narrowly. */
final class VectorCheck {
    private static final int QUERIES = 400;
    private static final int WIDE_QUERIES = 40;

    /** A sound graph misses about one row in a hundred. */
    private static final double MOST_LOST = 0.05;

    private static final double LEAST_WIDE_RECALL = 0.2;

    private VectorCheck() {}

    static TIndexCheckResult run(Snapshot snapshot, FieldPath column, TIndexCheckRequest request, Trust index)
            throws IOException {
        String metric = ((SegmentFormat.Vector) index.format()).metric();
        RecallMeter meter = new RecallMeter(snapshot.dataset(), column, metric, QUERIES);
        if (meter.queries() == 0) {
            return Findings.of(TIndexVerdict.OK, "The table has too few vectors to search");
        }
        TSearchSettings usual = request.isSetSettings() ? request.getSettings() : new TSearchSettings();
        return Findings.throughIndex(() -> {
            double recall = meter.measure(usual, QUERIES).recall();
            return flaw(meter, metric)
                    .map(flaw -> Findings.of(TIndexVerdict.DAMAGED, flaw))
                    .orElseGet(() ->
                            Findings.of(TIndexVerdict.OK, "Recall@10 is over " + meter.queries() + " rows as queries"))
                    .setRecall(recall);
        });
    }

    private static Optional<String> flaw(RecallMeter meter, String metric) {
        TSearchSettings wide = new TSearchSettings().setRefine_factor(20).setEf(256);
        // By the dot product, a row need not be its own nearest.
        if (metric.equals("dot")) {
            double recall = meter.measure(wide.setNprobes(256), WIDE_QUERIES).recall();
            return recall < LEAST_WIDE_RECALL
                    ? Optional.of(String.format(Locale.ROOT, "Even a wide search has a recall of %.2f", recall))
                    : Optional.empty();
        }
        long lost = meter.lostRows(wide.setNprobes(4));
        return lost > MOST_LOST * meter.queries()
                ? Optional.of(
                        "%d of %d sampled rows are not found by their own vector".formatted(lost, meter.queries()))
                : Optional.empty();
    }
}
