package io.squire.fe.sql;

import io.squire.common.config.TypedProperties;
import io.squire.fe.error.SqlException;
import java.util.List;
import java.util.Map;

/** One {@code "key" = "value"}, as typed. */
public record Property(String key, String value) {
    /** By their keys in lower case. */
    public static Map<String, String> toMap(List<Property> properties) {
        return TypedProperties.byKey(entries(properties), SqlException::generic);
    }

    public static List<Map.Entry<String, String>> entries(List<Property> properties) {
        return properties.stream()
                .map(property -> Map.entry(property.key, property.value))
                .toList();
    }

    /** Leaves the value out, since it may be a secret. */
    @Override
    public String toString() {
        return key;
    }
}
