package io.squire.be.resident;

import com.google.common.hash.Hashing;
import com.google.common.io.Closer;
import io.squire.common.Messages;
import io.squire.common.Release;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps segments on local disk, within a limit. A segment is a file that holds one {@link Part}, and outlives a restart.
 * Whatever goes wrong with one, the caller is only told that there is none. Thread-safe.
 */
public final class SegmentCache {
    private static final Logger LOG = LoggerFactory.getLogger(SegmentCache.class);
    /** A segment that no search has used for so long is deleted. */
    static final Duration EXPIRY = Duration.ofDays(7);
    /** Raise it when the content of a segment changes between releases. Each release has segments of its own anyway. */
    private static final int FORMAT = 3;
    /** The tables may be on the same disk, so one part in so many stays free for their writers. */
    private static final int FREE_SHARE = 10;

    private static final int DEFAULT_SHARE = 5;
    /** Linux allows a process 65,530 mappings, and the JVM needs some of them. */
    private static final int MAX_MAPPINGS = 40_000;

    private static final String SUFFIX = ".segment";

    private final Path directory;
    private final long limit;
    private final InstantSource clock;
    private final BufferAllocator allocator = new RootAllocator();
    private final Map<String, Stored> segments = new HashMap<>();
    /** Of the segments, and of those that are being written. */
    private long bytes;

    private long mappings;

    private static final class Stored {
        final String name;
        final long bytes;
        Instant used;
        int users;
        volatile boolean verified;

        Stored(String name, long bytes, Instant used) {
            this.name = name;
            this.bytes = bytes;
            this.used = used;
        }

        long mappings() {
            return 1 + 2 * bytes / SegmentFile.WINDOW_BYTES;
        }
    }

    /** A part of the table at a URI. */
    record Key(String uri, String part) {}

    private SegmentCache(Path directory, long limit, InstantSource clock) {
        this.directory = directory;
        this.limit = limit;
        this.clock = clock;
    }

    /** Keeps nothing, and touches no disk. */
    public static SegmentCache none() {
        return new SegmentCache(Path.of(""), 0, InstantSource.fixed(Instant.EPOCH));
    }

    /**
     * Takes over the segments in a directory that belongs to this process alone, and deletes any other file there.
     *
     * @param limit empty for a share of the disk
     */
    public static SegmentCache in(Path directory, Optional<Long> limit, InstantSource clock) throws IOException {
        SegmentCache cache =
                new SegmentCache(directory, limit.orElse(directory.toFile().getTotalSpace() / DEFAULT_SHARE), clock);
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, Files::isRegularFile)) {
            for (Path file : files) {
                String name = file.getFileName().toString();
                if (name.endsWith(SUFFIX)) {
                    cache.add(new Stored(
                            name,
                            Files.size(file),
                            Files.getLastModifiedTime(file).toInstant()));
                } else {
                    Files.delete(file);
                }
            }
        }
        cache.expire();
        return cache;
    }

    public synchronized long bytes() {
        return bytes;
    }

    long limit() {
        return limit;
    }

    boolean has(Key key) {
        String name = name(key);
        synchronized (this) {
            return segments.containsKey(name);
        }
    }

    /** A segment that was closed, or is from before a restart, is read whole first to verify it. A damaged one is deleted. */
    Optional<Part> open(Key key, SegmentFile.Reader reader) {
        Stored segment = acquire(name(key));
        if (segment == null) {
            return Optional.empty();
        }
        Path file = directory.resolve(segment.name);
        try {
            if (!segment.verified && !SegmentFile.isIntact(file, segment.name)) {
                throw new IOException("its checksum is wrong");
            }
            segment.verified = true;
            return Optional.of(new MappedPart(
                    SegmentFile.map(file, reader, allocator), () -> release(segment), () -> delete(segment)));
        } catch (IOException | RuntimeException e) {
            LOG.warn("Segment {} is unreadable, and will be built again: {}", file, Messages.of(e));
            release(segment);
            delete(segment);
            return Optional.empty();
        }
    }

    /** Deletes the least recently used segments that are not open, until so many more bytes fit. Returns whether they do. */
    synchronized boolean makeRoom(long needed) {
        long excess = excess(needed);
        List<Stored> victims =
                closed().sorted(Comparator.comparing(segment -> segment.used)).toList();
        if (needed > 0
                && excess > victims.stream().mapToLong(segment -> segment.bytes).sum()) {
            return false;
        }
        for (int i = 0; i < victims.size() && excess > 0; i++) {
            excess -= victims.get(i).bytes;
            delete(victims.get(i));
        }
        return excess <= 0;
    }

    /**
     * Returns false if there is no room for the estimated bytes.
     *
     * @param most it throws if the segment turns out larger than this, or than the room
     */
    boolean write(Key key, long estimate, long most, SegmentFile.Content content) throws IOException {
        try (Reservation room = new Reservation();
                Closer finish = Closer.create()) {
            if (!room.growTo(estimate)) {
                return false;
            }
            Path partial = Files.createTempFile(directory, "partial", "");
            finish.register(() -> Files.deleteIfExists(partial));
            SegmentFile.write(partial, name(key), content, size -> size <= most && room.growTo(size));
            publish(partial, name(key));
            return true;
        }
    }

    /** Deletes a table's segments that are not open. */
    synchronized void deleteClosed(String uri) {
        String prefix = prefix(uri);
        closed().filter(segment -> segment.name.startsWith(prefix)).toList().forEach(this::delete);
    }

    /** Deletes what has expired or no longer fits, and records on disk that the open segments are in use. */
    synchronized void expire() {
        Instant now = clock.instant();
        closed().filter(segment -> segment.used.plus(EXPIRY).isBefore(now))
                .toList()
                .forEach(this::delete);
        if (!makeRoom(0)) {
            LOG.info("The disk of {} is nearly full, and the segments that are left on it are in use", directory);
        }
        segments.values().stream().filter(segment -> segment.users > 0).forEach(this::touch);
    }

    private long excess(long needed) {
        File disk = directory.toFile();
        long shortage = disk.getTotalSpace() / FREE_SHARE - disk.getUsableSpace();
        return needed + Math.max(bytes - limit, segments.isEmpty() && needed == 0 ? 0 : shortage);
    }

    private Stream<Stored> closed() {
        return segments.values().stream().filter(segment -> segment.users == 0);
    }

    /** The room of a segment that is being written. */
    private final class Reservation implements AutoCloseable {
        private long reserved;

        boolean growTo(long size) {
            if (size <= reserved) {
                return true;
            }
            synchronized (SegmentCache.this) {
                if (!makeRoom(size - reserved)) {
                    return false;
                }
                bytes += size - reserved;
            }
            reserved = size;
            return true;
        }

        @Override
        public void close() {
            synchronized (SegmentCache.this) {
                bytes -= reserved;
            }
        }
    }

    private synchronized void publish(Path partial, String name) throws IOException {
        if (!segments.containsKey(name)) {
            Stored segment = new Stored(name, Files.size(partial), clock.instant());
            segment.verified = true;
            Files.move(partial, directory.resolve(name), StandardCopyOption.ATOMIC_MOVE);
            add(segment);
            touch(segment);
        }
    }

    private synchronized void add(Stored segment) {
        segments.put(segment.name, segment);
        bytes += segment.bytes;
    }

    private synchronized @Nullable Stored acquire(String name) {
        Stored segment = segments.get(name);
        if (segment == null || mappings + segment.mappings() > MAX_MAPPINGS) {
            return null;
        }
        segment.users++;
        mappings += segment.mappings();
        touch(segment);
        return segment;
    }

    private synchronized void release(Stored segment) {
        segment.users--;
        // It may lie closed for days.
        segment.verified &= segment.users > 0;
        mappings -= segment.mappings();
        segment.used = clock.instant();
    }

    private void touch(Stored segment) {
        if (!directory.resolve(segment.name).toFile().setLastModified(clock.millis())) {
            LOG.debug("Segment {} is gone", segment.name);
        }
    }

    /** A search that has it mapped goes on with it. */
    private synchronized void delete(Stored segment) {
        if (segments.remove(segment.name, segment)) {
            bytes -= segment.bytes;
            try {
                Files.deleteIfExists(directory.resolve(segment.name));
            } catch (IOException e) {
                LOG.warn("Segment {} was not deleted: {}", segment.name, Messages.of(e));
            }
        }
    }

    private static String name(Key key) {
        return prefix(key.uri())
                + Hashing.sha256().hashUnencodedChars(Release.VERSION + "/" + FORMAT + "/" + key.part())
                + SUFFIX;
    }

    private static String prefix(String uri) {
        return Hashing.farmHashFingerprint64().hashUnencodedChars(uri) + "-";
    }
}
