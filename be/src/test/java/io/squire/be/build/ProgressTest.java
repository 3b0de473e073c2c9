package io.squire.be.build;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.be.testing.Hold;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexSpec;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ProgressTest {
    @Test
    void aLongCallAdvancesWithWorkAndNeverClaimsToBeDone() {
        Progress progress = new Progress("job");
        progress.whileComputing("encoding", 0.6, 1e6);

        Hold.until(() -> progress.report().getDone() > 0.9);
        assertThat(progress.report().getPhase()).isEqualTo("encoding");
        assertThat(progress.report().getDone()).isLessThan(0.91);
    }

    @Test
    void aGraphAndLancesTrainingCountInTheEstimate() {
        Map<String, String> flat = Map.of("num_partitions", "2", "num_bits", "8");
        double encoding = VectorBuilder.estimate(new IndexSpec(IndexKind.IVF_SQ, flat), 340_000, 100, true);
        IndexSpec graph = new IndexSpec(
                IndexKind.IVF_HNSW_SQ,
                Map.of("num_partitions", "2", "num_bits", "8", "m", "20", "ef_construction", "150"));

        assertThat(VectorBuilder.estimate(graph, 340_000, 100, true)).isGreaterThan(100 * encoding);
        assertThat(VectorBuilder.estimate(new IndexSpec(IndexKind.IVF_SQ, flat), 340_000, 100, false))
                .isGreaterThan(encoding);
    }
}
