package io.squire.fe.schema;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.fe.result.Value;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A row of a system table, by column name. */
final class Row {
    private final Map<String, Value> values = new HashMap<>();

    @CanIgnoreReturnValue
    Row set(String column, String text) {
        values.put(column, Value.of(text));
        return this;
    }

    @CanIgnoreReturnValue
    Row set(String column, long number) {
        values.put(column, Value.of(number));
        return this;
    }

    @CanIgnoreReturnValue
    Row set(String column, Optional<Value> value) {
        value.ifPresent(present -> values.put(column, present));
        return this;
    }

    Value get(String column) {
        return values.getOrDefault(column, Value.none());
    }
}
