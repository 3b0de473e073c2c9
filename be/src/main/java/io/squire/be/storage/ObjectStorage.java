package io.squire.be.storage;

import com.google.common.base.Strings;
import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.be.error.BackendException;
import io.squire.common.ObjectStore;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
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

/** The objects under one prefix of a bucket. A directory exists while it holds an object. */
final class ObjectStorage implements Storage {
    private static final int MAX_LISTED = 1_000_000;
    private static final int MAX_DRAFT_BYTES = 256 << 20;
    private static final int PARALLEL_REQUESTS = 16;
    private static final int FIRST_FILES = 32;
    private static final int PAGE = 1000;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(25);

    private final Bucket bucket;
    private final ObjectAddress address;

    ObjectStorage(Bucket bucket, ObjectAddress address) {
        this.bucket = bucket;
        this.address = address;
    }

    @Override
    public String uri() {
        return address.uri();
    }

    @Override
    public Map<String, String> options() {
        if (address.needsEscapes() && address.store() == ObjectStore.AZURE) {
            throw BackendException.invalid(
                    "On Azure, Lance 7 cannot open a path with spaces, characters beyond ASCII or any of \"#<>?`{}; rename "
                            + uri());
        }
        return !address.needsEscapes()
                ? bucket.lanceOptions()
                : ImmutableMap.<String, String>builder()
                        .putAll(bucket.lanceOptions())
                        .put("use_opendal", "true")
                        .buildOrThrow();
    }

    @Override
    public String lanceUri() {
        return address.forLance().uri();
    }

    @Override
    public Storage base(String uri) {
        try {
            return sibling(
                    address.needsEscapes() ? URLDecoder.decode(uri.replace("+", "%2B"), StandardCharsets.UTF_8) : uri);
        } catch (IllegalArgumentException notEscaped) {
            return sibling(uri);
        }
    }

    @Override
    public String objectKey(String path) {
        return address.forLance().key(path);
    }

    @Override
    public Storage child(String path) {
        return new ObjectStorage(bucket, address.child(path));
    }

    @Override
    public Storage sibling(String uri) {
        ObjectAddress other = ObjectAddress.parse(uri);
        if (other.store() != address.store() || !other.bucket().equals(address.bucket())) {
            throw BackendException.invalid(other.uri() + " is not in the bucket " + address.bucket());
        }
        return new ObjectStorage(bucket, other);
    }

    @Override
    public int parallelism() {
        return PARALLEL_REQUESTS;
    }

    @Override
    public boolean exists(String path) throws IOException {
        String key = address.key(path);
        Set<String> found = new HashSet<>();
        listPages(key, true, page -> {
            page.objects().forEach(object -> found.add(object.key()));
            found.addAll(page.prefixes());
        });
        return found.contains(key) || found.contains(key + "/");
    }

    @Override
    public boolean isDirectory(String path) throws IOException {
        String prefix = address.prefix(path);
        // The request also finds out whether the bucket exists.
        return !bucket.list(prefix, false, 1, null).objects().isEmpty() || prefix.isEmpty();
    }

    @Override
    public List<String> list(String directory) throws IOException {
        String prefix = address.prefix(directory);
        Set<String> names = new TreeSet<>();
        listPages(prefix, true, page -> {
            page.objects().forEach(object -> names.add(object.key().substring(prefix.length())));
            page.prefixes().forEach(below -> names.add(below.substring(prefix.length(), below.length() - 1)));
        });
        // Markers of directories, and names that no path can hold.
        names.removeAll(Set.of("", ".", ".."));
        return List.copyOf(names);
    }

    @Override
    public List<Tagged> firstFiles(String directory) throws IOException {
        String prefix = address.prefix(directory);
        List<Tagged> files = !bucket.listsInOrder()
                ? List.of()
                : Lists.transform(
                        bucket.list(prefix, false, FIRST_FILES, null).objects(),
                        object -> new Tagged(object.key().substring(prefix.length()), object.tag()));
        return Comparators.isInOrder(files, Comparator.comparing(Tagged::name)) ? files : List.of();
    }

    @Override
    public Map<String, File> files(String directory) throws IOException {
        String prefix = address.prefix(directory);
        Map<String, File> files = new TreeMap<>();
        for (Bucket.Entry object : under(prefix)) {
            if (!object.key().endsWith("/")) {
                files.put(object.key().substring(prefix.length()), new File(object.size(), object.modifiedMs()));
            }
        }
        return files;
    }

    @Override
    public void link(String existing, String path) throws IOException {
        String key = address.key(existing);
        for (Bucket.Entry object : under(key)) {
            if (object.key().equals(key)) {
                bucket.copy(key, object.size(), address.key(path));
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
        Bucket.Creation answer = create(key, content);
        if (present.isEmpty()) {
            bucket.delete(key);
        }
        if (answer != Bucket.Creation.EXISTS) {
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
        return switch (create(address.key(path), content.get())) {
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
    public void move(String existing, String path) throws IOException {
        Optional<byte[]> content = read(existing, MAX_DRAFT_BYTES);
        if (content.isPresent()) {
            bucket.put(address.key(path), content.get());
            bucket.delete(address.key(existing));
        }
    }

    @Override
    public void replace(String path, byte[] content) throws IOException {
        bucket.put(address.key(path), content);
    }

    @Override
    public boolean listsInOrder() {
        return bucket.listsInOrder();
    }

    @Override
    public void upload(Path file, String path) throws IOException {
        bucket.upload(file, address.key(path));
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
            bucket.copy(ObjectAddress.parse(source.uri()).key(path), file.getValue(), address.key(path));
        }
    }

    @Override
    public void delete(String path) throws IOException {
        List<Bucket.Entry> objects = under(address.prefix(path));
        if (objects.isEmpty() && !address.key(path).isEmpty()) {
            bucket.delete(address.key(path));
        }
        // Deepest first, as some stores keep a marker of a directory while it holds anything.
        for (Bucket.Entry object : Lists.reverse(objects)) {
            bucket.delete(object.key());
        }
    }

    /**
     * It is repeated within a second, which keeps it close to the check before it, and only if the object is not there. The
     * condition lets at most one of the requests take effect.
     */
    private Bucket.Creation create(String key, byte[] bytes) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                return bucket.create(key, bytes);
            } catch (Bucket.Passing e) {
                if (attempt == Bucket.ATTEMPTS) {
                    throw e;
                }
                Uninterruptibles.sleepUninterruptibly(FIRST_PAUSE.multipliedBy(1L << (attempt - 1)));
                if (bucket.list(key, false, 1, null).objects().stream()
                        .anyMatch(object -> object.key().equals(key))) {
                    return Bucket.Creation.EXISTS;
                }
            }
        }
    }

    private List<Bucket.Entry> under(String prefix) throws IOException {
        List<Bucket.Entry> objects = new ArrayList<>();
        listPages(prefix, false, page -> objects.addAll(page.objects()));
        return objects;
    }

    private void listPages(String prefix, boolean byLevels, Consumer<Bucket.Page> reader) throws IOException {
        String next = null;
        int listed = 0;
        do {
            Bucket.Page page = bucket.list(prefix, byLevels, PAGE, next);
            reader.accept(page);
            listed += Math.max(1, page.objects().size() + page.prefixes().size());
            if (listed > MAX_LISTED) {
                throw new IOException(prefix + " in " + bucket + " holds more than the limit of " + MAX_LISTED
                        + " objects; clean it up");
            }
            next = page.next();
        } while (!Strings.isNullOrEmpty(next));
    }
}
