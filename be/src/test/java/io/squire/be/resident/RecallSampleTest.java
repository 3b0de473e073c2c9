package io.squire.be.resident;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.ImmutableIntArray;
import org.junit.jupiter.api.Test;

class RecallSampleTest {
    private static final ImmutableIntArray EASY = ImmutableIntArray.of(1, 1, 1, 1, 1, 1, 1, 1, 1, 2);
    private static final ImmutableIntArray HARD = ImmutableIntArray.of(1, 1, 1, 1, 1, 2, 2, 3, 9, 20);

    @Test
    void tooFewSearchesChangeNothing() {
        RecallSample sample = add(RecallSample.none("c"), HARD, 31, 0.95);
        assertThat(sample.probes()).isZero();
        assertThat(sample.recall()).isEmpty();
    }

    @Test
    void theProbesAreTheFewestThatReachTheTarget() {
        assertThat(add(RecallSample.none("c"), HARD, 32, 0.95).probes()).isEqualTo(20);
        RecallSample lower = add(RecallSample.none("c"), HARD, 32, 0.85);
        assertThat(lower.probes()).isEqualTo(9);
        assertThat(lower.recall()).hasValue(0.9);
    }

    @Test
    void oldSearchesLeaveTheSample() {
        RecallSample sample = add(add(RecallSample.none("c"), HARD, 300, 0.95), EASY, 256, 0.95);
        assertThat(sample.probes()).isEqualTo(2);
        assertThat(sample.searches()).hasSize(256);
    }

    private static RecallSample add(RecallSample sample, ImmutableIntArray depths, int searches, double target) {
        for (int i = 0; i < searches; i++) {
            sample = sample.with(depths, 4, target);
        }
        return sample;
    }
}
