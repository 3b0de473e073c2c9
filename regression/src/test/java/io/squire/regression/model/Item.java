package io.squire.regression.model;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A row of the model, or the part of one that a write changes. A column that it lacks is NULL. */
record Item(Map<String, @Nullable Object> cells) {
    long id() {
        return (Long) cells.get("id");
    }

    @Nullable
    Integer number(String column) {
        return (Integer) cells.get(column);
    }

    @Nullable
    String text(String column) {
        return (String) cells.get(column);
    }

    @Nullable
    List<?> tags() {
        return (List<?>) cells.get("tags");
    }

    float @Nullable [] vector() {
        return (float[]) cells.get("v");
    }

    Item with(Item change) {
        Map<String, Object> changed = new LinkedHashMap<>(cells);
        changed.putAll(change.cells);
        return new Item(changed);
    }

    Item with(String column, @Nullable Object value) {
        Map<String, Object> changed = new LinkedHashMap<>(cells);
        changed.put(column, value);
        return new Item(changed);
    }
}
