package io.squire.be.guard;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemoryWatchTest {
    @ParameterizedTest
    @CsvSource({"16384, 1024, 1000", "5120, 1024, 512", "1024, 512, 100", "1024, 2048, 100"})
    void itLooksMoreOftenNearItsLimit(long limitMib, long usedMib, long pauseMs) {
        try (MemoryWatch watch = new MemoryWatch(limitMib << 20, () -> usedMib << 20)) {
            assertThat(watch.pauseMs()).isEqualTo(pauseMs);
        }
    }

    private final List<String> tried = new ArrayList<>();
    private long used;

    @ParameterizedTest
    @CsvSource({"100, ''", "105, idle caches", "125, idle caches stalled", "500, idle caches stalled busy"})
    void onlyAsManyRemediesAreTriedAsItTakes(long start, String expected) {
        used = start;
        try (MemoryWatch watch = new MemoryWatch(100, () -> used)) {
            watch.look(List.of(remedy("idle", 0), remedy("caches", 10), remedy("stalled", 20), remedy("busy", 30)));
        }

        assertThat(String.join(" ", tried)).isEqualTo(expected);
    }

    private MemoryWatch.Remedy remedy(String name, long freed) {
        return new MemoryWatch.Remedy(name, () -> {
            tried.add(name);
            used -= freed;
            return freed > 0;
        });
    }
}
