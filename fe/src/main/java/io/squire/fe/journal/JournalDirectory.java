package io.squire.fe.journal;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.UUID;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeerId;

/** The journal's folder, locked for as long as a frontend uses it. */
final class JournalDirectory implements Closeable {
    // Part of the stored format: the group names a directory.
    static final RaftGroupId GROUP = RaftGroupId.valueOf(UUID.fromString("53717569-7265-4000-8000-000000000001"));

    private final Path path;
    private final FileChannel lock;

    private JournalDirectory(Path path, FileChannel lock) {
        this.path = path;
        this.lock = lock;
    }

    /** Ratis has a lock too, but the repair of a torn record comes before it. */
    static JournalDirectory lock(Path metaDir) throws IOException {
        Path path = metaDir.toAbsolutePath().resolve("journal");
        FileChannel file;
        try {
            Files.createDirectories(path.getParent());
            if (!Files.isDirectory(path)) {
                Files.createDirectory(
                        path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            }
            file = FileChannel.open(
                    path.resolveSibling("fe.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw new IOException("Cannot create the journal in " + path + " (" + e + "); check meta_dir", e);
        }
        if (!tryLock(file)) {
            file.close();
            throw new IOException("Another frontend is using " + path.getParent() + "; stop it, or change meta_dir");
        }
        return new JournalDirectory(path, file);
    }

    Path path() {
        return path;
    }

    Path log() {
        return path.resolve(GROUP.getUuid().toString()).resolve("current");
    }

    /** The name under which the journal knows this frontend. The first one given stays. */
    RaftPeerId identity(RaftPeerId ifNew) throws IOException {
        Path file = path.resolveSibling("fe.id");
        if (!Files.exists(log()) || !Files.exists(file)) {
            Files.writeString(
                    file,
                    ifNew + "\n",
                    StandardOpenOption.CREATE,
                    StandardOpenOption.TRUNCATE_EXISTING,
                    StandardOpenOption.SYNC);
        }
        return RaftPeerId.valueOf(Files.readString(file).strip());
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    private static boolean tryLock(FileChannel file) throws IOException {
        try {
            return file.tryLock() != null;
        } catch (OverlappingFileLockException heldByThisProcess) {
            return false;
        }
    }
}
