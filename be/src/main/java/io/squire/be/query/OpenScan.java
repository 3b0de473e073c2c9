package io.squire.be.query;

import com.google.common.io.Closer;
import io.squire.be.error.BackendException;
import io.squire.be.exec.QueryContext;
import io.squire.be.exec.Turns;
import io.squire.common.Messages;
import io.squire.thrift.TEngineRequest;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TStatusCode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One query between its pages. A close during a fetch takes effect when that fetch ends, as Lance cannot be stopped. */
final class OpenScan {
    private static final Logger LOG = LoggerFactory.getLogger(OpenScan.class);

    private final QueryContext context;
    private final Turns.Turn turn;
    private final InstantSource clock;
    private final Closer resources;
    private final QueryExecution query;

    private Instant usedAt;
    private boolean fetching;

    @FunctionalInterface
    interface Fetch {
        TScanPage page() throws IOException;
    }

    /** @param resources closed with the scan */
    OpenScan(Sources sources, QueryContext context, Turns.Turn turn, Closer resources, InstantSource clock) {
        this.turn = turn;
        this.context = context;
        this.resources = resources;
        this.clock = clock;
        this.usedAt = clock.instant();
        this.query = new QueryExecution(sources, resources, context);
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
        return !fetching && (context.remainingMs() <= 0 || clock.instant().isAfter(usedAt.plus(maxIdle)));
    }

    Turns.Turn turn() {
        return turn;
    }

    long remainingMs() {
        return context.remainingMs();
    }

    /** How long it has been fetching, or been between fetches; zero if it is not. */
    synchronized Duration timeIn(boolean fetch) {
        return context.isCancelled() || fetching != fetch ? Duration.ZERO : Duration.between(usedAt, clock.instant());
    }

    synchronized boolean isEnding() {
        return context.isOutOfMemory() && fetching;
    }

    /** Frees all that it holds, and keeps the reason for its client. */
    void fail(String reason) {
        context.cancelForMemory(reason);
        releaseIfClosed();
    }

    void close() {
        context.cancel();
        releaseIfClosed();
    }

    /** Outside the scan's monitor: releasing waits for DuckDB's threads, and the memory watch must not wait with it. */
    private void releaseIfClosed() {
        synchronized (this) {
            if (!context.isCancelled() || fetching) {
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

    /** The caller holds the scan's turn, so no other fetch is under way. */
    private TScanPage exclusively(Fetch fetch) throws IOException {
        synchronized (this) {
            context.requireWanted();

            fetching = true;
            usedAt = clock.instant();
        }
        try {
            return fetch.page();
        } catch (IOException | RuntimeException e) {
            if (!(e instanceof BackendException known) || known.code() == TStatusCode.IO_ERROR) {
                query.dropCaches();
            }
            Optional<BackendException> blamed = e instanceof BackendException ? Optional.empty() : query.blameFormat(e);
            if (blamed.isPresent()) {
                throw blamed.get();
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
}
