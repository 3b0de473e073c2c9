package io.squire.fe.catalog;

import com.google.common.collect.ImmutableSortedMap;
import io.squire.common.Spelling;
import io.squire.common.config.ValueType;
import io.squire.fe.error.SqlException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Checks the PROPERTIES of a catalog. A value is quoted in an error only if its key is known to hold no secret. */
final class CatalogProperties {
    static final String WAREHOUSE = "warehouse";
    static final String ROOT_DATABASE = "lance.namespace.root_database";
    static final String PARENT = "lance.namespace.parent";
    static final String DELIMITER = "lance.namespace.delimiter";
    static final String TEST_CONNECTION = "test_connection";

    private static final String TYPE = "type";
    private static final int MAX_VALUE_CHARS = 4096;
    private static final Pattern SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]*://");
    private static final ValueType<String> TEXT = new ValueType<>("text", Optional::of);
    private static final ValueType<String> WORD =
            new ValueType<>("non-empty text", text -> Optional.of(text).filter(word -> !word.isEmpty()));
    private static final ImmutableSortedMap<String, ValueType<?>> KNOWN = ImmutableSortedMap.of(
            TYPE,
            ValueType.oneOf("lance"),
            "lance.catalog.type",
            ValueType.oneOf("filesystem"),
            WAREHOUSE,
            WORD,
            ROOT_DATABASE,
            WORD,
            PARENT,
            TEXT,
            DELIMITER,
            WORD,
            "lance.table_access_cache_ttl_seconds",
            ValueType.integer(0, Integer.MAX_VALUE),
            TEST_CONNECTION,
            ValueType.bool());

    private CatalogProperties() {}

    /** The properties that result from applying the typed ones to the current ones. */
    static Map<String, String> merge(Map<String, String> current, List<Map.Entry<String, String>> typed) {
        Map<String, String> merged = new HashMap<>(current);
        Set<String> seen = new HashSet<>();
        for (Map.Entry<String, String> entry : typed) {
            String key = entry.getKey().strip().toLowerCase(Locale.ROOT);
            if (!seen.add(key)) {
                throw SqlException.generic("Catalog property '" + key + "' is given twice; keep one");
            }
            merged.put(key, value(key, entry.getValue()));
        }
        if (!merged.containsKey(TYPE)) {
            throw SqlException.generic("A catalog needs the property \"type\"=\"lance\"");
        }
        String warehouse = merged.get(WAREHOUSE);
        if (warehouse == null) {
            throw SqlException.generic(
                    "A catalog needs the property 'warehouse': the absolute path of a folder of Lance datasets");
        }
        warehousePath(warehouse);
        return merged;
    }

    static String warehousePath(String warehouse) {
        String path = warehouse.regionMatches(true, 0, "file://", 0, 7) ? warehouse.substring(7) : warehouse;
        if (SCHEME.matcher(path).lookingAt()) {
            throw SqlException.generic("Warehouses on " + path.substring(0, path.indexOf(':'))
                    + ":// are not supported; use an absolute path or file://");
        }
        if (!path.startsWith("/") || path.indexOf('\0') >= 0) {
            throw SqlException.generic("Property 'warehouse' must be an absolute path, but is '" + warehouse + "'");
        }
        return Path.of(path).normalize().toString();
    }

    private static String value(String key, String text) {
        ValueType<?> type = KNOWN.get(key);
        if (type == null) {
            throw SqlException.generic(
                    "Unknown catalog property '" + key + "'" + Spelling.suggestion(key, KNOWN.keySet()));
        }
        if (text.length() > MAX_VALUE_CHARS) {
            throw SqlException.generic(
                    "Catalog property '" + key + "' is longer than " + MAX_VALUE_CHARS + " characters");
        }
        return type.parse(text)
                .map(Object::toString)
                .orElseThrow(() -> SqlException.generic(
                        "Catalog property '" + key + "' must be " + type.expected() + ", but is '" + text + "'"));
    }
}
