package io.squire.fe.state;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.squire.common.ObjectStore;
import io.squire.fe.error.SqlException;
import io.squire.thrift.TLocation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** What a catalog's properties mean for each object store. */
public final class StoreProperties {
    private static final Pattern LOCATION = Pattern.compile(ObjectStore.BUCKET + "(/\\P{Cntrl}*)?");

    private StoreProperties() {}

    /**
     * What a backend needs to reach the store.
     *
     * @param vended by a REST service; they win key by key
     */
    public static TLocation locate(String uri, Map<String, String> properties, Map<String, String> vended) {
        return new TLocation(uri)
                .setStorage_options(ObjectStore.of(uri)
                        .map(store -> switch (store) {
                            case S3 -> S3Properties.storageOptions(properties, vended);
                            case AZURE -> AzureProperties.storageOptions(properties, vended);
                        })
                        .orElse(null));
    }

    /** @param own the store that these properties alone must reach */
    static void check(Map<String, String> properties, Optional<ObjectStore> own) {
        S3Properties.check(properties, own.equals(Optional.of(ObjectStore.S3)));
        AzureProperties.check(properties, own.equals(Optional.of(ObjectStore.AZURE)));
    }

    /** What tells one store of a kind from another. */
    static String service(ObjectStore store, Map<String, String> properties) {
        return String.valueOf(
                switch (store) {
                    case S3 -> properties.get(S3Properties.ENDPOINT);
                    case AZURE ->
                        properties.getOrDefault(AzureProperties.ENDPOINT, properties.get(AzureProperties.ACCOUNT));
                });
    }

    /** Without empty levels or a final slash. */
    static String normalise(ObjectStore store, String warehouse) {
        String location = warehouse.substring(store.scheme.length());
        List<String> levels =
                LOCATION.matcher(location).matches() && CharMatcher.anyOf("?#").matchesNoneOf(location)
                        ? Splitter.on('/').omitEmptyStrings().splitToList(location)
                        : List.of();
        if (levels.isEmpty() || levels.contains(".") || levels.contains("..")) {
            throw SqlException.generic(
                    "The warehouse must have the form " + store.form() + ", without keys, query, . or ..");
        }
        return store.scheme + String.join("/", levels);
    }
}
