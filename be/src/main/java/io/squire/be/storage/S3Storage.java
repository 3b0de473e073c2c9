package io.squire.be.storage;

import com.google.common.base.Strings;
import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import io.squire.be.error.BackendException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Object;

/** The objects under one prefix of a bucket. A directory exists while it holds an object. */
final class S3Storage implements Storage {
    private static final int MAX_LISTED = 1_000_000;
    private static final int MAX_DRAFT_BYTES = 256 << 20;
    private static final int PARALLEL_REQUESTS = 16;
    private static final int FIRST_FILES = 32;

    private final S3Bucket bucket;
    private final S3Address address;

    S3Storage(S3Bucket bucket, S3Address address) {
        this.bucket = bucket;
        this.address = address;
    }

    @Override
    public String uri() {
        return address.uri();
    }

    @Override
    public Map<String, String> options() {
        return bucket.lanceOptions();
    }

    @Override
    public String objectKey(String path) {
        return address.key(path);
    }

    @Override
    public Storage child(String path) {
        return new S3Storage(bucket, address.child(path));
    }

    @Override
    public Storage sibling(String uri) {
        S3Address other = S3Address.parse(uri);
        if (!other.bucket().equals(address.bucket())) {
            throw BackendException.invalid(other.uri() + " is not in the bucket " + address.bucket());
        }
        return new S3Storage(bucket, other);
    }

    @Override
    public int parallelism() {
        return PARALLEL_REQUESTS;
    }

    @Override
    public boolean exists(String path) throws IOException {
        String key = address.key(path);
        Set<String> found = new HashSet<>();
        listPages(key, "/", page -> {
            page.contents().forEach(object -> found.add(object.key()));
            page.commonPrefixes().forEach(below -> found.add(below.prefix()));
        });
        return found.contains(key) || found.contains(key + "/");
    }

    @Override
    public boolean isDirectory(String path) throws IOException {
        String prefix = address.prefix(path);
        // The request also finds out whether the bucket exists.
        return !bucket.list(prefix, request -> request.maxKeys(1)).contents().isEmpty() || prefix.isEmpty();
    }

    @Override
    public List<String> list(String directory) throws IOException {
        String prefix = address.prefix(directory);
        Set<String> names = new TreeSet<>();
        listPages(prefix, "/", page -> {
            page.contents().forEach(object -> names.add(object.key().substring(prefix.length())));
            page.commonPrefixes()
                    .forEach(below -> names.add(below.prefix()
                            .substring(prefix.length(), below.prefix().length() - 1)));
        });
        // Markers of directories, and names that no path can hold.
        names.removeAll(Set.of("", ".", ".."));
        return List.copyOf(names);
    }

    @Override
    public List<String> firstFiles(String directory) throws IOException {
        String prefix = address.prefix(directory);
        // Directory buckets list in no order.
        List<String> names = bucket.name().endsWith("--x-s3")
                ? List.of()
                : Lists.transform(
                        bucket.list(prefix, request -> request.maxKeys(FIRST_FILES))
                                .contents(),
                        object -> object.key().substring(prefix.length()));
        return Comparators.isInOrder(names, Comparator.naturalOrder()) ? names : List.of();
    }

    @Override
    public Map<String, File> files(String directory) throws IOException {
        String prefix = address.prefix(directory);
        Map<String, File> files = new TreeMap<>();
        for (S3Object object : under(prefix)) {
            if (!object.key().endsWith("/")) {
                files.put(
                        object.key().substring(prefix.length()),
                        new File(object.size(), object.lastModified().toEpochMilli()));
            }
        }
        return files;
    }

    @Override
    public void link(String existing, String path) throws IOException {
        String key = address.key(existing);
        for (S3Object object : under(key)) {
            if (object.key().equals(key)) {
                new S3Transfers(bucket).copy(key, object.size(), address.key(path));
                return;
            }
        }
        throw new NoSuchFileException(existing);
    }

    @Override
    public Optional<byte[]> read(String path, int maxBytes) throws IOException {
        return bucket.get(address.key(path), maxBytes);
    }

    @Override
    public byte[] readRange(String path, long offset, int length) throws IOException {
        return bucket.getRange(address.key(path), offset, length);
    }

    @Override
    public void checkPublishing(String own) throws IOException {
        String key = address.key(own);
        Optional<byte[]> present = bucket.get(key, MAX_DRAFT_BYTES);
        byte[] content = present.orElse(new byte[1]);
        if (present.isEmpty()) {
            bucket.put(key, content);
        }
        S3Bucket.Creation answer = bucket.create(key, content);
        if (present.isEmpty()) {
            bucket.delete(key);
        }
        if (answer != S3Bucket.Creation.EXISTS) {
            throw BackendException.invalid("The bucket " + bucket
                    + " does not honour conditional writes (If-None-Match), so a commit could overwrite another writer's;"
                    + " upgrade or configure the store. Reads still work");
        }
    }

    @Override
    public boolean publish(String draft, String path) throws IOException {
        Optional<byte[]> content = read(draft, MAX_DRAFT_BYTES);
        if (content.isEmpty()) {
            return false;
        }
        return switch (bucket.create(address.key(path), content.get())) {
            case CREATED -> true;
            // A proxy that resends the request collides with its own write.
            case EXISTS ->
                Arrays.equals(
                        content.get(),
                        read(path, MAX_DRAFT_BYTES)
                                .orElseThrow(() -> new IOException(path + " was written and removed again")));
            case UNSUPPORTED -> throw new IOException("The bucket " + bucket + " stopped honouring conditional writes");
        };
    }

    /** An acknowledged object is durable. */
    @Override
    public void flush(String directory) {}

    @Override
    public void upload(Path file, String path) throws IOException {
        new S3Transfers(bucket).upload(file, address.key(path));
    }

    /** Lance writes a shallow clone through the store of its source, whatever the target's scheme. */
    @Override
    public Storage workspace(String own) {
        return child(own);
    }

    @Override
    public void copyFrom(Storage source, String directory) throws IOException {
        for (Map.Entry<String, Long> file : source.sizes(directory).entrySet()) {
            String path = directory + "/" + file.getKey();
            new S3Transfers(bucket).copy(source.objectKey(path), file.getValue(), address.key(path));
        }
    }

    @Override
    public void delete(String path) throws IOException {
        List<S3Object> objects = under(address.prefix(path));
        if (objects.isEmpty() && !address.key(path).isEmpty()) {
            bucket.delete(address.key(path));
        }
        // Deepest first, as some stores keep a marker of a directory while it holds anything.
        for (S3Object object : Lists.reverse(objects)) {
            bucket.delete(object.key());
        }
    }

    private List<S3Object> under(String prefix) throws IOException {
        List<S3Object> objects = new ArrayList<>();
        listPages(prefix, null, page -> objects.addAll(page.contents()));
        return objects;
    }

    private void listPages(String prefix, @Nullable String delimiter, Consumer<ListObjectsV2Response> reader)
            throws IOException {
        String next = null;
        int listed = 0;
        do {
            String token = next;
            ListObjectsV2Response page =
                    bucket.list(prefix, request -> request.delimiter(delimiter).continuationToken(token));
            reader.accept(page);
            listed += Math.max(1, page.contents().size() + page.commonPrefixes().size());
            if (listed > MAX_LISTED) {
                throw new IOException(prefix + " in " + bucket + " holds more than the limit of " + MAX_LISTED
                        + " objects; clean it up");
            }
            next = page.nextContinuationToken();
        } while (!Strings.isNullOrEmpty(next));
    }
}
