package io.squire.be.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.thrift.TLanceIndexStageResult;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VectorWarmUpTest {
    @Test
    void aRoundBuildsAndTunesAnIndexAndLeavesNothing(@TempDir Path scratch) throws IOException {
        TLanceIndexStageResult result = VectorWarmUp.round(scratch, InstantSource.system(), "cosine");
        assertThat(result.getRecall()).as("%s", result.getStatus()).isGreaterThanOrEqualTo(0.5);
        assertThat(scratch).isEmptyDirectory();
    }
}
