package io.squire.fe.state;

import com.google.common.collect.ImmutableSortedMap;
import io.squire.common.ObjectStore;
import io.squire.common.Spelling;
import io.squire.common.config.TypedProperties;
import io.squire.common.config.ValueType;
import io.squire.fe.error.SqlException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/** Checks the PROPERTIES of a catalog. A value is quoted in an error only if its key is known to hold no secret. */
public final class CatalogProperties {
    static final String WAREHOUSE = "warehouse";
    static final String ROOT_DATABASE = "lance.namespace.root_database";
    public static final String PARENT = "lance.namespace.parent";
    static final String DELIMITER = "lance.namespace.delimiter";
    public static final String TEST_CONNECTION = "test_connection";
    static final String KIND = "lance.catalog.type";
    static final String REST = "rest";
    static final String MASK = "***";
    private static final String TYPE = "type";
    private static final int MAX_VALUE_CHARS = 4096;
    private static final Pattern SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]*://");

    private static final ValueType<String> WORD =
            new ValueType<>("non-empty text", text -> Optional.of(text).filter(word -> !word.isEmpty()));
    private static final ImmutableSortedMap<String, ValueType<?>> KNOWN =
            ImmutableSortedMap.<String, ValueType<?>>naturalOrder()
                    .put(TYPE, ValueType.oneOf("lance"))
                    .put(KIND, ValueType.oneOf("filesystem", REST))
                    .put(WAREHOUSE, WORD)
                    .put(ROOT_DATABASE, WORD)
                    .put(PARENT, new ValueType<String>("text", Optional::of))
                    .put(DELIMITER, WORD)
                    .put("lance.table_access_cache_ttl_seconds", ValueType.integer(0, Integer.MAX_VALUE))
                    .put(TEST_CONNECTION, ValueType.bool())
                    .putAll(S3Properties.KNOWN)
                    .putAll(AzureProperties.KNOWN)
                    .putAll(RestProperties.KNOWN)
                    .buildOrThrow();

    private CatalogProperties() {}

    /** The properties that result from applying the typed ones to the current ones. */
    public static Map<String, String> merge(Map<String, String> current, List<Map.Entry<String, String>> typed) {
        Map<String, String> merged = new HashMap<>(current);
        Map<String, String> given = TypedProperties.byKey(typed, SqlException::generic);
        given.forEach((key, text) ->
                merged.compute(key, (same, old) -> text.isEmpty() && isRemovable(key) ? null : value(key, text)));
        // A token belongs to the key that it was issued with.
        if (!given.containsKey(S3Properties.SESSION_TOKEN)
                && !Objects.equals(merged.get(S3Properties.ACCESS_KEY), current.get(S3Properties.ACCESS_KEY))) {
            merged.remove(S3Properties.SESSION_TOKEN);
        }
        check(merged);
        return merged;
    }

    public static boolean isSecret(String key) {
        return List.of(
                                S3Properties.ACCESS_KEY,
                                S3Properties.SECRET_KEY,
                                S3Properties.SESSION_TOKEN,
                                AzureProperties.KEY,
                                AzureProperties.SAS_TOKEN)
                        .contains(key)
                || RestProperties.isSecret(key);
    }

    /** By an empty value, since no statement unsets a property. */
    private static boolean isRemovable(String key) {
        return S3Properties.KNOWN.containsKey(key)
                || AzureProperties.KNOWN.containsKey(key)
                || RestProperties.KNOWN.containsKey(key)
                || RestProperties.isHeader(key);
    }

    /** An absolute path or an object store's URI, normalised. */
    static String warehousePath(String warehouse) {
        if (ObjectStore.holds(warehouse)) {
            return StoreProperties.normalise(ObjectStore.of(warehouse).orElseThrow(), warehouse);
        }
        String path = warehouse.regionMatches(true, 0, "file://", 0, 7) ? warehouse.substring(7) : warehouse;
        if (SCHEME.matcher(path).lookingAt()) {
            throw SqlException.generic("Warehouses on " + path.substring(0, path.indexOf(':'))
                    + ":// are not supported; use " + ObjectStore.choices());
        }
        if (!path.startsWith("/") || path.indexOf('\0') >= 0) {
            throw SqlException.generic("Property 'warehouse' must be an absolute path, but is '" + warehouse + "'");
        }
        return Path.of(path).normalize().toString();
    }

    private static void check(Map<String, String> properties) {
        if (!properties.containsKey(TYPE)) {
            throw SqlException.generic("A catalog needs the property \"type\"=\"lance\"");
        }
        String warehouse = properties.get(WAREHOUSE);
        if (REST.equals(properties.get(KIND))) {
            if (warehouse != null) {
                throw SqlException.generic("A REST catalog has no 'warehouse'; its service says where each table is");
            }
            RestProperties.check(properties);
            StoreProperties.check(properties, Optional.empty());
            return;
        }
        if (properties.keySet().stream().anyMatch(key -> key.startsWith(RestProperties.PREFIX))) {
            throw SqlException.generic(
                    "The properties " + RestProperties.PREFIX + "* need \"" + KIND + "\"=\"" + REST + "\"");
        }
        if (warehouse == null) {
            throw SqlException.generic(
                    "A catalog needs the property 'warehouse': the absolute path or URI of a folder of Lance datasets");
        }
        StoreProperties.check(properties, ObjectStore.of(warehousePath(warehouse)));
    }

    private static String value(String key, String text) {
        ValueType<?> type = RestProperties.isHeader(key) ? S3Properties.HEADER_TEXT : KNOWN.get(key);
        if (type == null) {
            throw SqlException.generic(
                    "Unknown catalog property '" + key + "'" + Spelling.suggestion(key, KNOWN.keySet()));
        }
        if (text.length() > MAX_VALUE_CHARS) {
            throw SqlException.generic(
                    "Catalog property '" + key + "' is longer than " + MAX_VALUE_CHARS + " characters");
        }
        if (isSecret(key) && text.equals(MASK)) {
            throw SqlException.generic(
                    "Catalog property '" + key + "' is the mask that SHOW CREATE CATALOG prints; give the real value");
        }
        // A URL that is refused may be refused for its password.
        boolean quotable = !isSecret(key) && !key.endsWith(".endpoint") && !key.equals(RestProperties.ADDRESS);
        return type.parse(text)
                .map(Object::toString)
                .orElseThrow(() -> SqlException.generic("Catalog property '" + key + "' must be " + type.expected()
                        + (quotable ? ", but is '" + text + "'" : "")));
    }
}
