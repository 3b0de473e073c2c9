package io.squire.be.storage;

import com.google.common.base.Strings;
import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.be.error.BackendException;
import io.squire.common.ObjectStore;
import java.io.File;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** The objects under one prefix of a bucket. A directory exists while it holds an object. */
final class ObjectStorage implements Storage {
    /** Of names that are held at once, as those of all versions are. */
    private static final int MAX_LISTED = 10_000_000;

    private static final int MAX_DRAFT_BYTES = 256 << 20;
    private static final int PARALLEL_REQUESTS = 64;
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
        return path.endsWith("/")
                ? isDirectory(path.substring(0, path.length() - 1))
                : file(address.key(path)).isPresent();
    }

    @Override
    public boolean isDirectory(String path) throws IOException {
        String prefix = address.prefix(path);
        // The request also finds out whether the bucket exists.
        return !first(prefix, 1).isEmpty() || prefix.isEmpty();
    }

    @Override
    public List<String> list(String directory) throws IOException {
        return names(directory, true);
    }

    @Override
    public List<String> directories(String directory) throws IOException {
        return names(directory, false);
    }

    private List<String> names(String directory, boolean withFiles) throws IOException {
        String prefix = address.prefix(directory);
        Set<String> names = new TreeSet<>();
        listPages(prefix, true, PAGE, MAX_LISTED, page -> {
            page.objects().stream()
                    .filter(object -> withFiles)
                    .forEach(object -> names.add(object.key().substring(prefix.length())));
            page.prefixes().forEach(below -> names.add(below.substring(prefix.length(), below.length() - 1)));
            return true;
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
                : first(prefix, FIRST_FILES).stream()
                        .filter(object -> !object.directory())
                        .map(object -> new Tagged(object.key().substring(prefix.length()), object.tag()))
                        .toList();
        return Comparators.isInOrder(files, Comparator.comparing(Tagged::name)) ? files : List.of();
    }

    @Override
    public void eachFile(String directory, FileSink sink) throws IOException {
        String prefix = address.prefix(directory);
        listPages(prefix, false, PAGE, Long.MAX_VALUE, page -> {
            for (Bucket.Entry object : page.objects()) {
                if (!object.directory()) {
                    sink.accept(object.key().substring(prefix.length()), new File(object.size(), object.modifiedMs()));
                }
            }
            return true;
        });
    }

    @Override
    public Set<String> deleteFiles(List<String> paths) throws IOException {
        Map<String, String> byKey = Maps.uniqueIndex(Set.copyOf(paths), address::key);
        List<String> left =
                Lookups.all(this, Lists.partition(List.copyOf(byKey.keySet()), PAGE), bucket::deleteAtOnce).stream()
                        .flatMap(List::stream)
                        .toList();
        return Lookups.all(this, left, key -> {
                    try {
                        bucket.delete(key);
                        return Optional.<String>empty();
                    } catch (IOException e) {
                        return Optional.ofNullable(byKey.get(key));
                    }
                })
                .stream()
                .flatMap(Optional::stream)
                .collect(Collectors.toSet());
    }

    @Override
    public void link(String existing, String path) throws IOException {
        String key = address.key(existing);
        bucket.copy(
                key,
                file(key).orElseThrow(() -> new NoSuchFileException(existing)).size(),
                address.key(path));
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
        Bucket.Creation answer = putIfAbsent(key, content);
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
        return content.isPresent() && create(path, content.get());
    }

    @Override
    public void write(String path, byte[] content) throws IOException {
        bucket.put(address.key(path), content);
    }

    @Override
    public boolean create(String path, byte[] content) throws IOException {
        return switch (putIfAbsent(address.key(path), content)) {
            case CREATED -> true;
            // A proxy that resends the request collides with its own write.
            case EXISTS ->
                Arrays.equals(
                        content,
                        read(path, MAX_DRAFT_BYTES)
                                .orElseThrow(() -> new IOException(path + " was written and removed again")));
            case UNSUPPORTED -> throw new IOException("The bucket " + bucket + " stopped honouring conditional writes");
        };
    }

    /** An acknowledged object is durable. */
    @Override
    public void flush(String directory) {}

    @Override
    public void move(List<String> existing, UnaryOperator<String> newPath) throws IOException {
        List<Optional<String>> copied = Lookups.all(this, existing, path -> {
            Optional<byte[]> content = read(path, MAX_DRAFT_BYTES);
            if (content.isPresent()) {
                bucket.put(address.key(newPath.apply(path)), content.get());
            }
            return content.map(found -> path);
        });
        // Once more and alone, so that the failure names its cause.
        for (String path : deleteFiles(copied.stream().flatMap(Optional::stream).toList())) {
            bucket.delete(address.key(path));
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
        objects.sort(Comparator.comparing(Bucket.Entry::key));
        // Deepest first, as some stores keep a marker of a directory while it holds anything.
        for (Bucket.Entry object : Lists.reverse(objects)) {
            bucket.delete(object.key());
        }
        String key = address.key(path);
        if (!key.isEmpty()
                && (objects.isEmpty()
                        || bucket.head(key).filter(Bucket.Entry::directory).isPresent())) {
            bucket.delete(key);
        }
    }

    /**
     * It is repeated within a second, which keeps it close to the check before it, and only if the object is not there. The
     * condition lets at most one of the requests take effect.
     */
    private Bucket.Creation putIfAbsent(String key, byte[] bytes) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                return bucket.create(key, bytes);
            } catch (Bucket.Passing e) {
                if (attempt == Bucket.ATTEMPTS) {
                    throw e;
                }
                Uninterruptibles.sleepUninterruptibly(FIRST_PAUSE.multipliedBy(1L << (attempt - 1)));
                if (file(key).isPresent()) {
                    return Bucket.Creation.EXISTS;
                }
            }
        }
    }

    private Optional<Bucket.Entry> file(String key) throws IOException {
        return bucket.head(key).filter(object -> !object.directory());
    }

    /** The first page that holds any object. */
    private List<Bucket.Entry> first(String prefix, int most) throws IOException {
        List<Bucket.Entry> objects = new ArrayList<>();
        listPages(prefix, false, most, MAX_LISTED, page -> {
            objects.addAll(page.objects());
            return objects.isEmpty();
        });
        return objects;
    }

    private List<Bucket.Entry> under(String prefix) throws IOException {
        List<Bucket.Entry> objects = new ArrayList<>();
        listPages(prefix, false, PAGE, MAX_LISTED, page -> {
            objects.addAll(page.objects());
            return true;
        });
        return objects;
    }

    private interface PageReader {
        /** Whether it wants another. */
        boolean read(Bucket.Page page) throws IOException;
    }

    private void listPages(String prefix, boolean byLevels, int pageSize, long limit, PageReader reader)
            throws IOException {
        String next = null;
        long listed = 0;
        do {
            Bucket.Page page = bucket.list(prefix, byLevels, pageSize, next);
            listed += Math.max(1, page.objects().size() + page.prefixes().size());
            if (listed > limit) {
                throw new IOException(
                        prefix + " in " + bucket + " holds more than the limit of " + limit + " objects; clean it up");
            }
            next = reader.read(page) ? page.next() : null;
        } while (!Strings.isNullOrEmpty(next));
    }
}
