package io.squire.regression.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.s3.StoreServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Takes the system properties squire.faults (how many), squire.faults.seed, squire.faults.clusters and squire.store. */
class FaultSuiteTest {
    private static final @Nullable Integer REQUESTED = Integer.getInteger("squire.faults");
    private static final long SEED = Long.getLong("squire.faults.seed", 1);
    private static final int CLUSTERS = Integer.getInteger("squire.faults.clusters", REQUESTED == null ? 2 : 3);

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // Every wait inside has a limit of its own.
    void noFaultGivesAFalseOutcomeOrHarmsADataset(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path root)
            throws Exception {
        int count = REQUESTED == null ? FaultPlan.SAMPLE : REQUESTED;

        List<Outcome> outcomes;
        try (StoreServer store = StoreServer.requested().orElse(null)) {
            outcomes = run(root, Optional.ofNullable(store), FaultPlan.of(count, SEED));
        }

        System.out.printf("%nSeed %d, %d clusters%n%s", SEED, CLUSTERS, Summary.of(outcomes));
        assertThat(outcomes)
                .as("logs and datasets are kept in %s", root)
                .filteredOn(outcome -> !outcome.problems().isEmpty())
                .isEmpty();
        assertThat(outcomes).filteredOn(Outcome::struck).hasSize(count);
        // The sample may run on a busy machine, so only a run on demand is timed.
        if (REQUESTED != null) {
            assertThat(outcomes)
                    .filteredOn(outcome -> outcome.settling().compareTo(Outcome.SETTLE_LIMIT) > 0)
                    .isEmpty();
        }
    }

    @Test
    void aThousandFaultsCoverEveryCombination() {
        long steps = Stream.of(Fault.Mutation.values())
                .mapToLong(mutation -> FaultPlan.STEPS.stream()
                        .filter(step -> FaultPlan.reaches(mutation, step))
                        .count())
                .sum();
        assertThat(FaultPlan.of(1000, SEED).stream()
                        .map(fault -> List.of(fault.mutation(), fault.step(), fault.victim(), fault.blow()))
                        .distinct()
                        .count())
                .isEqualTo(steps * 3 * 2);
    }

    private static List<Outcome> run(Path root, Optional<StoreServer> store, List<Fault> plan) throws Exception {
        Queue<Fault> faults = new ConcurrentLinkedQueue<>(plan);
        List<Lane> lanes = IntStream.rangeClosed(1, CLUSTERS)
                .mapToObj(k -> new Lane(root.resolve("c" + k), store, faults))
                .toList();
        ExecutorService threads = Executors.newFixedThreadPool(CLUSTERS);
        try {
            List<Outcome> outcomes = new ArrayList<>();
            for (Future<List<Outcome>> lane : threads.invokeAll(lanes)) {
                outcomes.addAll(lane.get());
            }
            return outcomes;
        } finally {
            threads.shutdownNow();
        }
    }
}
