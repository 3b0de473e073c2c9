package io.squire.fe.upkeep;

import io.squire.common.index.IndexSpec;
import io.squire.fe.state.Built;
import io.squire.fe.state.ClusterState;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.TableName;
import io.squire.thrift.TIndexHealth;
import io.squire.thrift.TResidentIndex;
import io.squire.thrift.TSegmentHealth;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * A row of {@code information_schema.lance_indexes}.
 *
 * @param replaced whether another program has put a different index in the place of the kept one
 * @param maxLag its own, or that of its table's policy
 * @param resident as each backend that holds some of it reports it
 */
public record IndexReport(
        TableName table,
        String name,
        String column,
        String type,
        String stored,
        Optional<KeptIndex> kept,
        boolean replaced,
        Condition condition,
        Optional<Duration> maxLag,
        List<TResidentIndex> resident) {
    /** Of an index that the dataset cannot tell about. */
    static IndexReport fromJournal(TableName table, Observations.Sighting sighting, ClusterState state) {
        KeptIndex index = sighting.index();
        return new IndexReport(
                table,
                index.name(),
                String.join(".", index.definition().column()),
                index.definition().spec().kind().name(),
                "{}",
                Optional.of(index),
                false,
                sighting.condition(),
                state.maxLag(table, index.uri(), index.name()),
                List.of());
    }

    /** What the journal holds, as long as its definition and measurements are of this index. */
    public Optional<KeptIndex> own() {
        return kept.filter(index -> !replaced);
    }

    /** JSON: the properties that Squire last built it with, or else what Lance stores. */
    public String definition() {
        return own().map(index -> {
                    IndexSpec spec = Optional.ofNullable(index.built())
                            .map(Built::resolved)
                            .orElse(index.definition().spec());
                    Map<String, String> properties = new HashMap<>(spec.properties());
                    properties.putAll(index.policy().properties());
                    return new IndexSpec(spec.kind(), properties).propertiesJson();
                })
                .orElse(stored);
    }

    /** The lowest that a backend has measured on real searches, or else that of the last build or check. */
    public Optional<Double> lastRecall() {
        return resident.stream()
                .filter(TResidentIndex::isSetRecall)
                .map(TResidentIndex::getRecall)
                .min(Comparator.naturalOrder())
                .or(() -> own().flatMap(index -> index.lastRecall(condition.health())));
    }

    public long indexedRows() {
        return condition.health().stream()
                .flatMap(health -> health.getSegments().stream())
                .mapToLong(TSegmentHealth::getRows)
                .sum();
    }

    public int segments() {
        return condition.health().map(TIndexHealth::getSegmentsSize).orElse(0);
    }

    public OptionalInt formatVersion() {
        return condition.health().stream()
                .flatMap(health -> health.getSegments().stream())
                .mapToInt(TSegmentHealth::getFormat_version)
                .max();
    }

    public long sizeBytes() {
        return condition.health().map(TIndexHealth::getSize_bytes).orElse(0L);
    }

    public Optional<Long> lastJob() {
        return kept.map(index -> index.attempts().job()).filter(job -> job != 0);
    }
}
