package io.squire.be.lance;

import io.squire.be.error.Failures;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Locale;
import java.util.Set;
import java.util.jar.JarEntry;

/** Loads Lance's native library from a copy that is unpacked once per user. */
public final class NativeLibrary {
    /** The system property that chooses the cache directory. */
    public static final String CACHE_PROPERTY = "squire.cache.dir";

    private static final Set<PosixFilePermission> PRIVATE = PosixFilePermissions.fromString("rwx------");

    private NativeLibrary() {}

    public static void load(Class<?> owner, String directory, String name) {
        String system = System.getProperty("os.name").startsWith("Mac") ? "darwin" : System.getProperty("os.name");
        String processor =
                System.getProperty("os.arch").replace("amd64", "x86-64").replace('_', '-');
        String platform = system.toLowerCase(Locale.ROOT) + "-" + processor;
        URL packed = owner.getResource(directory + "/" + platform + "/" + System.mapLibraryName(name));
        if (packed == null) {
            throw new UnsatisfiedLinkError(
                    "Lance has no native library for " + platform + "; use Linux, or macOS on Apple silicon");
        }
        try {
            System.load(unpack(packed, cacheDirectory()).toString());
        } catch (IOException e) {
            throw new UnsatisfiedLinkError("Lance's native library cannot be unpacked (" + Failures.explain(e)
                    + "); free some space, or point XDG_CACHE_HOME at a writable directory");
        }
    }

    /** The first usual place that only this user can write to. */
    public static Path cacheDirectory() throws IOException {
        String chosen = System.getProperty(CACHE_PROPERTY);
        if (chosen != null) {
            return secure(Path.of(chosen).toAbsolutePath());
        }
        String xdg = System.getenv("XDG_CACHE_HOME");
        Path caches = xdg == null || xdg.isEmpty() ? Path.of(System.getProperty("user.home"), ".cache") : Path.of(xdg);
        try {
            return secure(caches.resolve("squire"));
        } catch (IOException e) {
            return secure(Path.of(System.getProperty("java.io.tmpdir"), "squire-" + System.getProperty("user.name"))
                    .toAbsolutePath());
        }
    }

    /** Whoever else could write to the directory could choose the code that this process runs. */
    static Path secure(Path directory) throws IOException {
        if (!directory.isAbsolute()) {
            throw new IOException(directory + " is not an absolute path");
        }
        Files.createDirectories(directory, PosixFilePermissions.asFileAttribute(PRIVATE));
        Path probe = Files.createTempFile(directory, "owner", null);
        try {
            Set<PosixFilePermission> mode = Files.getPosixFilePermissions(directory);
            if (!Files.getOwner(probe).equals(Files.getOwner(directory, LinkOption.NOFOLLOW_LINKS))
                    || mode.contains(PosixFilePermission.GROUP_WRITE)
                    || mode.contains(PosixFilePermission.OTHERS_WRITE)) {
                throw new IOException("other users can write to " + directory);
            }
        } finally {
            Files.delete(probe);
        }
        return directory;
    }

    public static synchronized Path unpack(URL packed, Path cache) throws IOException {
        if (!(packed.openConnection() instanceof JarURLConnection jar)) {
            throw new IOException(packed + " is not in a jar");
        }
        JarEntry entry = jar.getJarEntry();
        Path library = cache.resolve("%08x-%d-%s"
                .formatted(
                        entry.getCrc(),
                        entry.getSize(),
                        Path.of(entry.getName()).getFileName()));
        if (isWhole(library, entry)) {
            return library;
        }
        try (FileChannel lockFile =
                        FileChannel.open(cache.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                FileLock lock = lockFile.lock()) {
            if (!isWhole(library, entry)) {
                // One name for the draft, so that a killed start leaves nothing that the next does not reuse.
                Path draft = cache.resolve("draft");
                try (InputStream in = jar.getInputStream();
                        FileChannel out = FileChannel.open(
                                draft,
                                StandardOpenOption.CREATE,
                                StandardOpenOption.WRITE,
                                StandardOpenOption.TRUNCATE_EXISTING)) {
                    in.transferTo(Channels.newOutputStream(out));
                    out.force(true);
                }
                Files.move(draft, library, StandardCopyOption.ATOMIC_MOVE);
            }
        }
        return library;
    }

    private static boolean isWhole(Path library, JarEntry entry) throws IOException {
        return Files.isRegularFile(library) && Files.size(library) == entry.getSize();
    }
}
