package io.squire.be.service;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.squire.be.error.BackendException;
import io.squire.be.error.Failures;
import io.squire.be.guard.CrashLog;
import io.squire.be.query.Scans;
import io.squire.be.worker.Task;
import io.squire.be.worker.WorkerPool;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TEngineRequest;
import io.squire.thrift.TLocation;
import io.squire.thrift.TRead;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TScanRequest;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Callable;

/**
 * A panic in Lance cannot be caught, and ends the process. So a read that was under way at a crash is tried in a worker
 * before the backend runs it again, and so is every read of a table on which a worker then panics. Thread-safe.
 */
public final class Quarantine {
    private static final Duration TABLE_QUARANTINE = Duration.ofHours(1);
    private static final Duration DESCRIBE_LIMIT = Duration.ofMinutes(1);
    private static final int MAX_REMEMBERED = 4096;

    private final CrashLog crashLog;
    private final WorkerPool workers;
    private final InstantSource clock;
    private final Cache<String, Instant> panics =
            CacheBuilder.newBuilder().maximumSize(MAX_REMEMBERED).build();
    private final Cache<String, Integer> openScans =
            CacheBuilder.newBuilder().maximumSize(MAX_REMEMBERED).build();

    public Quarantine(CrashLog crashLog, WorkerPool workers, InstantSource clock) {
        this.crashLog = crashLog;
        this.workers = workers;
        this.clock = clock;
    }

    TDescribeResult describe(TDescribeRequest request, Callable<TDescribeResult> work) throws Exception {
        int key = request.deepCopy()
                .setDataset(new TLocation(request.getDataset().getUri()))
                .hashCode();
        check(
                TRead.describe(request),
                key,
                false,
                List.of(request.getDataset()),
                clock.millis() + DESCRIBE_LIMIT.toMillis());
        return fly(key, work);
    }

    TScanPage open(TScanRequest request, Callable<TScanPage> work) throws Exception {
        int key = key(request);
        check(
                TRead.scan(request),
                key,
                request.isSuspect(),
                Scans.datasets(List.of(request)),
                request.getDeadline_ms());
        return page(request.getScan_id(), key, work);
    }

    TScanPage open(TEngineRequest request, Callable<TScanPage> work) throws Exception {
        int key = key(request);
        check(
                TRead.engine(request),
                key,
                request.isSuspect(),
                Scans.datasets(request.getScans()),
                request.getDeadline_ms());
        return page(request.getScan_id(), key, work);
    }

    TScanPage next(String scanId, Callable<TScanPage> work) throws Exception {
        return page(scanId, Objects.requireNonNullElse(openScans.asMap().remove(scanId), 0), work);
    }

    /** Of every table at or under a directory. */
    void lift(String directoryUri) {
        panics.asMap().keySet().removeIf(uri -> (uri + "/").startsWith(directoryUri + "/"));
    }

    private TScanPage page(String scanId, int key, Callable<TScanPage> work) throws Exception {
        TScanPage page = fly(key, work);
        if (!page.isLast()) {
            openScans.put(scanId, key);
        }
        return page;
    }

    private <T> T fly(int key, Callable<T> work) throws Exception {
        try (CrashLog.Entry unused = crashLog.begin(key)) {
            return work.call();
        }
    }

    private void check(TRead read, int key, boolean suspect, List<TLocation> datasets, long deadlineMs) {
        if (!suspect && crashLog.crashes(key) == 0 && datasets.stream().noneMatch(this::hasPanicked)) {
            return;
        }
        Task task = new Task(UUID.randomUUID().toString(), Instant.ofEpochMilli(deadlineMs));
        try {
            workers.rehearse(task, read, Failures.secretsOf(datasets));
            crashLog.clear(key);
        } catch (BackendException e) {
            if (!task.panicked()) {
                throw e;
            }
            datasets.forEach(dataset -> panics.put(dataset.getUri(), clock.instant()));
            throw new BackendException(
                    e.code(),
                    "Lance crashes on this read, which usually means that a file of the table is damaged; restore it from a backup. "
                            + e.getMessage());
        }
    }

    private boolean hasPanicked(TLocation dataset) {
        Instant last = panics.getIfPresent(dataset.getUri());
        return last != null && clock.instant().isBefore(last.plus(TABLE_QUARANTINE));
    }

    /** The same in every process, and for every run of a statement. */
    private static int key(TScanRequest scan) {
        return Objects.hash(
                scan.getDataset().getUri(),
                scan.getVersion(),
                scan.getColumns(),
                scan.getFilter(),
                scan.getSearch(),
                scan.getText_search(),
                scan.getOrder_by(),
                scan.getOffset(),
                scan.getLimit(),
                scan.isSetSearch_filter() ? key(scan.getSearch_filter()) : 0);
    }

    private static int key(TEngineRequest query) {
        return Objects.hash(
                query.getSql(), query.getScans().stream().map(Quarantine::key).toList());
    }
}
