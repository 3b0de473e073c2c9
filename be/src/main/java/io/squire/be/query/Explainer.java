package io.squire.be.query;

import io.squire.be.dataset.Batches;
import io.squire.be.dataset.Snapshot;
import io.squire.be.manifest.IndexEntry;
import io.squire.common.Messages;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TScanRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.ipc.ScanOptions;

/** Describes how a query would run, first step first. */
final class Explainer {
    private static final String NO_INDEX = "no index";

    private Explainer() {}

    static List<String> lines(Snapshot snapshot, TScanRequest request, Optional<Ranking> search) throws IOException {
        List<String> lines = new ArrayList<>();
        lines.add("Scan: version=%d, fragments=%d, rows=%d"
                .formatted(
                        snapshot.manifest().stamp().getVersion(),
                        snapshot.manifest().fragments().size(),
                        snapshot.rows()));
        if (search.isPresent()) {
            describeSearch(snapshot, request, search.get(), lines);
        }
        if (request.isSetFilter()) {
            lines.add(
                    search.isPresent()
                            ? "Filter on the hits: " + request.getFilter()
                            : "Filter (" + scalarIndexes(snapshot, request.getFilter()) + "): " + request.getFilter());
        }
        if (request.isCount_only()) {
            lines.add("Count");
        } else {
            describeOutput(request, lines);
        }
        return lines.stream().map(Messages::clean).toList();
    }

    private static void describeSearch(Snapshot snapshot, TScanRequest request, Ranking search, List<String> lines)
            throws IOException {
        boolean vectors = request.isSetSearch();
        String filter = vectors
                ? request.getSearch().getFilter()
                : request.getText_search().getFilter();
        boolean first = vectors
                ? request.getSearch().isPrefilter()
                : request.getText_search().isPrefilter();
        if (filter != null && first) {
            lines.add("Prefilter (" + scalarIndexes(snapshot, filter) + "): " + filter);
        }
        lines.add(search.describe());
        if (filter != null && !first) {
            lines.add("Postfilter: " + filter);
        }
    }

    private static void describeOutput(TScanRequest request, List<String> lines) {
        if (request.getOrder_bySize() > 0) {
            lines.add(request.getOrder_by().stream()
                    .map(ordering -> name(ordering.getColumn()) + (ordering.isAscending() ? "" : " DESC"))
                    .collect(Collectors.joining(", ", "Sort: ", "")));
        }
        if (request.isSetLimit() || request.getOffset() > 0) {
            lines.add("Limit: " + (request.isSetLimit() ? request.getLimit() : "none") + ", offset="
                    + request.getOffset());
        }
        lines.add(
                request.getColumns().stream().map(Explainer::name).collect(Collectors.joining(", ", "Columns: ", "")));
    }

    private static String name(TColumnRef column) {
        return String.join(".", column.getPath());
    }

    /** Only Lance's SQL shows its plan. There, an index appears as {@code [predicate]@name(Type)}. */
    private static String scalarIndexes(Snapshot snapshot, String filter) throws IOException {
        // Planning a scan first proves that the text is a predicate on this table, since Lance's SQL can do more.
        Batches.scan(
                        snapshot.dataset(),
                        new ScanOptions.Builder()
                                .filter(filter)
                                .columns(List.of())
                                .withRowId(true)
                                .fragmentIds(List.of()))
                .close();
        StringBuilder plan = new StringBuilder();
        try (ArrowReader reader = snapshot.dataset()
                .sql("EXPLAIN SELECT 1 FROM t WHERE " + filter)
                .tableName("t")
                .intoBatchRecords()) {
            while (reader.loadNextBatch()) {
                VectorSchemaRoot rows = reader.getVectorSchemaRoot();
                IntStream.range(0, rows.getRowCount())
                        .forEach(row -> plan.append(rows.getVector(1).getObject(row)));
            }
        }
        int start = plan.indexOf("ScalarIndexQuery: ");
        String used = snapshot.manifest().indexes().stream()
                .map(IndexEntry::name)
                .distinct()
                .filter(name -> start >= 0 && plan.indexOf("]@" + name + "(", start) >= 0)
                .sorted()
                .map(name -> "index=" + name)
                .collect(Collectors.joining(", "));
        return used.isEmpty() ? NO_INDEX : used;
    }
}
