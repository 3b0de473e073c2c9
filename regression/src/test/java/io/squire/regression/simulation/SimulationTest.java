package io.squire.regression.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import io.squire.fe.state.ResultCode;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.LoggerFactory;

/** Set {@code -Dsquire.seeds} for more runs, and {@code -Dsquire.firstSeed} to replay one. */
@Timeout(value = 2, unit = TimeUnit.HOURS)
class SimulationTest {
    private static final int CI_SEEDS = 4000;

    private final ch.qos.logback.classic.Logger jobLog =
            (ch.qos.logback.classic.Logger) LoggerFactory.getLogger("io.squire.fe.job");

    @BeforeEach
    void silenceJobLog() {
        jobLog.setLevel(Level.OFF);
    }

    @AfterEach
    void restoreJobLog() {
        jobLog.setLevel(null);
    }

    @Test
    void noSeedBreaksAnInvariant() {
        long seeds = Long.getLong("squire.seeds", CI_SEEDS);
        long first = Long.getLong("squire.firstSeed", 0);
        Set<String> seen = ConcurrentHashMap.newKeySet();

        LongStream.range(first, first + seeds).parallel().forEach(seed -> run(seed, PlantedBug.NONE, seen));

        if (seeds >= CI_SEEDS) {
            assertThat(seen)
                    .as("the runs reach every result and the hard cases")
                    .containsAll(Stream.of(ResultCode.values()).map(Enum::name).toList())
                    .containsAll(Stream.of(
                                    "job.created",
                                    "stage.journalled",
                                    "stage.answered",
                                    "commit.journalled",
                                    "commit.answered",
                                    "settle.answered",
                                    "outcome.journalled")
                            .map(step -> "frontend killed at fe." + step)
                            .toList())
                    .contains(
                            "range staged again",
                            "(rule) REFRESH",
                            "(upkeep) OPTIMIZE",
                            "(upkeep) VACUUM",
                            "(max_lag) REFRESH",
                            "table OPTIMIZE NATIVE_OK",
                            "table OPTIMIZE FOUND_IN_HISTORY",
                            "table OPTIMIZE SEALED",
                            "table OPTIMIZE NATIVE_COMMIT_CONFLICT",
                            "table VACUUM NATIVE_OK",
                            "table VACUUM NO_TRUSTED_RESULT",
                            "table REFRESH NATIVE_OK",
                            "BUILD extends",
                            "BUILD builds whole",
                            "REFRESH extends",
                            "REFRESH builds whole",
                            "late write landed",
                            "late write was kept out",
                            "write into a gap",
                            "unknown for good",
                            "release",
                            "refused with 5106",
                            "journal fails",
                            "outside recreation");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "NO_SEAL, no false outcome",
        "SECOND_SEND, at most one send",
        "EARLY_ACKNOWLEDGEMENT, journalled before dispatch"
    })
    void aPlantedBugIsFound(PlantedBug bug, String invariant) {
        assertThatThrownBy(() -> LongStream.range(0, CI_SEEDS).forEach(seed -> run(seed, bug, new HashSet<>())))
                .hasMessageContaining("Broken: " + invariant);
    }

    @Test
    void aSeedAlwaysGivesTheSameRun() {
        for (long seed = 0; seed < 100; seed++) {
            assertThat(new Scenario(seed, PlantedBug.NONE, new HashSet<>()).run())
                    .isEqualTo(new Scenario(seed, PlantedBug.NONE, new HashSet<>()).run());
        }
    }

    private static void run(long seed, PlantedBug bug, Set<String> seen) {
        try {
            new Scenario(seed, bug, seen).run();
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("Seed " + seed + ": " + e.getMessage(), e);
        }
    }
}
