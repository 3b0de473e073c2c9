package io.squire.fe.state;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.squire.common.config.ValueType;
import io.squire.fe.error.SqlException;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The properties of a catalog whose tables a Lance REST namespace service names. */
public final class RestProperties {
    static final String PREFIX = "lance.rest.";
    public static final String ADDRESS = PREFIX + "uri";
    private static final String HEADER = PREFIX + "header.";
    private static final String SECURITY = PREFIX + "security.type";
    private static final String BEARER_TOKEN = PREFIX + "bearer-token";
    private static final String API_KEY = PREFIX + "api-key";
    private static final int MAX_HEADERS = 32;

    /** Those of the security types, and those that the HTTP client sets. */
    private static final ImmutableSet<String> OWN_HEADERS = ImmutableSet.of(
            "authorization",
            "x-api-key",
            "host",
            "connection",
            "content-length",
            "content-type",
            "transfer-encoding",
            "expect",
            "upgrade");

    static final ImmutableMap<String, ValueType<?>> KNOWN = ImmutableMap.of(
            ADDRESS,
            new ValueType<URI>("an http or https URL without user, query or fragment", HttpUrls::parse),
            SECURITY,
            ValueType.oneOf("none", "bearer", "api_key"),
            BEARER_TOKEN,
            S3Properties.HEADER_TEXT,
            API_KEY,
            S3Properties.HEADER_TEXT);

    private RestProperties() {}

    static boolean isHeader(String key) {
        return key.startsWith(HEADER);
    }

    /** Nobody can tell which headers hold secrets. */
    static boolean isSecret(String key) {
        return key.equals(BEARER_TOKEN) || key.equals(API_KEY) || isHeader(key);
    }

    static void check(Map<String, String> properties) {
        if (!properties.containsKey(ADDRESS)) {
            throw SqlException.generic("A REST catalog needs the property '" + ADDRESS + "'");
        }
        checkSecret(properties, "bearer", BEARER_TOKEN);
        checkSecret(properties, "api_key", API_KEY);
        Set<String> names = extraHeaders(properties).keySet();
        if (names.size() > MAX_HEADERS) {
            throw SqlException.generic("A catalog may have at most " + MAX_HEADERS + " headers; remove some");
        }
        for (String name : names) {
            if (!name.matches("[\\w.-]{1,128}") || OWN_HEADERS.contains(name)) {
                throw SqlException.generic(
                        "A catalog cannot set the header '" + name + "'; for credentials, use " + SECURITY);
            }
        }
    }

    public static Map<String, String> headers(Map<String, String> properties) {
        Map<String, String> headers = extraHeaders(properties);
        Optional.ofNullable(properties.get(BEARER_TOKEN))
                .ifPresent(token -> headers.put("authorization", "Bearer " + token));
        Optional.ofNullable(properties.get(API_KEY)).ifPresent(key -> headers.put("x-api-key", key));
        return headers;
    }

    private static Map<String, String> extraHeaders(Map<String, String> properties) {
        Map<String, String> headers = new TreeMap<>();
        properties.forEach((key, value) -> {
            if (isHeader(key)) {
                headers.put(key.substring(HEADER.length()), value);
            }
        });
        return headers;
    }

    private static void checkSecret(Map<String, String> properties, String type, String key) {
        if (type.equals(properties.get(SECURITY)) != properties.containsKey(key)) {
            throw SqlException.generic(
                    "Give '" + key + "' if, and only if, '" + SECURITY + "' is " + type + "; \"\" removes a property");
        }
    }
}
