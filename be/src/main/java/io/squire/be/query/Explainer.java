package io.squire.be.query;

import io.squire.be.dataset.Snapshot;
import io.squire.common.Messages;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TScanRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Describes how a query would run, first step first. */
final class Explainer {

    private Explainer() {}

    static List<String> lines(Snapshot snapshot, TScanRequest request, QueryPlan plan) throws IOException {
        List<String> lines = new ArrayList<>();
        lines.add("Scan: version=%d, fragments=%d, rows=%d"
                .formatted(
                        snapshot.layout().stamp().getVersion(),
                        snapshot.layout().fragments().size(),
                        snapshot.rows()));
        if (plan.search().isPresent()) {
            lines.addAll(plan.search().get().describe());
        }
        if (request.isSetFilter()) {
            lines.add((plan.filtered().isPresent()
                            ? "Filter (" + plan.filtered().get().describe() + "): "
                            : "Filter on the hits: ")
                    + request.getFilter());
        }
        if (request.isCount_only()) {
            lines.add("Count");
        } else {
            describeOutput(request, lines);
        }
        return lines.stream().map(Messages::clean).toList();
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
}
