package io.squire.fe.sql;

import io.squire.fe.error.SqlException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** One {@code "key" = "value"}, as typed. */
public record Property(String key, String value) {
    /** Keeps the typed spelling and order; a key given twice, in any case, is refused. */
    public static Map<String, String> toMap(List<Property> properties) {
        Map<String, String> map = new LinkedHashMap<>();
        Set<String> seen = new HashSet<>();
        for (Property property : properties) {
            if (!seen.add(property.key.strip().toLowerCase(Locale.ROOT))) {
                throw SqlException.generic("Property '" + property.key + "' is given twice; keep one");
            }
            map.put(property.key, property.value);
        }
        return map;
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
