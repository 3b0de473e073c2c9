package io.squire.be.storage;

import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.squire.be.error.BackendException;
import io.squire.common.ObjectStore;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A directory on a file system with hard links, which Lance's own commits need too. */
public final class LocalStorage implements Storage {
    private static final String SCHEME = "file://";

    /** Network and FUSE file systems may show a directory as it was, after another host has changed it. */
    private static final Pattern OWN_DISKS = Pattern.compile("ext[34]|xfs|btrfs|zfs|tmpfs|overlay|apfs");

    private final Path root;

    public LocalStorage(Path root) {
        this.root = resolveLinks(root.toAbsolutePath());
    }

    static LocalStorage at(String uri) {
        String path = uri.startsWith(SCHEME) ? decode(uri) : uri;
        if (!path.startsWith("/")) {
            // The text is left out, as a remote address may hold credentials.
            throw BackendException.invalid("This kind of storage is not supported; use " + ObjectStore.choices());
        }
        try {
            return new LocalStorage(Path.of(path));
        } catch (InvalidPathException e) {
            throw BackendException.invalid("'" + path + "' is not a usable path (" + e.getReason()
                    + "); for names beyond ASCII, run the backend in a UTF-8 locale");
        }
    }

    @Override
    public String uri() {
        return root.toString();
    }

    @Override
    public Map<String, String> options() {
        return Map.of();
    }

    @Override
    public String objectKey(String path) {
        return root.resolve(path).toString().substring(1);
    }

    @Override
    public Storage child(String path) {
        return new LocalStorage(root.resolve(path));
    }

    @Override
    public Storage sibling(String uri) {
        return at(uri);
    }

    @Override
    public int parallelism() {
        return 1;
    }

    /** No file system lets a link replace a file. */
    @Override
    public void checkPublishing(String own) {}

    @Override
    public Storage workspace(String own) throws IOException {
        return new LocalStorage(Files.createTempDirectory("clone"));
    }

    @Override
    public void copyFrom(Storage workspace, String directory) throws IOException {
        for (String file : workspace.sizes(directory).keySet()) {
            upload(Path.of(workspace.uri(), directory, file), directory + "/" + file);
        }
    }

    @Override
    public boolean isDirectory(String path) throws IOException {
        try {
            return Files.readAttributes(root.resolve(path), BasicFileAttributes.class)
                    .isDirectory();
        } catch (AccessDeniedException e) {
            throw e;
        } catch (FileSystemException e) {
            return false;
        }
    }

    @Override
    public boolean exists(String path) {
        return Files.exists(root.resolve(path));
    }

    @Override
    public Optional<Mark> mark(String path) throws IOException {
        try {
            // No program can set this time back, as copying does with that of modification.
            Map<String, Object> facts = Files.readAttributes(root.resolve(path), "unix:ctime,ino");
            boolean fine = ((FileTime) requireNonNull(facts.get("ctime"))).to(TimeUnit.NANOSECONDS)
                            % TimeUnit.SECONDS.toNanos(1)
                    != 0;
            return Optional.of(new Mark(facts, Duration.ofMillis(fine ? 25 : 2100)));
        } catch (FileSystemException e) {
            return Optional.empty();
        }
    }

    @Override
    public boolean keepsMarks() {
        try {
            return OWN_DISKS.matcher(Files.getFileStore(root).type()).matches();
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public List<String> list(String directory) throws IOException {
        // This makes no path of each name, which counts for thousands of versions. It does not tell why it fails.
        String[] names = root.resolve(directory).toFile().list();
        if (names != null) {
            return List.of(names);
        }
        try (Stream<Path> entries = Files.list(root.resolve(directory))) {
            return entries.map(entry -> entry.getFileName().toString()).toList();
        } catch (NoSuchFileException | NotDirectoryException e) {
            return List.of();
        } catch (UncheckedIOException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    @Override
    public void eachFile(String directory, FileSink sink) throws IOException {
        for (String name : list(directory)) {
            Path entry = root.resolve(directory).resolve(name);
            if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
                eachFile(root.relativize(entry).toString(), (path, file) -> sink.accept(name + "/" + path, file));
                continue;
            }
            BasicFileAttributes file;
            try {
                file = Files.readAttributes(entry, BasicFileAttributes.class);
            } catch (NoSuchFileException e) {
                // Another program has removed it since the listing.
                continue;
            }
            sink.accept(name, new File(file.size(), file.lastModifiedTime().toMillis()));
        }
    }

    @Override
    public Set<String> deleteFiles(List<String> paths) {
        Set<String> failed = new HashSet<>();
        for (String path : paths) {
            try {
                Files.deleteIfExists(root.resolve(path));
            } catch (IOException e) {
                failed.add(path);
            }
        }
        return failed;
    }

    @Override
    public void replace(String path, byte[] content) throws IOException {
        // A clean-up knows this prefix, and removes the file if a crash leaves it behind.
        Path draft = root.resolve(path).resolveSibling(".tmp" + UUID.randomUUID());
        try {
            Files.move(Files.write(draft, content), root.resolve(path), StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    @Override
    public void link(String existing, String path) throws IOException {
        Files.createDirectories(root.resolve(path).getParent());
        // A clean-up takes an old file that no version names yet for debris.
        Files.setLastModifiedTime(
                root.resolve(existing),
                Files.getLastModifiedTime(Files.createLink(root.resolve(path), root.resolve(existing))
                        .getParent()));
        flush(path);
    }

    @Override
    public void move(List<String> existing, UnaryOperator<String> newPath) throws IOException {
        for (String path : existing) {
            try {
                Files.move(root.resolve(path), root.resolve(newPath.apply(path)), StandardCopyOption.ATOMIC_MOVE);
            } catch (NoSuchFileException e) {
                // Another clean-up has taken it.
            }
        }
    }

    @Override
    public void flushNames(String directory) throws IOException {
        force(root.resolve(directory));
    }

    @Override
    public Optional<byte[]> read(String path, int maxBytes) throws IOException {
        Path file = root.resolve(path);
        try {
            if (Files.size(file) > maxBytes) {
                throw new IOException(file + " is larger than the limit of " + maxBytes + " bytes");
            }
            return Optional.of(Files.readAllBytes(file));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    @Override
    public byte[] readRange(String path, long offset, int length) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(root.resolve(path).toFile(), "r")) {
            byte[] bytes = new byte[length];
            file.seek(offset);
            file.readFully(bytes);
            return bytes;
        }
    }

    @Override
    public boolean publish(String draft, String path) throws IOException {
        try {
            force(root.resolve(draft));
            Files.createLink(root.resolve(path), root.resolve(draft));
        } catch (FileAlreadyExistsException e) {
            // A network file system that resends the request can collide with its own link.
            return Files.isSameFile(root.resolve(path), root.resolve(draft));
        } catch (NoSuchFileException e) {
            return false;
        }
        // Outside the catch: the link exists, so no failure may read as "created nothing".
        force(requireNonNull(root.resolve(path).getParent()));
        return true;
    }

    @Override
    public void write(String path, byte[] content) throws IOException {
        write(Map.of(path, content));
    }

    /** Several files at once, so that each directory is flushed only once. */
    public void write(Map<String, byte[]> files) throws IOException {
        Set<Path> directories = new HashSet<>();
        for (Map.Entry<String, byte[]> entry : files.entrySet()) {
            Path file = root.resolve(entry.getKey());
            if (directories.add(requireNonNull(file.getParent()))) {
                createDurably(file.getParent());
            }
            Files.write(
                    file,
                    entry.getValue(),
                    StandardOpenOption.CREATE_NEW,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DSYNC);
        }
        for (Path directory : directories) {
            force(directory);
        }
    }

    @Override
    public boolean create(String path, byte[] content) throws IOException {
        // Named as Lance names its own drafts, so that a clean-up removes what a crash leaves behind.
        String draft = path + "-" + UUID.randomUUID();
        createDurably(requireNonNull(root.resolve(path).getParent()));
        try {
            Files.write(root.resolve(draft), content, StandardOpenOption.CREATE_NEW);
            return publish(draft, path);
        } finally {
            Files.deleteIfExists(root.resolve(draft));
        }
    }

    /** Atomically and durably gives a directory a name that is free. */
    public void rename(String directory, String newPath) throws IOException {
        // It replaces an empty directory, and fails on any other.
        Files.move(root.resolve(directory), root.resolve(newPath), StandardCopyOption.ATOMIC_MOVE);
        force(requireNonNull(root.resolve(newPath).getParent()));
        force(requireNonNull(root.resolve(directory).getParent()));
    }

    @Override
    public void flush(String directory) throws IOException {
        Path top = root.resolve(directory);
        try (Stream<Path> entries = Files.walk(top)) {
            for (Path entry : entries.toList()) {
                force(entry);
            }
        }
        force(requireNonNull(top.getParent()));
    }

    /** Leaves the directories that hold anything. */
    public void deleteIfEmpty(List<String> directories) {
        directories.forEach(directory -> root.resolve(directory).toFile().delete());
    }

    /** Durably, with those above it. */
    public void createDirectory(String path) throws IOException {
        createDurably(root.resolve(path));
    }

    private static void createDurably(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            createDurably(requireNonNull(directory.getParent()));
            force(requireNonNull(Files.createDirectories(directory).getParent()));
        }
    }

    private static void force(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
        }
    }

    @Override
    public void upload(Path file, String path) throws IOException {
        Path target = root.resolve(path);
        Files.createDirectories(target.getParent());
        Files.copy(file, target);
    }

    @Override
    public void delete(String path) throws IOException {
        Path target = root.resolve(path);
        if (Files.isDirectory(target, LinkOption.NOFOLLOW_LINKS)) {
            MoreFiles.deleteRecursively(target, RecursiveDeleteOption.ALLOW_INSECURE);
        } else {
            Files.deleteIfExists(target);
        }
    }

    private static String decode(String uri) {
        try {
            URI parsed = new URI(uri);
            if (parsed.getPath() != null
                    && parsed.getQuery() == null
                    && parsed.getFragment() == null
                    && (parsed.getAuthority() == null || parsed.getAuthority().equals("localhost"))) {
                return parsed.getPath();
            }
            return uri.substring(SCHEME.length());
        } catch (URISyntaxException e) {
            // People write spaces unescaped.
            return uri.substring(SCHEME.length());
        }
    }

    /** Two ways to one dataset must give one URI, or statements on it would not exclude each other. */
    private static Path resolveLinks(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException e) {
            return path.normalize();
        }
    }
}
