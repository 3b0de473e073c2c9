package io.squire.be.build;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.be.testing.Hold;
import org.junit.jupiter.api.Test;

class ProgressTest {
    @Test
    void aLongCallAdvancesWithWorkAndNeverClaimsToBeDone() {
        Progress progress = new Progress("job");
        progress.whileComputing("encoding", 0.6, 1e6);

        Hold.until(() -> progress.report().getDone() > 0.95);
        assertThat(progress.report().getPhase()).isEqualTo("encoding");
        assertThat(progress.report().getDone()).isLessThan(Progress.BUILT);
    }
}
