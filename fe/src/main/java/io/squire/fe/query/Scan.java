package io.squire.fe.query;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.squire.common.Statuses;
import io.squire.fe.FeCore;
import io.squire.fe.backend.BackendStatus;
import io.squire.fe.backend.Delivery;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.time.Budget;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TScanRequest;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One scan on a backend. Closing it tells the backend to stop, unless it has ended by itself. */
final class Scan implements AutoCloseable {
    private static final Duration CLOSE_LIMIT = Duration.ofSeconds(10);

    private final FeCore core;
    private final Clock clock;
    private final Budget budget;
    private final String id = UUID.randomUUID().toString();
    private @Nullable String backend;
    private boolean ended;

    Scan(FeCore core, Clock clock, Budget budget) {
        this.core = core;
        this.clock = clock;
        this.budget = budget;
    }

    TScanPage open(TScanRequest request, TableSnapshot table) {
        request.setScan_id(id).setDeadline_ms(budget.deadlineMs());
        Delivery.Answered<TScanPage> answer =
                core.rpc().any(table.uri(), budget, service -> service.lance_scan_open(request));
        backend = answer.backend();
        return note(answer.value());
    }

    boolean hasNext() {
        return !ended;
    }

    TScanPage next() {
        return note(core.rpc().on(requireNonNull(backend), budget, service -> service.lance_scan_next(id)));
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // If this is lost, the scan's deadline ends it.
    public void close() {
        if (ended) {
            return;
        }
        // Without an answer to the opening, any backend may have the scan.
        List<String> holders = backend != null
                ? List.of(backend)
                : Lists.transform(core.backends().alive(), BackendStatus::address);
        for (String holder : holders) {
            core.backends().send(holder, clock.millis() + CLOSE_LIMIT.toMillis(), service -> {
                service.lance_scan_close(id);
                return id;
            });
        }
    }

    private TScanPage note(TScanPage page) {
        ended = page.isLast() || !Statuses.isOk(page.getStatus());
        return page;
    }
}
