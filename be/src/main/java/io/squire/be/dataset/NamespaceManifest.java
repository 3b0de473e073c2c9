package io.squire.be.dataset;

import com.google.common.base.Splitter;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.squire.be.error.BackendException;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.lance.ipc.ScanOptions;

/** Reads the dataset in which Lance records child namespaces. Lance's own reader would write to the warehouse. Thread-safe. */
final class NamespaceManifest {
    static final String DIRECTORY = "__manifest";

    private static final int MAX_CACHED_ROWS = 400_000;

    private final Cache<Version, List<Row>> read = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(MAX_CACHED_ROWS)
            .<Version, List<Row>>weigher((version, rows) -> rows.size() + 1)
            .build();

    private record Version(String uri, TVersionStamp stamp) {}

    /** A namespace, or a table in one with its path under the warehouse. */
    record Row(List<String> namespace, Optional<String> table, String location) {}

    List<Row> rows(Snapshot snapshot, int maxRows) throws IOException {
        Version version =
                new Version(snapshot.storage().uri(), snapshot.manifest().stamp());
        List<Row> rows = read.getIfPresent(version);
        if (rows == null) {
            rows = scan(snapshot, maxRows);
            read.put(version, rows);
        }
        return rows;
    }

    private static List<Row> scan(Snapshot snapshot, int maxRows) throws IOException {
        List<Row> rows = new ArrayList<>();
        ScanOptions.Builder options =
                new ScanOptions.Builder().columns(List.of("object_id", "object_type", "location"));
        try (Batches batches =
                Batches.scan(snapshot.unindexed(), options.filter("object_type IN ('namespace', 'table')"))) {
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
