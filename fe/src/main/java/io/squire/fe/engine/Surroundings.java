package io.squire.fe.engine;

import io.squire.fe.sql.Query;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a SELECT sees from outside.
 *
 * @param named the entries of WITH, by their names in lower case
 * @param definitions the same entries as they were written, in their order
 * @param outer the SELECT in an expression of which it stands
 */
record Surroundings(Map<String, Compilation.Shared> named, List<Query.Named> definitions, Optional<SelectScope> outer) {
    static final Surroundings NONE = new Surroundings(Map.of(), List.of(), Optional.empty());

    Surroundings within(Optional<SelectScope> scope) {
        return new Surroundings(named, definitions, scope);
    }

    /** The query with the entries of WITH before its own, so that it can run by itself. */
    Query standalone(Query query) {
        return new Query(
                Stream.concat(definitions.stream(), query.with().stream()).toList(),
                query.distinct(),
                query.items(),
                query.source(),
                query.grouping(),
                query.selection());
    }

    Surroundings with(Query.Named entry, Compilation.Shared query) {
        Map<String, Compilation.Shared> more = new HashMap<>(named);
        more.put(entry.name().toLowerCase(Locale.ROOT), query);
        return new Surroundings(
                more, Stream.concat(definitions.stream(), Stream.of(entry)).toList(), outer);
    }

    Optional<Compilation.Shared> find(Query.Source source) {
        return source instanceof Query.Table table
                        && table.name().size() == 1
                        && table.travel().isEmpty()
                ? Optional.ofNullable(named.get(table.name().last().toLowerCase(Locale.ROOT)))
                : Optional.empty();
    }
}
