package io.squire.be.dataset;

import com.google.common.base.Splitter;
import io.squire.be.error.BackendException;
import io.squire.be.lance.Batches;
import io.squire.be.lance.Datasets;
import io.squire.be.lance.DerivedCache;
import io.squire.be.lance.LanceScan;
import io.squire.be.lance.Snapshot;
import io.squire.be.storage.Storage;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Reads the dataset in which Lance records child namespaces. Lance's own reader would write to the warehouse. */
final class NamespaceManifest {
    static final String DIRECTORY = "__manifest";

    private static final long ROW_BYTES = 256;

    private NamespaceManifest() {}

    private record Version(String uri, TVersionStamp stamp) implements DerivedCache.Key<List<Row>> {}

    /** A namespace, or a table in one with its path under the warehouse. */
    record Row(List<String> namespace, Optional<String> table, String location) {}

    static List<Row> rows(Datasets datasets, Storage warehouse, int maxRows) throws IOException {
        try (Snapshot snapshot = datasets.open(warehouse.child(DIRECTORY), null)) {
            return snapshot.derived()
                    .get(
                            new Version(
                                    snapshot.storage().uri(), snapshot.layout().stamp()),
                            () -> scan(snapshot, maxRows),
                            rows -> ROW_BYTES * rows.size());
        }
    }

    private static List<Row> scan(Snapshot snapshot, int maxRows) throws IOException {
        List<Row> rows = new ArrayList<>();
        try (Batches batches = LanceScan.of(List.of("object_id", "object_type", "location"))
                .where("object_type IN ('namespace', 'table')")
                .open(snapshot)) {
            while (batches.next()) {
                for (int i = 0; i < batches.rows(); i++) {
                    row(text(batches, 0, i), text(batches, 1, i), text(batches, 2, i))
                            .ifPresent(rows::add);
                }
                if (rows.size() > maxRows) {
                    throw BackendException.invalid("The warehouse has more than " + maxRows + " tables; split it");
                }
            }
        }
        return rows;
    }

    private static Optional<Row> row(String id, String type, String location) {
        List<String> levels = Splitter.on('$').splitToList(id);
        if (type.equals("namespace")) {
            return Optional.of(new Row(levels, Optional.empty(), ""));
        }
        boolean inside = !location.isEmpty()
                && !location.startsWith("/")
                && !Splitter.on('/').splitToList(location).contains("..");
        int last = levels.size() - 1;
        return inside
                ? Optional.of(new Row(levels.subList(0, last), Optional.of(levels.get(last)), location))
                : Optional.empty();
    }

    private static String text(Batches batches, int column, int row) throws IOException {
        return Objects.toString(batches.column(column).getObject(row), "");
    }
}
