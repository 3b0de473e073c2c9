package io.squire.be.query;

import static java.util.Objects.requireNonNull;

import com.google.common.io.Closer;
import io.squire.be.dataset.Datasets;
import io.squire.be.dataset.Snapshot;
import io.squire.be.error.BackendException;
import io.squire.be.search.Allowance;
import io.squire.be.storage.Storage;
import io.squire.common.Messages;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TStatusCode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One query between its pages. A close during a fetch takes effect when that fetch ends, as Lance cannot be stopped. */
final class OpenScan {
    private static final Logger LOG = LoggerFactory.getLogger(OpenScan.class);

    private final long deadlineMs;
    private final boolean typed;
    private final InstantSource clock;
    private final Closer resources = Closer.create();
    private final List<Snapshot> snapshots = new ArrayList<>();
    private @Nullable Pager pager;
    private Instant usedAt;
    private boolean fetching;
    private boolean closed;

    @FunctionalInterface
    interface Fetch {
        TScanPage page() throws IOException;
    }

    OpenScan(long deadlineMs, boolean typed, InstantSource clock, Runnable onRelease) {
        this.deadlineMs = deadlineMs;
        this.typed = typed;
        this.clock = clock;
        this.usedAt = clock.instant();
        resources.register(onRelease::run);
    }

    TScanPage first(EngineScan scan) throws IOException {
        return exclusively(() -> {
            TScanPage page = scan.first(resources, this::hold, this::checkWanted);
            pager = scan.pager();
            return page;
        });
    }

    TScanPage first(Datasets datasets, Storage dataset, TScanRequest request, long memoryBytes) throws IOException {
        return exclusively(() -> {
            Snapshot snapshot = hold(PlannedSnapshots.open(datasets, dataset, request));
            return PlannedSnapshots.confirmed(
                    snapshot, () -> start(snapshot, request, new Allowance(memoryBytes, this::checkWanted)));
        });
    }

    private Snapshot hold(Snapshot snapshot) {
        snapshots.add(snapshot);
        return resources.register(snapshot);
    }

    private TScanPage start(Snapshot snapshot, TScanRequest request, Allowance allowance) throws IOException {
        QueryPlan plan = new QueryPlan(snapshot, request, allowance);
        TScanPage page;
        if (request.isExplain()) {
            page = Pager.empty().setPlan(Explainer.lines(snapshot, request, plan));
        } else if (request.isCount_only()) {
            page = Pager.single(plan.count(resources));
        } else {
            pager = plan.rows(resources);
            page = pager.next(this::checkWanted);
        }
        return page.setWarnings(plan.warnings());
    }

    TScanPage next() throws IOException {
        return exclusively(() -> requireNonNull(pager).next(this::checkWanted));
    }

    synchronized boolean isAbandoned(Duration maxIdle) {
        return !fetching && (clock.millis() >= deadlineMs || clock.instant().isAfter(usedAt.plus(maxIdle)));
    }

    synchronized void close() {
        closed = true;
        if (!fetching) {
            try {
                resources.close();
            } catch (IOException | RuntimeException e) {
                LOG.warn("A scan did not close cleanly: {}", Messages.of(e));
            }
        }
    }

    private TScanPage exclusively(Fetch fetch) throws IOException {
        synchronized (this) {
            checkWanted();
            if (fetching) {
                throw BackendException.invalid("A page of this scan is already being fetched");
            }
            fetching = true;
        }
        try {
            return typed ? fetch.page() : Pager.asText(fetch.page());
        } catch (IOException | RuntimeException e) {
            if (!(e instanceof BackendException known) || known.code() == TStatusCode.IO_ERROR) {
                snapshots.forEach(Snapshot::dropCaches);
            }
            throw e;
        } finally {
            synchronized (this) {
                fetching = false;
                usedAt = clock.instant();
                if (closed) {
                    close();
                }
            }
        }
    }

    private synchronized void checkWanted() {
        if (closed) {
            throw new BackendException(TStatusCode.CANCELLED, "The query was cancelled");
        }
        if (clock.millis() >= deadlineMs) {
            throw new BackendException(TStatusCode.TIMEOUT, "The query ran out of time; raise query_timeout");
        }
    }
}
