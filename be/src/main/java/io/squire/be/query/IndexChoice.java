package io.squire.be.query;

import io.squire.be.dataset.Snapshot;
import io.squire.common.Messages;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TVectorSearch;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The vector index that Lance takes for a search: the first on the column in the manifest, and only if its metric is
 * the query's. Lance's Java API offers no way to name another.
 *
 * @param warning why the search cannot use an index that the column has
 */
record IndexChoice(Optional<String> name, Optional<String> warning) {
    static IndexChoice of(Snapshot snapshot, FieldPath column, TVectorSearch search) {
        List<String> names = snapshot.indexesOn(column.leaf().getId());
        if (names.isEmpty() || !search.isUse_index()) {
            return new IndexChoice(Optional.empty(), Optional.empty());
        }
        String first = names.get(0);
        String wanted = search.getMetric().toLowerCase(Locale.ROOT);
        Optional<String> metric = metric(snapshot, first);
        if (metric.isEmpty()) {
            return exact(
                    "Index '%s' cannot be read as a vector index, so every row was compared; rebuild it with CREATE OR REPLACE INDEX"
                            .formatted(first));
        }
        if (metric.get().equals(wanted)) {
            return new IndexChoice(Optional.of(first), Optional.empty());
        }
        String remedy = names.stream()
                .skip(1)
                .filter(other -> metric(snapshot, other).equals(Optional.of(wanted)))
                .findFirst()
                .map(other -> "Lance considers only a column's oldest index, so drop '%s' to use '%s'"
                        .formatted(first, other))
                .orElse("search with \"metric\"=\"%s\", or rebuild the index for %s".formatted(metric.get(), wanted));
        return exact("Index '%s' was built for metric %s, not %s, so every row was compared; %s"
                .formatted(first, metric.get(), wanted, remedy));
    }

    boolean useIndex() {
        return name.isPresent();
    }

    private static IndexChoice exact(String reason) {
        return new IndexChoice(Optional.empty(), Optional.of(Messages.clean(reason)));
    }

    private static Optional<String> metric(Snapshot snapshot, String index) {
        return snapshot.index(index).metric();
    }
}
