package io.squire.regression.twin;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.LocalProcess;
import io.squire.regression.cluster.QuickJvm;
import io.squire.regression.cluster.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.Locale;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * One seeded history runs on two copies of a table, through LanceDB handles that stay open. LanceDB's optimize() keeps one
 * copy and Squire the other, which must be no worse off. The histories are in {@code regression/lancedb/twin}.
 */
@Tag("lancedb")
class TwinTest {
    /** One for each entry in the list of file formats, which also covers every index type. */
    private static final int HISTORIES = Integer.getInteger("squire.twin.histories", 11);

    private static final long FIRST_SEED = Long.getLong("squire.twin.firstSeed", 0);
    private static final Optional<Path> PREVIOUS =
            Optional.ofNullable(System.getProperty("squire.previous")).map(Path::of);
    private static final int LANES = Math.min(3, HISTORIES);

    private final AtomicLong nextSeed = new AtomicLong(FIRST_SEED);
    private final Queue<History> done = new ConcurrentLinkedQueue<>();

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void noWriterCanTellWhoKeepsItsTable(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path root) throws Exception {
        Path warehouse = Files.createDirectory(root.resolve("warehouse"));
        Path twins = Files.createDirectory(root.resolve("twins"));
        Path dir = root.resolve("cluster");
        // So that a policy finds its new table at once.
        Files.writeString(
                Files.createDirectories(dir.resolve("conf")).resolve("fe.conf"),
                "lance_listing_check_interval_second = 1\n");
        ExecutorService lanes = Executors.newFixedThreadPool(LANES);
        try (LocalProcess squire = LocalProcess.start(PREVIOUS, dir, warehouse, 1, QuickJvm.variable(PREVIOUS))) {
            Callable<Void> lane = () -> run(squire, warehouse, twins);
            for (Future<Void> ended : lanes.invokeAll(Collections.nCopies(LANES, lane))) {
                ended.get();
            }
        } finally {
            lanes.shutdownNow();
            System.out.println(summary(done));
        }
        assertThat(done).hasSize(HISTORIES);
        assertThat(done.stream().filter(History::failed).map(History::story).limit(3))
                .as("The tables and logs are in %s", root)
                .isEmpty();
    }

    private Void run(LocalProcess squire, Path warehouse, Path twins) throws Exception {
        try (Sql sql = squire.connect();
                Histories histories = new Histories(sql, warehouse, twins)) {
            for (long seed = nextSeed.getAndIncrement();
                    seed < FIRST_SEED + HISTORIES;
                    seed = nextSeed.getAndIncrement()) {
                History history = histories.run(seed);
                done.add(history);
                if (history.failed()) {
                    System.out.println(history.story());
                }
                history.faults().stream()
                        .filter(History.Fault::own)
                        .findFirst()
                        .ifPresent(fault ->
                                System.out.println("LanceDB's own, in seed " + history.seed() + ": " + fault.detail()));
                if (done.size() % 100 == 0) {
                    System.out.println(summary(done));
                }
            }
        }
        return null;
    }

    private static String summary(Collection<History> histories) {
        return String.join(
                "\n",
                "%d histories, %d questions, %d commits by policies"
                        .formatted(
                                histories.size(),
                                histories.stream().mapToLong(History::questions).sum(),
                                histories.stream()
                                        .mapToLong(History::policyCommits)
                                        .sum()),
                "Writes refused at first: under Squire " + refused(histories, History::squire) + ", under LanceDB "
                        + refused(histories, History::lanceDb),
                "Histories with a fault of Squire's: " + faults(histories, false),
                "Histories with a fault of LanceDB's own: " + faults(histories, true));
    }

    private static String refused(Collection<History> histories, Function<History, History.Writes> side) {
        long writes =
                histories.stream().map(side).mapToLong(History.Writes::writes).sum();
        long refused =
                histories.stream().map(side).mapToLong(History.Writes::refused).sum();
        return String.format(Locale.ROOT, "%d of %d (%.1f%%)", refused, writes, 100.0 * refused / writes);
    }

    /** By kind. */
    private static String faults(Collection<History> histories, boolean own) {
        return histories.stream()
                .flatMap(history -> history.faults().stream()
                        .filter(fault -> fault.own() == own)
                        .map(History.Fault::kind)
                        .distinct())
                .collect(Collectors.groupingBy(kind -> kind, TreeMap::new, Collectors.counting()))
                .toString();
    }
}
