package io.squire.be.query;

import com.google.common.io.Closer;
import io.squire.be.error.BackendException;
import io.squire.common.Messages;
import io.squire.thrift.TEngineRequest;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TStatusCode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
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
    private final Opening query;
    private Instant usedAt;
    private boolean fetching;
    private boolean closed;
    private @Nullable String outOfMemory;

    @FunctionalInterface
    interface Fetch {
        TScanPage page() throws IOException;
    }

    @FunctionalInterface
    interface Opener {
        /** The check throws once the query is no longer wanted, and any thread may run it. */
        Opening open(Closer resources, Runnable check);
    }

    OpenScan(Opener opener, long deadlineMs, boolean typed, InstantSource clock) {
        this.deadlineMs = deadlineMs;
        this.typed = typed;
        this.clock = clock;
        this.usedAt = clock.instant();
        this.query = opener.open(resources, this::checkWanted);
    }

    TScanPage first(TScanRequest request) throws IOException {
        return exclusively(() -> query.first(request));
    }

    TScanPage first(TEngineRequest request) throws IOException {
        return exclusively(() -> query.first(request));
    }

    TScanPage next() throws IOException {
        return exclusively(query::next);
    }

    synchronized boolean isAbandoned(Duration maxIdle) {
        return !fetching && (clock.millis() >= deadlineMs || clock.instant().isAfter(usedAt.plus(maxIdle)));
    }

    long deadlineMs() {
        return deadlineMs;
    }

    /** How long it has been fetching, or been between fetches; zero if it is not. */
    synchronized Duration timeIn(boolean fetch) {
        return closed || fetching != fetch ? Duration.ZERO : Duration.between(usedAt, clock.instant());
    }

    synchronized boolean isEnding() {
        return outOfMemory != null && fetching;
    }

    /** Frees all that it holds, and keeps the reason for its client. */
    void fail(String reason) {
        synchronized (this) {
            outOfMemory = reason;
        }
        close();
    }

    void close() {
        synchronized (this) {
            closed = true;
        }
        releaseIfClosed();
    }

    /** Outside the scan's monitor: releasing waits for DuckDB's threads, which need it in {@link #checkWanted}. */
    private void releaseIfClosed() {
        synchronized (this) {
            if (!closed || fetching) {
                return;
            }
        }
        synchronized (resources) {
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
            usedAt = clock.instant();
        }
        try {
            return typed ? fetch.page() : Pager.asText(fetch.page());
        } catch (IOException | RuntimeException e) {
            if (!(e instanceof BackendException known) || known.code() == TStatusCode.IO_ERROR) {
                query.dropCaches();
            }
            throw e;
        } finally {
            synchronized (this) {
                fetching = false;
                usedAt = clock.instant();
            }
            releaseIfClosed();
        }
    }

    private synchronized void checkWanted() {
        if (outOfMemory != null) {
            throw new BackendException(TStatusCode.MEM_LIMIT_EXCEEDED, outOfMemory);
        }
        if (closed) {
            throw new BackendException(TStatusCode.CANCELLED, "The query was cancelled");
        }
        if (clock.millis() >= deadlineMs) {
            throw new BackendException(TStatusCode.TIMEOUT, "The query ran out of time; raise query_timeout");
        }
    }
}
