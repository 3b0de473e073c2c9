package io.squire.regression.lancedb;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A column as {@code regression/lancedb/twin/columns.mjs} describes one. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record NestedColumn(
        String name,
        String kind,
        boolean nullable,
        @Nullable List<NestedColumn> members,
        @Nullable NestedColumn item) {
    /** The kind is {@code int32}, {@code int64}, {@code float64}, {@code bool} or {@code text} */
    public static NestedColumn of(String name, String kind) {
        return new NestedColumn(name, kind, true, null, null);
    }

    public static NestedColumn struct(String name, NestedColumn... members) {
        return new NestedColumn(name, "struct", true, List.of(members), null);
    }

    public static NestedColumn list(String name, NestedColumn item) {
        return new NestedColumn(name, "list", true, null, item);
    }

    public NestedColumn notNull() {
        return new NestedColumn(name, kind, false, members, item);
    }
}
