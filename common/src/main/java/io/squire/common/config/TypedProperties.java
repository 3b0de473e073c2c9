package io.squire.common.config;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** Reads {@code "key" = "value"} pairs as users type them. */
public final class TypedProperties {
    private TypedProperties() {}

    /** In order, by their keys in lower case. A key that is given twice is refused. */
    public static Map<String, String> byKey(
            Collection<Map.Entry<String, String>> typed, Function<String, ? extends RuntimeException> refusal) {
        Map<String, String> values = new LinkedHashMap<>();
        for (Map.Entry<String, String> property : typed) {
            String key = property.getKey().strip().toLowerCase(Locale.ROOT);
            if (values.putIfAbsent(key, property.getValue()) != null) {
                throw refusal.apply("Property '" + key + "' is given twice; keep one");
            }
        }
        return values;
    }
}
