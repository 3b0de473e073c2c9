package io.squire.fe.engine;

import io.squire.fe.sql.Query;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * What a SELECT sees from outside.
 *
 * @param named the entries of WITH, by their names in lower case
 * @param outer the SELECT in an expression of which it stands
 */
record Surroundings(Map<String, Compilation.Shared> named, Optional<SelectScope> outer) {
    static final Surroundings NONE = new Surroundings(Map.of(), Optional.empty());

    Surroundings with(String name, Compilation.Shared query) {
        Map<String, Compilation.Shared> more = new HashMap<>(named);
        more.put(name.toLowerCase(Locale.ROOT), query);
        return new Surroundings(more, outer);
    }

    Optional<Compilation.Shared> find(Query.Source source) {
        return source instanceof Query.Table table
                        && table.name().size() == 1
                        && table.travel().isEmpty()
                ? Optional.ofNullable(named.get(table.name().last().toLowerCase(Locale.ROOT)))
                : Optional.empty();
    }
}
