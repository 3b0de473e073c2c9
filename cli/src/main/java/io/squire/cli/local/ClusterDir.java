package io.squire.cli.local;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;

/** The directory of a local cluster, locked for as long as the cluster runs. */
final class ClusterDir implements Closeable {
    private final Path root;
    private final FileChannel lock;

    private ClusterDir(Path root, FileChannel lock) {
        this.root = root;
        this.lock = lock;
    }

    static ClusterDir lock(Path root) throws IOException {
        FileChannel channel = openLockFile(root);
        if (!tryLock(channel)) {
            channel.close();
            throw new ClusterException("another cluster is running in " + root + "; stop it, or choose another --dir");
        }
        return new ClusterDir(root.toRealPath(), channel);
    }

    Path root() {
        return root;
    }

    Path run(String file) {
        return root.resolve("run").resolve(file);
    }

    Path secret() {
        return root.resolve("cluster.secret");
    }

    Path log(String node) {
        return root.resolve("log").resolve(node + ".log");
    }

    /** What the JVM and Lance print themselves, and why a start failed. */
    Path output(String node) {
        return root.resolve("log").resolve(node + ".out");
    }

    /** New frontends beside an old one would found a second cluster. */
    void fixFrontendCount(int count) throws IOException {
        Path file = run("frontends");
        if (Files.exists(file) && Files.exists(root.resolve("fe-1"))) {
            String earlier = Files.readString(file).strip();
            if (!earlier.equals(String.valueOf(count))) {
                throw new ClusterException("the cluster in " + root + " was made with --frontends " + earlier
                        + "; keep that, or choose another --dir");
            }
        }
        replace(file, count + "\n");
    }

    /** A reader sees the old text or the new, never a part. */
    static void replace(Path file, String text) throws IOException {
        Path draft = file.resolveSibling("." + file.getFileName() + ".tmp");
        Files.writeString(draft, text);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    private static FileChannel openLockFile(Path root) throws ClusterException {
        try {
            Files.createDirectories(root.resolve("log"));
            Path run = Files.createDirectories(root.resolve("run"));
            return FileChannel.open(run.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        } catch (IOException e) {
            String why = e instanceof FileAlreadyExistsException ? "a file is in the way" : e.toString();
            throw new ClusterException("cannot write to " + root + " (" + why + "); choose another --dir", e);
        }
    }

    private static boolean tryLock(FileChannel channel) throws IOException {
        try {
            return channel.tryLock() != null;
        } catch (OverlappingFileLockException e) {
            return false;
        }
    }
}
