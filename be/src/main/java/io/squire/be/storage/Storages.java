package io.squire.be.storage;

import com.google.common.cache.CacheBuilder;
import io.squire.common.ObjectStore;
import io.squire.thrift.TLocation;
import java.util.Map;
import java.util.Objects;

/** Finds the storage that a location names, and keeps the clients of recently used buckets. Thread-safe. */
public final class Storages {
    private static final int MAX_CLIENTS = 256;

    /** By their access, so new keys make a new client. */
    private final Map<Record, Bucket> buckets = CacheBuilder.newBuilder()
            .maximumSize(MAX_CLIENTS)
            .<Record, Bucket>build()
            .asMap();

    /** Sends no request. Throws {@link BackendException} for a location that no kind of storage serves. */
    public Storage at(TLocation location) {
        if (!ObjectStore.holds(location.getUri())) {
            return LocalStorage.at(location.getUri());
        }
        ObjectAddress address = ObjectAddress.parse(location.getUri());
        Map<String, String> options = Objects.requireNonNullElse(location.getStorage_options(), Map.of());
        Bucket bucket = switch (address.store()) {
            case S3 ->
                buckets.computeIfAbsent(
                        S3Access.of(address.bucket(), options), access -> new S3Bucket((S3Access) access));
            case AZURE ->
                buckets.computeIfAbsent(
                        AzureAccess.of(address.bucket(), options), access -> new AzureContainer((AzureAccess) access));
        };
        return new ObjectStorage(bucket, address);
    }

    /** What {@link Storage#uri} gives for a location. It needs no options. */
    public static String spelling(String uri) {
        return ObjectStore.holds(uri)
                ? ObjectAddress.parse(uri).uri()
                : LocalStorage.at(uri).uri();
    }
}
