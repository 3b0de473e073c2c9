package io.squire.be.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.thrift.TLocation;
import io.squire.thrift.TVacuum;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class RetentionTest {
    private final NavigableMap<Long, Long> committedMs = new TreeMap<>(Map.of(1L, 10L, 2L, 20L, 3L, 30L, 4L, 40L));

    private static TVacuum by(long timeMs) {
        return new TVacuum(timeMs, Long.MAX_VALUE, List.of(), new TLocation(""));
    }

    @Test
    void aVersionsAgeCountsFromTheNextOne() {
        assertThat(Retention.expired(committedMs, by(29), Set.of())).containsExactly(1L);
    }

    @Test
    void theLatestThePinnedAndTheOpenStay() {
        assertThat(Retention.expired(committedMs, by(99).setOpen_versions(List.of(3L)), Set.of(1L)))
                .containsExactly(2L);
    }

    @Test
    void aClockThatIsBehindCannotAgeAVersion() {
        committedMs.put(4L, 0L);
        assertThat(Retention.expired(committedMs, by(25), Set.of())).containsExactly(1L);
    }

    @Test
    void aVersionThatWasWrittenAfterItsSuccessorStaysForTheRetention() {
        committedMs.put(2L, 50L);
        assertThat(Retention.expired(committedMs, by(45), Set.of())).isEmpty();
    }

    @Test
    void beforeVersionOnlyNarrows() {
        assertThat(Retention.expired(committedMs, by(99).setBefore_version(2), Set.of()))
                .containsExactly(1L);
        assertThat(Retention.expired(committedMs, by(19).setBefore_version(4), Set.of()))
                .isEmpty();
    }
}
