package io.squire.be.search;

import io.squire.be.error.BackendException;
import io.squire.be.exec.QueryContext;
import io.squire.be.lance.IndexEligibility;
import io.squire.be.lance.Snapshot;
import io.squire.be.proto.VectorDetailsPb;
import io.squire.be.resident.ResidentIndex;
import io.squire.be.segment.SegmentFormat;
import io.squire.be.train.Share;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TVectorSearch;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/**
 * Chooses the metric and the strategy of a vector search. In order of preference, the strategies are:
 *
 * <ol>
 *   <li>{@link ResidentSearch}, if the index for the metric is resident;
 *   <li>{@link LanceIndexSearch}, if Lance 7 reads that index rightly and sooner than the rows;
 *   <li>{@link ExactSearch}.
 * </ol>
 */
final class VectorPlanner {
    /** A graph in a few large partitions is quicker than more bytes of codes than these. */
    private static final long MOST_CODES_BESIDE_A_GRAPH = 32 << 20;

    private VectorPlanner() {}

    static List<IndexEligibility> indexes(Snapshot snapshot, FieldPath column) throws IOException {
        return snapshot.eligibility(
                index -> index.fieldIds().contains(column.leaf().getId())
                        && (index.type().isEmpty() || index.type().equals("Vector")));
    }

    static String metric(TVectorSearch asked, List<IndexEligibility> indexes, FieldPath column) {
        return asked.isMetric_of_index()
                ? usualMetric(indexes, column)
                : asked.getMetric().toLowerCase(Locale.ROOT);
    }

    static VectorSearch plan(
            Snapshot snapshot, TVectorSearch asked, FieldPath column, Share share, QueryContext context)
            throws IOException {
        List<IndexEligibility> all = indexes(snapshot, column);
        String metric = metric(asked, all, column);
        IndexEligibility index = all.stream()
                .filter(each -> metric(each).equals(metric))
                .max(Comparator.<IndexEligibility, Boolean>comparing(
                                each -> each.ineligibility().isEmpty())
                        .thenComparingLong(each -> snapshot.layout().rowsIn(each.covered())))
                .orElse(null);
        RoaringBitmap skipped = asked.isIndex_only()
                ? snapshot.layout().fragmentsBeside(index == null ? new RoaringBitmap() : index.covered())
                : new RoaringBitmap();
        VectorScan scan = new VectorScan(snapshot, VectorQuery.of(asked, column, metric, share), context, skipped);
        if (index == null && asked.isIndex_only()) {
            return VectorSearch.exact(
                    scan,
                    Optional.of(
                            "Column %s has no index for the metric %s, so fast_search skipped every row; make one with CREATE INDEX"
                                    .formatted(column.dotted(), metric)));
        }
        if (!asked.isUse_index() || all.isEmpty()) {
            return VectorSearch.exact(scan, Optional.empty());
        }
        if (index == null) {
            return VectorSearch.exact(
                    scan,
                    Optional.of(
                            "Index '%s' was built for metric %s, not %s, so every row was compared; search with \"metric\"=\"%2$s\", or add an index for %3$s"
                                    .formatted(all.get(0).name(), metric(all.get(0)), metric)));
        }
        if (scan.query().column().multiple() || !scan.query().column().holdsFloats()) {
            return VectorSearch.exact(
                    scan, passedOver(index, "Lance's Java API searches only single vectors of floats"));
        }
        Optional<String> obstacle = index.warning().or(() -> coarseness(scan, index));
        VectorStrategy stored =
                obstacle.isEmpty() ? new LanceIndexSearch(scan, index) : new ExactSearch(scan, obstacle);
        if (!suitsCodes(scan, index, obstacle.isEmpty())) {
            return new VectorSearch(scan, stored, true, Optional.empty());
        }
        Optional<ResidentIndex> resident = context.resident().index(snapshot, index, column, share);
        return new VectorSearch(
                scan,
                resident.isPresent() ? new ResidentSearch(scan, index, resident.get(), stored) : stored,
                true,
                Optional.of(index));
    }

    /** Codes tell which rows are nearest, and not which lie just beyond a lower bound. */
    private static boolean suitsCodes(VectorScan scan, IndexEligibility index, boolean lanceReadsIt) {
        if (!(index.format() instanceof SegmentFormat.Vector format)
                || scan.query().asked().isSetDistance_lower_bound()) {
            return false;
        }
        double probed = Math.min(
                1,
                (double) scan.query().parameters(scan.snapshot(), index, false).probes() / format.partitions());
        return !index.hasGraph()
                || !lanceReadsIt
                || probed * scan.snapshot().rows() * scan.query().key().length / 2 <= MOST_CODES_BESIDE_A_GRAPH;
    }

    private static Optional<String> coarseness(VectorScan scan, IndexEligibility index) {
        return scan.query()
                        .parameters(scan.snapshot(), index, false)
                        .losesToScan(scan.snapshot().layout().rowsIn(index.covered()))
                ? passedOver(
                        index,
                        "its codes are too short to find the neighbours any sooner; define it anew with CREATE OR REPLACE INDEX")
                : Optional.empty();
    }

    private static Optional<String> passedOver(IndexEligibility index, String reason) {
        return Optional.of("Index '" + index.name() + "' was not used, so every row was compared: " + reason);
    }

    private static String usualMetric(List<IndexEligibility> indexes, FieldPath column) {
        List<String> metrics =
                indexes.stream().map(VectorPlanner::metric).distinct().sorted().toList();
        if (metrics.isEmpty() || metrics.contains("l2")) {
            return "l2";
        }
        if (metrics.size() > 1) {
            throw BackendException.invalid("Column %s has indexes for the metrics %s; choose one with \"metric\"=\"%s\""
                    .formatted(column.dotted(), String.join(" and ", metrics), metrics.get(0)));
        }
        return metrics.get(0);
    }

    /** The manifest still knows it when the files are gone. */
    private static String metric(IndexEligibility index) {
        return index.format() instanceof SegmentFormat.Vector vector
                ? vector.metric()
                : index.segments()
                        .get(0)
                        .details(VectorDetailsPb.parser())
                        .getMetric()
                        .name()
                        .toLowerCase(Locale.ROOT);
    }
}
