package io.squire.be.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.be.train.Encoder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VectorWarmUpTest {
    @ParameterizedTest
    @ValueSource(strings = {"l2", "cosine", "dot"})
    void aRoundTrainsAndEncodesEveryVector(String metric) {
        int[] partitions = VectorWarmUp.round(metric).partitions;

        assertThat(partitions).doesNotContain(Encoder.LEFT_OUT).contains(0, 31);
    }
}
