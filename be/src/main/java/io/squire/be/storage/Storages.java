package io.squire.be.storage;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import io.squire.common.S3Options;
import io.squire.thrift.TLocation;
import java.util.Map;
import java.util.Objects;

/** Finds the storage that a location names, and keeps the clients of recently used buckets. Thread-safe. */
public final class Storages {
    private static final int MAX_CLIENTS = 256;

    /** New keys make a new client. */
    private final LoadingCache<S3Access, S3Bucket> buckets =
            CacheBuilder.newBuilder().maximumSize(MAX_CLIENTS).build(CacheLoader.from(access -> new S3Bucket(access)));

    /** Sends no request. Throws {@link BackendException} for a location that no kind of storage serves. */
    public Storage at(TLocation location) {
        if (!S3Options.isS3(location.getUri())) {
            return LocalStorage.at(location.getUri());
        }
        S3Address address = S3Address.parse(location.getUri());
        Map<String, String> options = Objects.requireNonNullElse(location.getStorage_options(), Map.of());
        return new S3Storage(buckets.getUnchecked(S3Access.of(address.bucket(), options)), address);
    }

    /** What {@link Storage#uri} gives for a location. It needs no options. */
    public static String spelling(String uri) {
        return S3Options.isS3(uri)
                ? S3Address.parse(uri).uri()
                : LocalStorage.at(uri).uri();
    }
}
