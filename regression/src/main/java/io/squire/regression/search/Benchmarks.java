package io.squire.regression.search;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.squire.cli.local.LocalCluster;
import io.squire.cli.local.LocalOptions;
import io.squire.regression.cluster.LocalProcess;
import io.squire.regression.cluster.Sql;
import io.squire.regression.lancedb.LanceDbDriver;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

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
            } else if (words.equals(List.of("optimize"))) {
                OptimizeBenchmark.smallFragments(root, trial ? 30 : 300);
            } else if (words.equals(List.of("wide"))) {
                OptimizeBenchmark.wideRows(root, trial ? 10_000 : 1_000_000);
            } else if ((words.size() == 1 && List.of("soak", "peace", "tables").contains(words.get(0)))
                    || (words.size() == 2 && List.of("retrieval", "cjk").contains(words.get(0)))) {
                besideLanceDb(root, words, trial);
            } else if (words.size() == 2 && words.get(0).equals("beside")) {
                ReleaseBenchmark.run(
                        root, Path.of(words.get(1)), trial ? 30_000 : 200_000, Duration.ofSeconds(trial ? 2 : 10));
            } else if (words.size() == 2 && words.get(0).equals("filters")) {
                FilterBenchmark.run(root, Path.of(words.get(1)), trial ? 20_000 : 120_000, trial ? 5 : 80);
            } else if (words.equals(List.of("memory"))) {
                MemoryBenchmark.run(root, trial ? 30_000 : 250_000);
            } else if (words.equals(List.of("stream"))) {
                stream(root, trial);
            } else {
                throw new IllegalArgumentException(
                        "give stream, memory, ingest, optimize, wide, soak, peace, tables, retrieval or cjk and a folder of manual pages, or beside or filters and an unpacked package; short only tries the set-up");
            }
        } finally {
            MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }

    private static void stream(Path root, boolean trial) throws Exception {
        Path warehouse = Files.createDirectory(root.resolve("warehouse"));
        try (LocalCluster cluster = LocalCluster.start(LocalOptions.in(root.resolve("cluster"))
                .warehouse(warehouse.toString())
                .jvm(List.of("-Xmx512m")))) {
            System.out.println("| Rows | Text | Time | Peak FE memory | Peak BE memory |\n|---|---|---|---|---|");
            System.out.println(SlowClient.stream(
                    cluster, warehouse, trial ? 500_000 : 10_000_000, Duration.ofSeconds(trial ? 2 : 10)));
        }
    }

    private static void besideLanceDb(Path root, List<String> words, boolean trial) throws Exception {
        Path warehouse = Files.createDirectory(root.resolve("warehouse"));
        try (LocalProcess squire = LocalProcess.start(Optional.empty(), root.resolve("cluster"), warehouse, 1, "");
                Sql sql = squire.connect();
                LanceDbDriver driver = new LanceDbDriver()) {
            PolicyBenchmark benchmark = new PolicyBenchmark(warehouse, sql, driver);
            RetrievalBenchmark retrieval = new RetrievalBenchmark(squire, sql, driver, warehouse);
            switch (words.get(0)) {
                case "retrieval" -> retrieval.speed(Path.of(words.get(1)), trial ? 2000 : 30_000);
                case "cjk" -> retrieval.findability(Path.of(words.get(1)));
                case "soak" -> benchmark.soak(Duration.ofMinutes(trial ? 1 : 15));
                case "peace" -> benchmark.peace(trial ? 5 : 40);
                default -> benchmark.manyTables(trial ? 20 : 200, trial ? 100 : 1000, squire.process());
            }
        }
    }
}
