package io.squire.regression.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.squire.cli.local.LocalCluster;
import io.squire.cli.local.LocalOptions;
import io.squire.regression.lancedb.LanceDbDriver;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Runs the cases that the property {@code bench} names, separated by commas. docs/performance.md describes them. */
@EnabledIfSystemProperty(named = "bench", matches = ".+")
class MainBenchmark {
    private static final String BESIDE = "beside=";
    private static final List<String> SHORT = List.of("reads", "restart", "builds", "upkeep");

    /** The first is an option, and the others have test classes of their own. */
    private static final List<String> HANDLED_APART = List.of("tenfold", "requests", "vacuum", "s3writes", "scale");

    private final List<String> words = Splitter.on(',').splitToList(System.getProperty("bench", ""));
    private final Optional<Path> other = words.stream()
            .filter(word -> word.startsWith(BESIDE))
            .findFirst()
            .map(word -> Path.of(word.substring(BESIDE.length())));
    private final Results results = new Results();

    private interface Case {
        void run(Path scratch) throws Exception;
    }

    @Test
    void run() throws Exception {
        Map<String, Case> cases = cases();
        List<String> chosen = words.stream()
                .filter(word -> !word.startsWith(BESIDE) && !HANDLED_APART.contains(word))
                .flatMap(word -> word.equals("short") ? SHORT.stream() : Stream.of(word))
                .toList();
        assertThat(chosen)
                .as("Give short, requests, vacuum, s3writes, scale or some of %s", cases.keySet())
                .isSubsetOf(cases.keySet());
        try {
            for (String name : chosen) {
                // Copies of a table are hard links, so they stay on the file system of the cache.
                Path scratch = Files.createTempDirectory(WordNet.cache(), name);
                try {
                    cases.get(name).run(scratch);
                } finally {
                    MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
                }
            }
        } finally {
            // What was measured before a failure still counts.
            System.out.print(results);
        }
    }

    private Map<String, Case> cases() {
        return ImmutableMap.<String, Case>builder()
                .put("reads", scratch -> new ReadTimes(table(), results, scratch, other).warm())
                .put("restart", scratch -> new ReadTimes(table(), results, scratch, other).cold())
                .put("application", scratch -> new ReadTimes(table(), results, scratch, Optional.empty()).application())
                .put("builds", scratch -> BuildTimes.run(table(), results, scratch))
                .put("upkeep", scratch -> UpkeepTimes.run(table(), results, scratch))
                .put("large", scratch -> LargeTable.run(WordNet.cached(LargeTable.COPIES), results, scratch))
                .put("kernels", scratch -> new Kernels(WordNet.cached(1), scratch).run())
                .put("scattered", scratch -> SmallFragments.run(table(), scratch))
                .put("fragments", scratch -> Compactions.smallFragments(scratch, 300))
                .put("wide", scratch -> Compactions.wideRows(scratch, 1_000_000))
                .put(
                        "filters",
                        scratch -> FilteredRecall.run(
                                scratch,
                                other.orElseThrow(
                                        () -> new IllegalArgumentException("filters needs " + BESIDE + "PACKAGE")),
                                120_000,
                                80))
                .put("ingest", scratch -> Ingest.run(scratch, Duration.ofMinutes(2)))
                .put("soak", scratch -> withPolicies(scratch, policies -> policies.soak(Duration.ofMinutes(15))))
                .put("peace", scratch -> withPolicies(scratch, policies -> policies.peace(40)))
                .put("tables", Fleet::run)
                .put("writes", scratch -> WriteTimes.run(table(), results, scratch))
                .put(
                        "writesoak",
                        scratch ->
                                WriteTimes.soak(scratch, Duration.ofMinutes(Integer.getInteger("squire.minutes", 15))))
                .put("memory", scratch -> MemoryPressure.run(scratch, 250_000))
                .put("fairness", scratch -> Fairness.run(table(), scratch))
                .put("stream", MainBenchmark::stream)
                .buildOrThrow();
    }

    private WordNet table() throws Exception {
        return WordNet.cached(words.contains("tenfold") ? 10 : 1);
    }

    private interface PolicyCase {
        void run(Policies policies) throws Exception;
    }

    private static void withPolicies(Path scratch, PolicyCase measure) throws Exception {
        try (Server squire = new Server(scratch, Optional.empty(), "");
                LanceDbDriver driver = new LanceDbDriver()) {
            measure.run(new Policies(squire.warehouse, squire.sql, driver));
        }
    }

    private static void stream(Path scratch) throws Exception {
        Path warehouse = Files.createDirectory(scratch.resolve("warehouse"));
        try (LocalCluster cluster = LocalCluster.start(LocalOptions.in(scratch.resolve("cluster"))
                .warehouse(warehouse.toString())
                .jvm(List.of("-Xmx512m")))) {
            System.out.println("| Rows | Text | Time | Peak FE memory | Peak BE memory |\n|---|---|---|---|---|");
            System.out.println(SlowClient.stream(cluster, warehouse, 10_000_000, Duration.ofSeconds(10)));
        }
    }
}
