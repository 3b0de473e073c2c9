package io.squire.regression.data;

import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.lance.Dataset;
import org.lance.ReadOptions;
import org.lance.schema.SqlExpressions;

/** Opens datasets with empty caches, so that what is read is what storage holds. */
public final class Datasets {
    private Datasets() {}

    public static Dataset open(Path dataset) {
        return open(new LocalStorage(dataset));
    }

    public static Dataset open(Storage dataset) {
        return Dataset.open()
                .uri(dataset.lanceUri())
                .readOptions(new ReadOptions.Builder()
                        .setStorageOptions(dataset.options())
                        .build())
                .build();
    }

    public static long version(Path dataset) {
        return version(new LocalStorage(dataset));
    }

    public static long version(Storage dataset) {
        try (Dataset latest = open(dataset)) {
            return latest.version();
        }
    }

    /** Adds columns, each computed by an expression in Lance's SQL. */
    public static void derive(Path dataset, Map<String, String> columns) {
        SqlExpressions.Builder derived = new SqlExpressions.Builder();
        columns.forEach(derived::withExpression);
        try (Dataset latest = open(dataset)) {
            latest.addColumns(derived.build(), Optional.empty());
        }
    }

    public static List<String> indexNames(Path dataset) {
        try (Dataset latest = open(dataset)) {
            return latest.listIndexes();
        }
    }

    /** The UUIDs that have files, committed or not. */
    public static Set<String> indexDirectories(Path dataset) throws IOException {
        return indexDirectories(new LocalStorage(dataset));
    }

    public static Set<String> indexDirectories(Storage dataset) throws IOException {
        return Set.copyOf(dataset.list("_indices"));
    }
}
