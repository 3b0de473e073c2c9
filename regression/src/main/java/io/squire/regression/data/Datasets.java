package io.squire.regression.data;

import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.lance.Dataset;
import org.lance.ReadOptions;

/** Opens datasets with empty caches, so that what is read is what storage holds. */
public final class Datasets {
    private Datasets() {}

    public static Dataset open(Path dataset) {
        return open(new LocalStorage(dataset));
    }

    public static Dataset open(Storage dataset) {
        return Dataset.open()
                .uri(dataset.uri())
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
