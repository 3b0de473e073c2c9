package io.squire.be.storage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The requests that Squire makes of one bucket or container. Their failures are IOExceptions that quote no key. Thread-safe. */
interface Bucket {
    int ATTEMPTS = 6;

    /**
     * An object, as a listing gives it.
     *
     * @param tag differs once the object has other content
     * @param directory whether it only marks one
     */
    record Entry(
            String key,
            long size,
            long modifiedMs,
            @Nullable String tag,
            boolean directory) {}

    /**
     * One page of a listing. It may be empty though more follow.
     *
     * @param prefixes of a listing by levels: the directories, each with its slash
     */
    record Page(
            List<Entry> objects,
            List<String> prefixes,
            @Nullable String next) {}

    /** How a store answered a write that may only create. */
    enum Creation {
        CREATED,
        EXISTS,
        UNSUPPORTED
    }

    /** A refusal after which the store wants to be asked again. */
    final class Passing extends IOException {
        private static final long serialVersionUID = 1;

        private Passing(String message) {
            super(message);
        }
    }

    static IOException refusal(int status, String message) {
        return Set.of(409, 500, 502, 503).contains(status) ? new Passing(message) : new IOException(message);
    }

    Map<String, String> lanceOptions();

    boolean listsInOrder();

    /** Empty if there is no such object. */
    Optional<byte[]> get(String key, int maxBytes) throws IOException;

    byte[] getRange(String key, long offset, int length) throws IOException;

    /** Empty if there is no such object. */
    Optional<Entry> head(String key) throws IOException;

    /** The prefix is empty or ends in a slash, since S3's directory buckets take no other. */
    Page list(String prefix, boolean byLevels, int most, @Nullable String token) throws IOException;

    void put(String key, byte[] bytes) throws IOException;

    /** One request, which is not repeated. */
    Creation create(String key, byte[] bytes) throws IOException;

    void upload(Path file, String key) throws IOException;

    /** Inside the store. */
    void copy(String source, long size, String key) throws IOException;

    void delete(String key) throws IOException;

    /** Up to 1,000 objects in one request, where the store has that. Returns the keys that may be left. */
    default List<String> deleteAtOnce(List<String> keys) {
        return keys;
    }
}
