package io.squire.be.rows;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import com.google.common.io.ByteSource;
import com.google.common.io.MoreFiles;
import io.squire.be.error.BackendException;
import io.squire.common.WriteLimits;
import io.squire.thrift.TStatusCode;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The bytes of a write's rows: in memory while they are few, and otherwise in a file. */
public final class Spool implements Closeable {
    private static final long MAX_DISK_BYTES = 2 * WriteLimits.MAX_BYTES;

    private static final int MEMORY_BYTES = 2 << 20;

    private final Path directory;
    private final AtomicLong diskBytes;
    private final List<ByteSource> pieces = new ArrayList<>();
    private @Nullable Path file;
    private long size;
    private long onDisk;

    /** Makes spools whose files together have at most twice the limit of one. Thread-safe. */
    public static final class Factory {
        private final Path directory;
        private final AtomicLong diskBytes = new AtomicLong();

        public Factory(Path directory) {
            this.directory = directory;
        }

        public Spool create() {
            return new Spool(directory, diskBytes);
        }
    }

    private Spool(Path directory, AtomicLong diskBytes) {
        this.directory = directory;
        this.diskBytes = diskBytes;
    }

    /** It keeps the array. */
    public synchronized void append(byte[] bytes) throws IOException {
        if (size + bytes.length > WriteLimits.MAX_BYTES) {
            throw BackendException.invalid(WriteLimits.TOO_LARGE);
        }
        size += bytes.length;
        pieces.add(ByteSource.wrap(bytes));
        if (size > MEMORY_BYTES) {
            long more = size - onDisk;
            onDisk = size;
            if (diskBytes.addAndGet(more) > MAX_DISK_BYTES) {
                throw new BackendException(
                        TStatusCode.TOO_MANY_TASKS,
                        "The backend holds " + (MAX_DISK_BYTES >> 30)
                                + " GiB of rows that wait to be written, which is its limit; try again later");
            }
            if (file == null) {
                file = Files.createTempFile(directory, "rows", null);
            }
            ByteSource.concat(pieces).copyTo(MoreFiles.asByteSink(file, StandardOpenOption.APPEND));
            pieces.clear();
        }
    }

    public synchronized long size() {
        return size;
    }

    public synchronized HashCode digest() throws IOException {
        return (file == null ? ByteSource.concat(pieces) : MoreFiles.asByteSource(file)).hash(Hashing.sha256());
    }

    public synchronized boolean isInMemory() {
        return file == null;
    }

    synchronized InputStream open() throws IOException {
        return file == null ? ByteSource.concat(pieces).openStream() : Files.newInputStream(file);
    }

    /** Reads a file without a copy through the heap. */
    synchronized ReadableByteChannel channel() throws IOException {
        return file == null ? Channels.newChannel(open()) : FileChannel.open(file);
    }

    @Override
    public synchronized void close() throws IOException {
        diskBytes.addAndGet(-onDisk);
        onDisk = 0;
        if (file != null) {
            Files.deleteIfExists(file);
        }
    }
}
