package io.squire.fe.upkeep;

import com.google.common.collect.EvictingQueue;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.TableName;
import io.squire.thrift.TIndexHealth;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The recent lag of each index of one table, whoever built it. */
public final class LagHistory {
    private static final int MAX_SAMPLES = 240;
    private static final long SPACING_MS = 1000;

    private final TableName table;
    private final Map<String, Queue<Sample>> byIndex = new HashMap<>();
    private long sampledMs;

    public record Sample(long timeMs, long lagMs) {}

    /** The samples are oldest first. */
    public record Series(TableName table, String name, List<Sample> samples) {}

    LagHistory(TableName table) {
        this.table = table;
    }

    /** Forgets the indexes that are gone, except for kept ones, which may come back. */
    void add(List<TIndexHealth> indexes, Collection<KeptIndex> kept, long nowMs) {
        Set<String> known = Stream.concat(
                        indexes.stream().map(TIndexHealth::getName),
                        kept.stream().map(KeptIndex::name))
                .collect(Collectors.toSet());
        byIndex.keySet().retainAll(known);
        boolean due = nowMs - sampledMs >= SPACING_MS;
        sampledMs = due ? nowMs : sampledMs;
        for (TIndexHealth index : indexes) {
            Queue<Sample> samples =
                    byIndex.computeIfAbsent(index.getName(), first -> EvictingQueue.create(MAX_SAMPLES));
            if (due || samples.isEmpty()) {
                samples.add(new Sample(nowMs, Condition.lagMs(index, nowMs)));
            }
        }
    }

    Stream<Series> series() {
        return byIndex.entrySet().stream()
                .map(index -> new Series(table, index.getKey(), List.copyOf(index.getValue())));
    }
}
