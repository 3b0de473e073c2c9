package io.squire.regression.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.LocalProcess;
import io.squire.regression.cluster.QuickJvm;
import io.squire.regression.cluster.Sql;
import io.squire.regression.lancedb.LanceDbDriver;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** LanceDB writes tables at random. After every step its answers and Squire's must be those of a model in memory. */
@Tag("lancedb")
class ModelTest {
    private static final int SEQUENCES = Integer.getInteger("squire.model.sequences", Sequence.ROUND);
    private static final long FIRST_SEED = Long.getLong("squire.model.firstSeed", 0);
    private static final Optional<Path> PREVIOUS =
            Optional.ofNullable(System.getProperty("squire.previous")).map(Path::of);
    private static final int CRASH_PERIOD = Integer.getInteger("squire.model.crashEvery", 0);

    /** A crash would fail the jobs of another lane. */
    private static final int LANES = CRASH_PERIOD > 0 ? 1 : Math.min(2, SEQUENCES);

    private final Summary summary = new Summary();
    private final AtomicLong nextSeed = new AtomicLong(FIRST_SEED);

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void everyAnswerIsTheModels(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path root) throws Exception {
        Path warehouse = Files.createDirectory(root.resolve("warehouse"));
        Path dir = root.resolve("cluster");
        // So that even these small tables are built in two segments.
        Files.writeString(
                Files.createDirectories(dir.resolve("conf")).resolve("fe.conf"),
                "lance_index_min_rows_per_backend = 100\n");
        if (PREVIOUS.isEmpty()) {
            // The sequence says when. Approximate answers are compared with each other, and must not change their path
            // in between.
            Files.writeString(
                    dir.resolve("conf/be.conf"),
                    // With so little memory, even these small fragments are kept as segments.
                    "resident_memory_limit = 4M\nresident_after_searches = 0\ndebug_point_dir = "
                            + Files.createDirectory(root.resolve("points")));
        }
        ExecutorService lanes = Executors.newFixedThreadPool(LANES);
        try (LocalProcess squire = LocalProcess.start(PREVIOUS, dir, warehouse, 2, QuickJvm.variable(PREVIOUS))) {
            Crashes crashes = new Crashes(squire, dir, CRASH_PERIOD);
            Callable<Void> lane = () -> runSequences(squire, warehouse, crashes);
            for (Future<Void> ended : lanes.invokeAll(Collections.nCopies(LANES, lane))) {
                ended.get();
            }
            System.out.println(crashes);
        } finally {
            lanes.shutdownNow();
            System.out.println(summary);
        }

        assertThat(summary.failures().size())
                .withFailMessage(() -> "%s%n%sThe tables and logs are in %s"
                        .formatted(summary, Summary.story(summary.failures().get(0)), root))
                .isZero();
        if (SEQUENCES >= Sequence.ROUND) {
            summary.recall().require(0.9);
        }
    }

    private Void runSequences(LocalProcess squire, Path warehouse, Crashes crashes) throws Exception {
        try (LanceDbDriver driver = new LanceDbDriver();
                Sql sql = squire.connect();
                Sql other = squire.connect()) {
            for (long seed = nextSeed.getAndIncrement();
                    seed < FIRST_SEED + SEQUENCES;
                    seed = nextSeed.getAndIncrement()) {
                Trial.Result result = Trial.run(
                        new Sequence(seed, PREVIOUS.isEmpty()),
                        driver,
                        sql,
                        warehouse,
                        new Residency(PREVIOUS.isEmpty() ? seed : 0, other, crashes));
                summary.add(result);
                if (!result.faults().isEmpty()) {
                    System.out.println(Summary.story(result));
                }
            }
        }
        return null;
    }
}
