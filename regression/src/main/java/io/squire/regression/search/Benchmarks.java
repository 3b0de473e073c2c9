package io.squire.regression.search;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Runs the benchmark that {@code -Dsearch} names. */
public final class Benchmarks {
    private Benchmarks() {}

    public static void main(String[] arguments) throws Exception {
        boolean trial = List.of(arguments).contains("short");
        List<String> words = List.of(arguments).stream()
                .filter(word -> !word.equals("short"))
                .toList();
        Path root = Files.createTempDirectory("squire-search-bench");
        try {
            if (words.equals(List.of("ingest"))) {
                IngestBenchmark.run(root, Duration.ofSeconds(trial ? 15 : 120));
            } else if (words.size() == 2 && words.get(0).equals("beside")) {
                ReleaseBenchmark.run(
                        root, Path.of(words.get(1)), trial ? 30_000 : 200_000, Duration.ofSeconds(trial ? 2 : 10));
            } else if (words.equals(trial ? List.of() : List.of("full"))) {
                SearchBenchmark.run(root, trial);
            } else {
                throw new IllegalArgumentException(
                        "give full, ingest, or beside and an unpacked package; short only tries the set-up");
            }
        } finally {
            MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }
}
