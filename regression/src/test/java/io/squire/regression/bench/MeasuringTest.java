package io.squire.regression.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** The benchmark's own arithmetic. */
class MeasuringTest {
    @Test
    void exactSearchRanksByEachMetric() {
        // Seen from (1, 0): row 2 is the nearest, row 0 has the smallest angle, and row 19 the largest product.
        Points points = new Points(
                20, row -> new float[] {row + 0.5f - (row == 2 ? 1.5f : 0), row * row / 100f}, List.of(new float[] {1, 0
                }));

        Map<Metric, List<List<Integer>>> nearest = ExactSearch.of(points);

        assertThat(nearest.get(Metric.L2)).containsExactly(List.of(2, 0, 1, 3, 4, 5, 6, 7, 8, 9));
        assertThat(nearest.get(Metric.COSINE)).containsExactly(List.of(0, 1, 3, 4, 2, 5, 6, 7, 8, 9));
        assertThat(nearest.get(Metric.DOT)).containsExactly(List.of(19, 18, 17, 16, 15, 14, 13, 12, 11, 10));
    }

    @Test
    void ratiosSetSquiresMedianAgainstTheFasterPeer() {
        List<Series> race = Series.of(List.of(
                shot(Contender.SQUIRE, 9, 0.6),
                shot(Contender.SQUIRE, 4, null),
                shot(Contender.SQUIRE, 5, null),
                shot(Contender.LANCE, 100, 0.5),
                shot(Contender.LANCEDB, 50, 0.7),
                shot(Contender.LANCE_LIGHT, 10, 0.4),
                shot(Contender.LANCEDB_LIGHT, 20, 0.3)));

        assertThat(Report.ratios(List.of(race)).toString())
                .contains("| LanceDB | 10.0x | -0.100 |", "| Lance, light | 2.0x | +0.200 |");
    }

    @Test
    void aPeerThatWasStoppedGivesOnlyABound() {
        List<Series> race = Series.of(List.of(
                shot(Contender.SQUIRE, 5, 0.6),
                shot(Contender.LANCE, 100, 0.5),
                new Shot(Workload.TINY, Contender.LANCEDB, 50, null, 0, Map.of(), new Meter.Usage(0, 0, 0, 0, 0))));

        assertThat(Report.ratios(List.of(race)).toString()).contains("| LanceDB | over 10.0x |  |");
    }

    private static Shot shot(Contender contender, double seconds, @Nullable Double recall) {
        return new Shot(Workload.TINY, contender, seconds, recall, 1, Map.of(), new Meter.Usage(0, 0, 0, 0, 0));
    }
}
