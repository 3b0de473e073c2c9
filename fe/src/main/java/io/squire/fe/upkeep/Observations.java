package io.squire.fe.upkeep;

import com.google.common.cache.CacheBuilder;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexName;
import io.squire.fe.state.ClusterState;
import io.squire.fe.state.IndexRule;
import io.squire.fe.state.Job;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.KeptIndexes;
import io.squire.fe.state.TableName;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TIndexHealth;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** What this frontend last saw of each watched table and kept index, and the lag over time. None of it is durable. Thread-safe. */
public final class Observations {
    private static final int MAX_SEARCHED = 10_000;

    private final ClusterState state;
    private final Map<KeptIndexes.Key, Sighting> indexes = new HashMap<>();
    private final Map<String, LagHistory> lags = new HashMap<>();
    private final Map<String, TableReport> tables = new HashMap<>();

    private final Map<String, TableHistory> histories = new HashMap<>();
    private final Map<String, Long> overdue = new HashMap<>();

    private final Map<String, List<RuleFinding>> rules = new HashMap<>();
    private final Set<SearchedColumn> searched = Collections.newSetFromMap(CacheBuilder.newBuilder()
            .maximumSize(MAX_SEARCHED)
            .<SearchedColumn, Boolean>build()
            .asMap());

    /** A column that a search has named, and the type of index that would serve it. */
    public record SearchedColumn(String uri, List<String> path, IndexKind kind) {}

    /** An index as it was kept when the look at it began. */
    public record Sighting(KeptIndex index, Condition condition) {}

    public Observations(ClusterState state) {
        this.state = state;
    }

    /** Takes an answer with health and absences. Leaves out the indexes that somebody has dropped. */
    @CanIgnoreReturnValue
    List<Sighting> record(TableName name, String uri, Collection<KeptIndex> kept, TDescribeResult table, long nowMs) {
        List<Sighting> sightings = new ArrayList<>();
        for (KeptIndex index : kept) {
            Optional<TIndexHealth> health = table.getHealth().stream()
                    .filter(found -> IndexName.normalise(found.getName()).equals(IndexName.normalise(index.name())))
                    .findFirst();
            health.ifPresent(found -> state.kept().saw(index, table.getStamp().getVersion()));
            health.map(found -> Condition.of(found, Optional.of(index), nowMs))
                    .or(() -> Condition.ifLost(index, table))
                    .ifPresent(condition -> sightings.add(new Sighting(index, condition)));
        }
        sightings.forEach(this::record);
        recordLags(name, uri, kept, table, nowMs);
        return sightings;
    }

    synchronized void record(Sighting sighting) {
        indexes.put(KeptIndexes.Key.of(sighting.index()), sighting);
    }

    /** Only for a watched table, since nothing would remove the samples of another. */
    private synchronized void recordLags(
            TableName name, String uri, Collection<KeptIndex> kept, TDescribeResult table, long nowMs) {
        if (!kept.isEmpty() || tables.containsKey(uri)) {
            TableName known = kept.stream().map(KeptIndex::table).findFirst().orElse(name);
            lags.computeIfAbsent(uri, first -> new LagHistory(known)).add(table.getHealth(), kept, nowMs);
        }
    }

    public synchronized List<Sighting> latest() {
        dropForgotten();
        return List.copyOf(indexes.values());
    }

    synchronized List<LagHistory.Series> lags() {
        return lags.values().stream().flatMap(LagHistory::series).toList();
    }

    synchronized void dropForgotten() {
        indexes.keySet()
                .removeIf(key -> state.kept().find(key.uri(), key.name()).isEmpty());
    }

    /** The report is empty for a table that is gone. */
    synchronized void recordMissed(String uri, Optional<TableReport> report) {
        tables.compute(uri, (same, old) -> report.orElse(null));
        overdue.remove(uri);
    }

    synchronized void recordTable(String uri, TableReport report, TDescribeResult table, long nowMs) {
        tables.put(uri, report);
        if (table.isSetFragments()) {
            histories
                    .computeIfAbsent(uri, first -> new TableHistory())
                    .add(TableHistory.Point.of(report.table(), nowMs, table.getFragments()));
        }
    }

    synchronized void recordRules(String uri, List<RuleFinding> findings) {
        rules.put(uri, findings);
    }

    /** For each rule, how many tables were last seen in each state. */
    synchronized Map<IndexRule, Multiset<RuleFinding.Status>> ruleCounts() {
        return rules.values().stream()
                .flatMap(List::stream)
                .collect(Collectors.groupingBy(
                        RuleFinding::rule,
                        Collectors.mapping(RuleFinding::status, Collectors.toCollection(HashMultiset::create))));
    }

    public void recordSearch(SearchedColumn column) {
        if (!searched.contains(column)) {
            searched.add(column);
        }
    }

    boolean wasSearched(SearchedColumn column) {
        return searched.contains(column);
    }

    synchronized void recordOverdue(String uri, long indexes) {
        overdue.put(uri, indexes);
    }

    /** How many indexes are beyond their max_lag. */
    public synchronized long overdue() {
        return overdue.values().stream().mapToLong(Long::longValue).sum();
    }

    /** Each table's points are oldest first. */
    synchronized List<TableHistory.Point> shapes(Predicate<TableName> wanted) {
        return histories.values().stream()
                .map(TableHistory::points)
                .filter(points -> wanted.test(points.get(0).table()))
                .flatMap(List::stream)
                .toList();
    }

    synchronized void keepOnlyTables(Set<String> uris) {
        tables.keySet().retainAll(uris);
        histories.keySet().retainAll(uris);
        lags.keySet().retainAll(uris);
        overdue.keySet().retainAll(uris);
        rules.keySet().retainAll(uris);
    }

    /** Each as it was last seen, but with what has become of its policy's last job since. */
    public synchronized List<TableReport> tables() {
        Map<String, Job> lastTasks = TableSurvey.lastTasks(state.jobs());
        return tables.entrySet().stream()
                .map(seen -> seen.getValue()
                        .after(
                                Optional.ofNullable(lastTasks.get(seen.getKey())),
                                state.upkeepOf(seen.getValue().table(), seen.getKey())))
                .toList();
    }
}
