package io.squire.fe.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.squire.fe.state.TableName;
import io.squire.fe.state.Target;
import io.squire.fe.state.Upkeep;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TFragmentEntry;
import io.squire.thrift.TIndexHealth;
import io.squire.thrift.TSegmentHealth;
import io.squire.thrift.TTableShape;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MaintenanceTasksTest {
    private static final long NOW = 10_000_000;
    private static final Target TARGET = new Target(new TableName("c", "d", "t"), List.of(), "/w/t.lance");

    private final TIndexHealth index = new TIndexHealth(
                    "i", List.of(new TSegmentHealth("u", List.of(0), 10_000, "")), List.of(1), 10)
            .setIndex_type("BTREE")
            .setBehind_since_ms(NOW - 1000);
    private final TDescribeResult table = new TDescribeResult()
            .setHealth(List.of(index))
            .setShape(new TTableShape(9, List.of(), List.of()).setSuperseded_ms(NOW))
            .setFragments(IntStream.range(0, 16)
                    .mapToObj(id -> new TFragmentEntry(id, 10))
                    .toList());

    private List<MaintenanceTask> tasks(String... policy) {
        return new MaintenanceTasks(
                        TARGET,
                        Upkeep.NONE.with(
                                Stream.of(policy)
                                        .map(pair -> pair.split("=", 2))
                                        .map(pair -> Map.entry(pair[0], pair[1]))
                                        .toList(),
                                false),
                        List.of(),
                        List.of(),
                        table,
                        NOW)
                .all();
    }

    @Test
    void withoutAPolicyNothingIsDone() {
        assertThat(tasks()).isEmpty();
    }

    @Test
    void theOrderIsCompactRefreshCleanUp() {
        assertThat(tasks("retain=1h", "max_lag=10s", "compact=true"))
                .extracting(MaintenanceTask::name, MaintenanceTask::dueMs)
                .containsExactly(
                        tuple("OPTIMIZE", NOW), tuple("REFRESH i", NOW + 4000), tuple("VACUUM", NOW + 3_600_000));
    }

    @Test
    void aTextIndexIsDueAsSoonAsAnyOther() {
        index.setIndex_type("INVERTED");
        assertThat(tasks("max_lag=10s")).extracting(MaintenanceTask::dueMs).containsExactly(NOW + 4000);
    }

    @Test
    void anIndexThatSquireCannotBuildKeepsItsFragments() {
        index.setIndex_type(null);
        assertThat(tasks("max_lag=10s", "compact=true")).isEmpty();
    }

    @Test
    void allStandsBackForThreeRoundsOfAnotherMaintainerExceptMending() {
        table.getShape().setCompacted_ms(List.of(NOW - 60_000, NOW)).setRefreshed_ms(List.of(NOW));
        assertThat(tasks("max_lag=10s", "compact=true"))
                .extracting(MaintenanceTask::dueMs)
                .containsExactly(NOW + 180_000, NOW + 180_000);
        index.setFlaw("its files are gone");
        assertThat(tasks("max_lag=10s")).extracting(MaintenanceTask::dueMs).containsExactly(NOW);
    }

    @Test
    void besideAProgramThatOnlyCompactsARefreshTakesTheFirstHalfOfItsPause() {
        table.getShape().setCompacted_ms(List.of(NOW - 60_000, NOW));
        assertThat(tasks("max_lag=10s")).extracting(MaintenanceTask::dueMs).containsExactly(NOW + 4000);
        table.getShape().setCompacted_ms(List.of(NOW - 100_000, NOW - 40_000));
        assertThat(tasks("max_lag=10s")).extracting(MaintenanceTask::dueMs).containsExactly(NOW + 140_000);
    }
}
