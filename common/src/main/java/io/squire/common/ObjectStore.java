package io.squire.common;

import com.google.common.collect.ImmutableSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The object stores that hold warehouses, by the scheme of their URIs. */
public enum ObjectStore {
    S3("s3://", "bucket"),
    AZURE("az://", "container");

    /** A pattern for the name of a bucket or a container. */
    public static final String BUCKET = "[A-Za-z0-9][A-Za-z0-9._-]{1,254}";

    private static final ImmutableSet<String> HARMLESS_OPTIONS = ImmutableSet.of(
            S3Options.ENDPOINT,
            S3Options.SERVICE_ENDPOINT,
            S3Options.ENCRYPTION,
            S3Options.REGION,
            S3Options.VIRTUAL_HOSTED,
            S3Options.ALLOW_HTTP,
            S3Options.AMBIENT,
            AzureOptions.ENDPOINT,
            AzureOptions.ACCOUNT);

    public final String scheme;
    private final String unit;

    ObjectStore(String scheme, String unit) {
        this.scheme = scheme;
        this.unit = unit;
    }

    public static Optional<ObjectStore> of(String uri) {
        return Stream.of(values())
                .filter(store -> uri.regionMatches(true, 0, store.scheme, 0, store.scheme.length()))
                .findFirst();
    }

    public static boolean holds(String uri) {
        return of(uri).isPresent();
    }

    /** For a message. */
    public static String choices() {
        return Stream.of(values())
                .map(store -> store.scheme)
                .collect(Collectors.joining(" or ", "an absolute path, file://, ", ""));
    }

    public String form() {
        return scheme + unit + "/directory";
    }

    /** The values of all storage options but those known to be harmless. */
    public static List<String> secrets(Map<String, String> options) {
        return options.entrySet().stream()
                .filter(option -> !HARMLESS_OPTIONS.contains(option.getKey())
                        && !option.getValue().matches("true|false"))
                .map(Map.Entry::getValue)
                .toList();
    }
}
