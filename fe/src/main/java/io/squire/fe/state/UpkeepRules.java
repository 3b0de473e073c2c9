package io.squire.fe.state;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The journalled policies of catalogs, databases and tables. Only the journal changes them; any thread may read. */
public final class UpkeepRules {
    public static final int MAX_RULES = 100_000;

    private final Map<Scope, Upkeep> byScope = new ConcurrentHashMap<>();

    /** What this very scope states. */
    public Upkeep stated(Scope scope) {
        return byScope.getOrDefault(scope, Upkeep.NONE);
    }

    /** What holds for a table. */
    public Upkeep of(TableName table) {
        return stated(Scope.of(table.catalog()))
                .overruledBy(stated(Scope.of(table.catalog(), table.database())))
                .overruledBy(stated(Scope.of(table)));
    }

    /** The retention that would hold in a scope if it stated this, given what the wider scopes state. */
    public Optional<Duration> retention(Scope scope, Upkeep stated) {
        return IntStream.range(1, scope.path().size())
                .mapToObj(depth -> stated(new Scope(scope.path().subList(0, depth))))
                .reduce(Upkeep.NONE, Upkeep::overruledBy)
                .overruledBy(stated)
                .retain();
    }

    /** Whether a table is in a scope, and no nearer one states a retention. */
    public boolean retentionFollows(TableName table, Scope scope) {
        return scope.contains(Scope.of(table))
                && Stream.of(Scope.of(table.catalog(), table.database()), Scope.of(table))
                        .filter(nearer -> nearer.path().size() > scope.path().size())
                        .noneMatch(nearer -> stated(nearer).properties().containsKey(Upkeep.RETAIN));
    }

    public Set<String> catalogs() {
        return byScope.keySet().stream()
                .map(scope -> scope.path().get(0))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    public int size() {
        return byScope.size();
    }

    public List<Change.UpkeepSet> list() {
        return byScope.entrySet().stream()
                .map(rule -> new Change.UpkeepSet(rule.getKey(), rule.getValue()))
                .sorted(Comparator.comparing(rule -> rule.scope().toString()))
                .toList();
    }

    void put(Scope scope, Upkeep upkeep) {
        byScope.compute(scope, (same, old) -> upkeep.equals(Upkeep.NONE) ? null : upkeep);
    }

    /** Consent to rewrite and delete was given for other data. */
    void removeWithin(String catalog) {
        byScope.keySet().removeIf(Scope.of(catalog)::contains);
    }
}
