package io.squire.fe.state;

import com.google.common.collect.ImmutableSortedMap;
import io.squire.common.index.IndexName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An index that every table of a catalog or database is to have, if it has a fitting column.
 *
 * @param using the word after USING; absent if each column's type decides
 * @param properties as typed, by their lower-cased keys
 */
public record IndexRule(
        Scope scope,
        String name,
        List<String> column,
        @Nullable String using,
        Map<String, String> properties) {
    public IndexRule {
        column = List.copyOf(column);
        properties = ImmutableSortedMap.copyOf(properties);
    }

    boolean isNamed(String other) {
        return IndexName.normalise(name).equals(IndexName.normalise(other));
    }
}
