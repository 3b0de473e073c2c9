package io.squire.fe.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.squire.fe.journal.JournalFormat;
import io.squire.thrift.TDescribeResult;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpkeepRulesTest {
    private static final TableName TABLE = new TableName("c", "d", "t");
    private final ClusterState state = new ClusterState();

    private void set(Scope scope, String key, String value) {
        state.apply(new Change.UpkeepSet(
                scope, state.upkeep().stated(scope).with(List.of(Map.entry(key, value)), false)));
    }

    private static <T> T stored(T value, Class<T> type) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        JournalFormat.write(value, bytes);
        return JournalFormat.read(new ByteArrayInputStream(bytes.toByteArray()), type);
    }

    @Test
    void theNearestScopeWinsKeyByKeyAlsoAfterASnapshot() throws IOException {
        state.apply(new Change.LevelRaised(2));
        set(Scope.of("c"), "retain", "7d");
        set(Scope.of("c"), "compact", "true");
        set(Scope.of("c", "d"), "max_lag", "1m");
        set(Scope.of(TABLE), "retain", "off");
        state.restore(stored(state.image(), Image.class));
        assertThat(state.upkeep().of(TABLE).properties())
                .isEqualTo(Map.of("compact", "true", "max_lag", "60", "retain", "off"));
        assertThat(state.upkeep().of(TABLE).retain()).isEmpty();
        set(Scope.of(TABLE), "retain", "");
        assertThat(state.upkeep().of(TABLE).retain()).contains(Duration.ofDays(7));
        assertThat(state.maxLag(TABLE, "/w/t.lance", "i")).contains(Duration.ofMinutes(1));
        state.apply(new Change.CatalogDropped("c"));
        assertThat(state.maxLag(TABLE, "/w/t.lance", "i")).isEmpty();
        assertThat(state.upkeep().size()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"off, '', 1024", "1s, '', 128", "10s, '', 320", "1h, '', 1024", "10s, 2G, 2048", "10s, many, 320"})
    void aShortMaxLagKeepsAPolicysFragmentsQuickToWrite(String maxLag, String configured, long megabytes) {
        set(Scope.of("c"), "max_lag", maxLag);
        TDescribeResult table = new TDescribeResult().setCompaction_config(Map.of("max_bytes_per_file", configured));

        assertThat(Sizing.forPolicy(table, state.upkeep().of(TABLE), List.of()).bytes())
                .isEqualTo(megabytes << 20);
    }

    @ParameterizedTest
    @CsvSource({
        "retain, 59m, FORCE",
        "retain, 7, such as",
        "max_lag, 0s, such as",
        "compat, true, compact",
        "compact, yes, one of"
    })
    void aBadPolicyIsRefused(String key, String value, String remedy) {
        assertThatThrownBy(() -> set(Scope.of("c"), key, value)).hasMessageContaining(remedy);
    }

    @Test
    void eachKindOfPlanIsReadBackAsItself() throws IOException {
        Target target = new Target(TABLE, List.of("/w"), "/w/t.lance");
        for (Plan plan : List.of(
                new TablePlan.Optimize(target, Sizing.DEFAULT, true, 3, null),
                new TablePlan.Refresh(target, List.of("i")),
                new TablePlan.Vacuum(target, 1, 2, true),
                target.index(Operation.REFRESH, "i"))) {
            Change saved = new Change.JobSaved(Job.pending(1, "u", 2, 3, plan));
            assertThat(stored(saved, Change.class)).isEqualTo(saved);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "retain, 2h, 10h, one, 36000",
        "retain, 2h, off, one, off",
        "max_lag, 10s, 9s, one, 9",
        "max_lag, 10s, off, one, 10",
        "compact, false, true, one, true",
        "retain, 2h, 10h, two, 7200"
    })
    void policiesCombineOnlyForOneDatasetInOneStore(String key, String own, String other, String store, String both) {
        state.apply(new Change.LevelRaised(2));
        Target first = inStore(1, "c", "one");
        Target second = inStore(2, "z", store);
        set(Scope.of("c"), key, own);
        set(Scope.of("z"), key, other);
        state.aliases().replace(List.of(first, second));

        assertThat(state.upkeepOf(first.table(), first.uri()).properties()).isEqualTo(Map.of(key, both));
    }

    private Target inStore(long id, String name, String store) {
        Catalog catalog = new Catalog(
                id, name, Map.of("type", "lance", "warehouse", "s3://lake/w", "s3.endpoint", store + ".example"), 0);
        state.apply(new Change.CatalogSaved(catalog));
        return new Target(new TableName(name, "d", "t"), catalog.location(), "s3://lake/w/t.lance");
    }
}
