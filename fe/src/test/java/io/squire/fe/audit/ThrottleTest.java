package io.squire.fe.audit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ThrottleTest {
    @Test
    void aMinuteTakesTenSourcesOnceEachAndTheNextLineCountsTheRest() {
        Throttle throttle = new Throttle();
        assertThat(throttle.admit("a", 0)).hasValue(0);
        assertThat(throttle.admit("a", 1)).isEmpty();
        assertThat(throttle.admit("b", 2)).hasValue(1);
        assertThat(IntStream.range(0, 50)
                        .filter(source -> throttle.admit("c" + source, 3).isPresent()))
                .hasSize(8);
        assertThat(throttle.admit("a", 60_000)).hasValue(42);
    }
}
