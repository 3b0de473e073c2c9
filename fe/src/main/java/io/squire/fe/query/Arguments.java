package io.squire.fe.query;

import io.squire.common.Spelling;
import io.squire.common.config.ValueType;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Value;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Property;
import io.squire.fe.sql.SqlText;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The arguments of a table function, or the time travel of a table. Keys ignore case. */
final class Arguments {
    private final String owner;
    private final Map<String, String> values = new HashMap<>();

    Arguments(String owner, List<Property> given, Collection<String> known) {
        this.owner = owner;
        Property.toMap(given).forEach((key, value) -> {
            if (!known.contains(key)) {
                throw refusal("unknown key '" + key + "'" + Spelling.suggestion(key, known));
            }
            values.put(key, value);
        });
    }

    boolean has(String key) {
        return values.containsKey(key);
    }

    Optional<String> text(String key) {
        String value = values.get(key);
        if (value != null && value.isBlank()) {
            throw refusal("'" + key + "' must not be empty");
        }
        return Optional.ofNullable(value);
    }

    String required(String key) {
        return text(key).orElseThrow(() -> refusal("'" + key + "' is required"));
    }

    <T> Optional<T> get(String key, ValueType<T> type) {
        return text(key)
                .map(text -> type.parse(text)
                        .orElseThrow(() -> refusal("'" + key + "' must be " + type.expected() + ", but is "
                                + Value.of(text).quoted())));
    }

    /** Parses a value, naming its key in a refusal. */
    <T> T parsed(String key, Function<String, T> parser) {
        String text = required(key);
        try {
            return parser.apply(text);
        } catch (SqlException e) {
            throw refusal("in '" + key + "': " + e.getMessage());
        }
    }

    /** The three parts of the key {@code table}. */
    Name table() {
        Name name = parsed("table", SqlText::name);
        if (name.size() != 3) {
            throw refusal("'table' must have three parts, catalog.database.table, but is '" + name + "'");
        }
        return name;
    }

    SqlException refusal(String problem) {
        return SqlException.generic(owner + ": " + problem);
    }
}
