package io.squire.be.lance;

import com.google.protobuf.ByteString;
import io.squire.be.error.BackendException;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Rewrites;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.memory.BufferAllocator;
import org.lance.Dataset;
import org.lance.ReadOptions;
import org.lance.Session;

/** Opens Lance's handles on a version, each of which shows Lance another part of it. Thread-safe. */
final class Handles {
    private final BufferAllocator allocator;
    private final Path scratch;
    private final AtomicLong views = new AtomicLong();

    /** What a handle shows. Equal ones can stand in for each other. */
    sealed interface View {}

    /** The version as it is stored. */
    record Stored(TVersionStamp stamp) implements View {}

    /** Its rows, known by their addresses, without any index. */
    record Unindexed(TVersionStamp stamp) implements View {}

    /** The same with the deleted rows. */
    record Undeleted(TVersionStamp stamp) implements View {}

    /** One index without any row, which serves every version that has these segments and columns. */
    record OnlyIndex(List<IndexEntry> segments, String fingerprint, boolean inPlace) implements View {}

    /** @param file the manifest that was written for it */
    record Handle(View view, Dataset dataset, Optional<Path> file) {
        void close() {
            dataset.close();
            file.ifPresent(path -> path.toFile().delete());
        }
    }

    /** @param scratch a local directory for this process alone */
    Handles(BufferAllocator allocator, Path scratch) {
        this.allocator = allocator;
        this.scratch = scratch;
    }

    Handle open(Layout version, View view, Session session) throws IOException {
        Storage storage = version.storage();
        ReadOptions.Builder options =
                new ReadOptions.Builder().setSession(session).setStorageOptions(storage.options());
        if (view instanceof OnlyIndex index && !index.inPlace()) {
            return openIndex(version, index, options);
        }
        options.setVersion(version.stamp().getVersion());
        Manifest manifest = version.manifest();
        Optional<ByteString> message = view instanceof Stored
                ? Rewrites.mended(manifest)
                : Optional.of(
                        view instanceof OnlyIndex index
                                ? Rewrites.withoutRows(manifest, index.segments())
                                : view instanceof Undeleted
                                        ? Rewrites.undeleted(manifest)
                                        : Rewrites.unindexed(manifest));
        message.ifPresent(bytes -> options.setSerializedManifest(
                ByteBuffer.allocateDirect(bytes.size()).put(bytes.toByteArray()).flip()));
        Dataset dataset = open(storage.lanceUri(), options);
        if (view instanceof Stored
                && !dataset.getVersion()
                        .getDataTime()
                        .toInstant()
                        .equals(Instant.EPOCH.plusNanos(version.stamp().getTimestamp_nanos()))) {
            dataset.close();
            throw new BackendException(
                    TStatusCode.STALE_SNAPSHOT, "The dataset was recreated while it was opened; try again");
        }
        return new Handle(view, dataset, Optional.empty());
    }

    /** Lance reads a list of indexes only from a file, and caches it by path and version, so each gets a number of its own. */
    private Handle openIndex(Layout version, OnlyIndex index, ReadOptions.Builder options) throws IOException {
        long number = views.incrementAndGet();
        Path file = Files.createDirectories(scratch.resolve(Versions.DIRECTORY)).resolve(number + ".manifest");
        Files.write(
                file,
                Rewrites.onlyIndex(version.manifest(), version.storage().lanceUri(), index.segments(), number)
                        .toByteArray());
        try {
            return new Handle(index, open(scratch.toString(), options.setVersion(number)), Optional.of(file));
        } catch (Exception e) {
            Files.delete(file);
            throw e;
        }
    }

    private Dataset open(String uri, ReadOptions.Builder options) {
        return Dataset.open()
                .allocator(allocator)
                .uri(uri)
                .readOptions(options.build())
                .build();
    }
}
