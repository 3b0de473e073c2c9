package io.squire.regression.data;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lance.Dataset;

/** Opens datasets with empty caches, so that what is read is what storage holds. */
public final class Datasets {
    private Datasets() {}

    public static Dataset open(Path dataset) {
        return Dataset.open().uri(dataset.toString()).build();
    }

    public static long version(Path dataset) {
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
        Path indices = dataset.resolve("_indices");
        if (!Files.exists(indices)) {
            return Set.of();
        }
        try (Stream<Path> entries = Files.list(indices)) {
            return entries.map(entry -> entry.getFileName().toString()).collect(Collectors.toSet());
        }
    }
}
