package io.squire.be.search;

import io.squire.be.dataset.IndexEligibility;
import io.squire.be.dataset.Snapshot;
import io.squire.be.error.BackendException;
import io.squire.be.proto.VectorDetailsPb;
import io.squire.be.segment.SegmentFormat;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TVectorSearch;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The metric of a vector search, and the index that serves it.
 *
 * @param fitting the index for the metric, whether or not Lance can search it
 * @param passedOver why the column's indexes cannot, if it has any
 */
record IndexChoice(
        String metric,
        Optional<IndexEligibility> index,
        Optional<IndexEligibility> fitting,
        Optional<String> passedOver) {

    static IndexChoice of(Snapshot snapshot, FieldPath column, TVectorSearch asked) throws IOException {
        List<IndexEligibility> indexes = snapshot.eligibility(
                index -> index.fieldIds().contains(column.leaf().getId())
                        && (index.type().isEmpty() || index.type().equals("Vector")));
        String metric = asked.isMetric_of_index()
                ? usualMetric(indexes, column)
                : asked.getMetric().toLowerCase(Locale.ROOT);
        if (!asked.isUse_index() || indexes.isEmpty()) {
            return new IndexChoice(metric, Optional.empty(), Optional.empty(), Optional.empty());
        }
        Optional<IndexEligibility> fitting = indexes.stream()
                .filter(each -> metric(each).equals(metric))
                .max(Comparator.<IndexEligibility, Boolean>comparing(
                                each -> each.ineligibility().isEmpty())
                        .thenComparingLong(each -> snapshot.layout().rowsIn(each.covered())));
        if (fitting.isEmpty()) {
            IndexEligibility other = indexes.get(0);
            return new IndexChoice(
                    metric,
                    Optional.empty(),
                    Optional.empty(),
                    Optional.of(
                            "Index '%s' was built for metric %s, not %s, so every row was compared; search with \"metric\"=\"%2$s\", or add an index for %3$s"
                                    .formatted(other.name(), metric(other), metric)));
        }
        if (!column.leaf().isSetDimension()
                || !column.leaf().getChildren().get(0).getNative_type().startsWith("float")) {
            return new IndexChoice(
                    metric,
                    Optional.empty(),
                    Optional.empty(),
                    Optional.of(
                            "Index '" + fitting.get().name()
                                    + "' was not used, so every row was compared: Lance's Java API searches only single vectors of floats"));
        }
        IndexEligibility index = fitting.get();
        Optional<String> reason = index.warning().or(() -> coarseness(snapshot, index, column, asked));
        return new IndexChoice(metric, fitting.filter(any -> reason.isEmpty()), fitting, reason);
    }

    private static Optional<String> coarseness(
            Snapshot snapshot, IndexEligibility index, FieldPath column, TVectorSearch asked) {
        long rows = snapshot.layout().rowsIn(index.covered());
        return SearchParameters.of(
                                asked,
                                index.name(),
                                (SegmentFormat.Vector) index.format(),
                                column.leaf().getDimension(),
                                rows,
                                false)
                        .losesToScan(rows)
                ? Optional.of(
                        "Index '" + index.name()
                                + "' was not used, so every row was compared: its codes are too short to find the neighbours any sooner; define it anew with CREATE OR REPLACE INDEX")
                : Optional.empty();
    }

    private static String usualMetric(List<IndexEligibility> indexes, FieldPath column) {
        List<String> metrics =
                indexes.stream().map(IndexChoice::metric).distinct().sorted().toList();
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
