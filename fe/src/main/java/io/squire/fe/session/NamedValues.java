package io.squire.fe.session;

import io.squire.fe.error.SqlException;
import io.squire.fe.result.Value;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Values that a user keeps in a session under names of any case, bounded in number and size. Immutable. */
record NamedValues(String kind, Map<String, Value> byName) {
    private static final int MAX_VALUES = 256;
    private static final int MAX_CHARS = 4 << 20;

    NamedValues(String kind) {
        this(kind, Map.of());
    }

    /** NULL if there is none. */
    Value get(String name) {
        return byName.getOrDefault(name.toLowerCase(Locale.ROOT), Value.none());
    }

    /** NULL frees the name. */
    NamedValues with(String name, Value value) {
        Map<String, Value> next = new HashMap<>(byName);
        next.compute(name.toLowerCase(Locale.ROOT), (key, old) -> value.isNull() ? null : value);
        long chars = next.entrySet().stream()
                .mapToLong(entry ->
                        (long) entry.getKey().length() + entry.getValue().text().length())
                .sum();
        if (next.size() > MAX_VALUES || chars > MAX_CHARS) {
            throw SqlException.generic("A session holds at most %d %s, of %d characters in all; free some"
                    .formatted(MAX_VALUES, kind, MAX_CHARS));
        }
        return new NamedValues(kind, next);
    }
}
