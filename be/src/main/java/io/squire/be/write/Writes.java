package io.squire.be.write;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.io.Closer;
import io.squire.be.dataset.Warehouse;
import io.squire.be.error.Failures;
import io.squire.be.manifest.Versions;
import io.squire.be.query.Scans;
import io.squire.be.rows.ArrowStreams;
import io.squire.be.rows.Spool;
import io.squire.be.storage.Storage;
import io.squire.common.Messages;
import io.squire.common.Statuses;
import io.squire.thrift.TStatus;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TUploadRequest;
import io.squire.thrift.TWrite;
import io.squire.thrift.TWriteRequest;
import io.squire.thrift.TWriteResult;
import io.squire.thrift.TWrittenTable;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a backend's writes, and hands each to the writer of its table. Thread-safe. */
public final class Writes {
    /** Once so many of a table's newest fragments are small ones of Squire's, the frontends are told to compact it. */
    static final int SMALL_FRAGMENTS_TO_COMPACT = 16;

    private static final Logger LOG = LoggerFactory.getLogger(Writes.class);
    private static final int MAX_UNDER_WAY = 1024;
    private static final int MAX_WRITERS = 4096;
    private static final int MAX_REPORTED = 1000;
    private static final Duration REPORTED_FOR = Duration.ofMinutes(10);

    private final WriteServices services;
    private final Uploads uploads;
    private final TableDirectories directories;
    private final Semaphore room = new Semaphore(MAX_UNDER_WAY);
    /** Two writers of one table are only slower than one, so evicting one does no harm. */
    private final Cache<Key, TableWriter> writers = CacheBuilder.newBuilder()
            .maximumSize(MAX_WRITERS)
            .expireAfterAccess(RequestLog.KEPT_FOR)
            .build();

    private final Cache<String, TWrittenTable> written = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumSize(MAX_REPORTED)
            .expireAfterWrite(REPORTED_FOR)
            .build();

    /** A writer keeps the credentials of its first write. */
    private record Key(String uri, Map<String, String> options) {}

    public Writes(WriteServices services) {
        this.services = services;
        this.uploads = new Uploads(services.spools(), services.clock());
        this.directories = new TableDirectories(services.sources().datasets());
    }

    public void upload(TUploadRequest part) throws IOException {
        uploads.add(part);
    }

    /** It throws nothing, since only its answer may say that nothing was written. */
    public TWriteResult write(TWriteRequest request) {
        Map<String, String> secrets =
                Objects.requireNonNullElse(request.getAddress().getWarehouse().getStorage_options(), Map.of());
        if (!room.tryAcquire()) {
            return Results.of(
                    TStatusCode.TOO_MANY_TASKS,
                    "The backend has " + MAX_UNDER_WAY + " writes under way, which is its limit; try again");
        }
        Closer resources = Closer.create();
        resources.register(room::release);
        try {
            Write write;
            try {
                Storage root =
                        services.sources().storages().apply(request.getAddress().getWarehouse());
                Warehouse warehouse = new Warehouse(root, services.sources().datasets());
                if (request.getChange().isSetCreate_database()
                        || request.getChange().isSetDrop_database()) {
                    return changeDatabase(warehouse, request, secrets);
                }
                write = resources.register(admit(request, root, warehouse, resources));
                Optional<TWriteResult> early = withoutQueueing(write, warehouse);
                if (early.isPresent()) {
                    return early.get();
                }
            } catch (IOException | RuntimeException e) {
                return Results.refused(e, secrets);
            }
            return run(write);
        } finally {
            close(resources);
        }
    }

    /** The tables that need a compaction after this backend's writes, or have needed one of late. */
    public List<TWrittenTable> written() {
        close(uploads::expire);
        return List.copyOf(written.asMap().values());
    }

    /** Has a table's writes wait briefly, so that a job can commit. */
    public void yieldToJob(String uri) {
        eachYield(uri, JobYield::begin);
    }

    /** For when the job's worker has answered. */
    public void resume(String uri) {
        eachYield(uri, JobYield::end);
    }

    private void eachYield(String uri, Consumer<JobYield> action) {
        writers.asMap().forEach((key, writer) -> {
            if (key.uri().equals(uri)) {
                action.accept(writer.jobs());
            }
        });
    }

    private Write admit(TWriteRequest request, Storage root, Warehouse warehouse, Closer resources) throws IOException {
        Optional<ArrowStreams> upload = Optional.empty();
        if (request.isSetRows()) {
            Spool bytes =
                    resources.register(uploads.take(request.getWrite_id(), request.getUploaded(), request.getRows()));
            upload = Optional.of(ArrowStreams.fromClient(bytes, services.allocator()));
        }
        Storage table = warehouse.locate(
                request.getAddress().getLevels(), request.getAddress().getTable());
        return new Write(request, root, table, upload);
    }

    private Optional<TWriteResult> withoutQueueing(Write write, Warehouse warehouse) throws IOException {
        TWrite change = write.change();
        if (!write.line().isInside(write.warehouse())) {
            throw Results.noTable();
        }
        if (change.isSetCreate_table() || change.isSetClone_table()) {
            long latest = new Versions(write.table()).latestNumber();
            if (latest == 0) {
                TableDirectories.requireFree(warehouse, write.request().getAddress());
            } else if (change.isSetCreate_table()) {
                // Also for a table that Squire cannot write.
                return TableChanges.withoutCreating(change.getCreate_table()).map(result -> result.setVersion(latest));
            }
        }
        return Optional.empty();
    }

    private TWriteResult run(Write write) {
        Storage line = write.line();
        TableWriter writer = writers.asMap()
                .computeIfAbsent(
                        new Key(line.uri(), line.options()), key -> new TableWriter(line, services, directories));
        TWriteResult result = writer.submit(write);
        if (write.change().isSetDrop_table() || write.change().isSetRename_table()) {
            written.invalidate(line.uri());
        } else if (write.branch().isEmpty() && writer.smallFragments() >= SMALL_FRAGMENTS_TO_COMPACT) {
            written.put(line.uri(), write.request().getName().setUri(line.uri()));
        }
        services.points().reach("be.write.reply");
        TStatus status = result.getStatus();
        // A query may read other catalogs, with keys of their own.
        return Statuses.isOk(status) || !write.request().isSetQuery()
                ? result
                : Results.of(
                        status.getStatus_code(),
                        Failures.scrub(
                                Statuses.message(status),
                                Failures.secretsOf(Scans.datasets(
                                        WriteInputs.scans(write.request().getQuery())))));
    }

    private static TWriteResult changeDatabase(
            Warehouse warehouse, TWriteRequest request, Map<String, String> secrets) {
        try {
            if (request.getChange().isSetCreate_database()) {
                warehouse.createDatabase(request.getAddress().getLevels());
            } else {
                warehouse.dropDatabase(request.getAddress().getLevels());
            }
            return Results.done();
        } catch (IOException e) {
            return Results.unknown(Failures.explain(e), secrets);
        }
    }

    private static void close(Closeable resources) {
        try {
            resources.close();
        } catch (IOException | RuntimeException e) {
            LOG.warn("Cannot free the rows of a write: {}", Messages.of(e));
        }
    }
}
