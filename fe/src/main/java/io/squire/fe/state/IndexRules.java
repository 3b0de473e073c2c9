package io.squire.fe.state;

import io.squire.common.index.IndexName;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The journalled index rules, and the tables from which users have dropped a rule's index. Only the journal changes them; any thread may read. */
public final class IndexRules {
    public static final int MAX_RULES = 10_000;

    /** Each needs a kept index to have been dropped, so there are seldom more than there can be of those. */
    private static final int MAX_EXEMPTIONS = KeptIndexes.MAX_INDEXES;

    private final Map<Scope, List<IndexRule>> byScope = new ConcurrentHashMap<>();
    private final Set<Change.RuleExempted> exemptions = ConcurrentHashMap.newKeySet();

    /** Of this very scope. */
    public Optional<IndexRule> find(Scope scope, String name) {
        return stated(scope).stream().filter(rule -> rule.isNamed(name)).findFirst();
    }

    /** A database's rule wins over its catalog's of the same name. */
    public List<IndexRule> of(TableName table) {
        if (byScope.isEmpty()) {
            return List.of();
        }
        Scope database = Scope.of(table.catalog(), table.database());
        return Stream.concat(
                        stated(database).stream(),
                        stated(Scope.of(table.catalog())).stream()
                                .filter(rule -> find(database, rule.name()).isEmpty()))
                .toList();
    }

    public boolean covers(TableName table, String index) {
        return of(table).stream().anyMatch(rule -> rule.isNamed(index));
    }

    /** Whether a rule asks for an index, and nobody has dropped it from the table. */
    public boolean asksFor(TableName table, String index) {
        return covers(table, index) && !exemptions.contains(exemption(table, index));
    }

    public List<IndexRule> list() {
        return byScope.values().stream()
                .flatMap(List::stream)
                .sorted(Comparator.<IndexRule, String>comparing(
                                rule -> rule.scope().toString())
                        .thenComparing(IndexRule::name))
                .toList();
    }

    public Set<String> catalogs() {
        return byScope.keySet().stream().map(scope -> scope.path().get(0)).collect(Collectors.toSet());
    }

    /** Those that lead from nothing to this. */
    List<Change> records() {
        return Stream.<Change>concat(
                        list().stream().map(Change.RuleSaved::new),
                        exemptions.stream().sorted(Comparator.comparing(Object::toString)))
                .toList();
    }

    void put(IndexRule rule) {
        byScope.put(
                rule.scope(),
                Stream.concat(others(rule.scope(), rule.name()), Stream.of(rule))
                        .toList());
    }

    void remove(Scope scope, String name) {
        List<IndexRule> left = others(scope, name).toList();
        byScope.compute(scope, (same, old) -> left.isEmpty() ? null : left);
        exemptions.removeIf(exemption -> !covers(exemption.table(), exemption.index()));
    }

    void removeWithin(String catalog) {
        byScope.keySet().removeIf(Scope.of(catalog)::contains);
        exemptions.removeIf(exemption -> exemption.table().catalog().equals(catalog));
    }

    void noteDropped(TableName table, String index) {
        if (covers(table, index) && exemptions.size() < MAX_EXEMPTIONS) {
            exemptions.add(exemption(table, index));
        }
    }

    void noteCreated(TableName table, String index) {
        exemptions.remove(exemption(table, index));
    }

    private List<IndexRule> stated(Scope scope) {
        return byScope.getOrDefault(scope, List.of());
    }

    private Stream<IndexRule> others(Scope scope, String name) {
        return stated(scope).stream().filter(rule -> !rule.isNamed(name));
    }

    private static Change.RuleExempted exemption(TableName table, String index) {
        return new Change.RuleExempted(table, IndexName.normalise(index));
    }
}
