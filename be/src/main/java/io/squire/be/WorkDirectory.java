package io.squire.be;

import com.google.common.primitives.Longs;
import io.squire.be.guard.CrashLog;
import io.squire.be.storage.LocalStorage;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;

/** A backend's own directory, locked while it runs. Nothing in it needs to be kept. */
final class WorkDirectory implements Closeable {
    private static final String SCRATCH = "squire-workers";
    private static final String VIEWS = "squire-views";

    private final Path root;
    private final FileChannel lock;

    private WorkDirectory(Path root, FileChannel lock) {
        this.root = root;
        this.lock = lock;
    }

    static WorkDirectory claim(Path directory) throws IOException {
        Path root = directory.toAbsolutePath();
        FileChannel lock;
        try {
            Files.createDirectories(root);
            lock = FileChannel.open(
                    root.resolve("be.lock"),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw new IOException("work_dir " + root + " is not a writable directory; choose another", e);
        }
        if (!acquire(lock)) {
            lock.close();
            throw new IOException("work_dir " + root + " is in use by another backend; give each its own");
        }
        return new WorkDirectory(root, lock);
    }

    /** The start time, raised if need be above the last start's, which the lock file holds. */
    long nextEpoch(Clock clock) throws IOException {
        ByteBuffer last = ByteBuffer.allocate(Long.BYTES);
        lock.read(last, 0);
        long epoch = Math.max(clock.millis(), last.getLong(0) + 1);
        lock.write(ByteBuffer.wrap(Longs.toByteArray(epoch)), 0);
        return epoch;
    }

    /** The parent of the workers' directories, without what a killed backend left there. */
    Path emptyScratch() throws IOException {
        return empty(SCRATCH);
    }

    /** For the small manifests through which searches see an index. */
    Path emptyViews() throws IOException {
        return empty(VIEWS);
    }

    /** For what the engine cannot hold in memory. */
    Path emptySpill() throws IOException {
        return ownerOnly(empty("squire-spill"));
    }

    /** For the rows of large writes, until they are committed. */
    Path emptySpool() throws IOException {
        return ownerOnly(empty("squire-writes"));
    }

    /** For the segments of resident indexes, which a restart finds again. */
    Path segments() throws IOException {
        return ownerOnly(Files.createDirectories(root.resolve("squire-segments")));
    }

    CrashLog crashLog() throws IOException {
        return CrashLog.in(root.resolve("reads-under-way"));
    }

    private static Path ownerOnly(Path directory) throws IOException {
        return Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx------"));
    }

    private Path empty(String name) throws IOException {
        new LocalStorage(root).delete(name);
        return Files.createDirectories(root.resolve(name));
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    private static boolean acquire(FileChannel lock) throws IOException {
        try {
            return lock.tryLock() != null;
        } catch (OverlappingFileLockException e) {
            return false;
        }
    }
}
