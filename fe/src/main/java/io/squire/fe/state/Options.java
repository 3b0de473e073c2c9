package io.squire.fe.state;

import io.squire.common.Spelling;
import io.squire.common.config.TypedProperties;
import io.squire.common.config.ValueType;
import io.squire.fe.error.SqlException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The {@code key = value} list of a statement on a whole table. Problems throw {@link SqlException}. */
public final class Options {
    private final Map<String, String> values;

    public Options(List<Map.Entry<String, String>> typed, List<String> known) {
        values = TypedProperties.byKey(typed, SqlException::generic);
        for (String key : values.keySet()) {
            if (!known.contains(key)) {
                throw SqlException.generic("Unknown option '" + key + "'; use " + String.join(", ", known)
                        + Spelling.suggestion(key, known));
            }
        }
    }

    public <T> Optional<T> find(String key, ValueType<T> type) {
        return Optional.ofNullable(values.get(key))
                .map(text -> type.parse(text)
                        .orElseThrow(() -> SqlException.generic(
                                "Option '" + key + "' must be " + type.expected() + ", but is '" + text + "'")));
    }
}
