package io.squire.fe.query;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.squire.common.Statuses;
import io.squire.fe.FeCore;
import io.squire.fe.backend.BackendCall;
import io.squire.fe.backend.BackendStatus;
import io.squire.fe.backend.Delivery;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.mysql.RowSink;
import io.squire.fe.time.Budget;
import io.squire.thrift.TEngineRequest;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TStatusCode;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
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
        return open(table.uri(), service -> service.lance_scan_open(request));
    }

    TScanPage open(TEngineRequest request) {
        request.setScan_id(id).setDeadline_ms(budget.deadlineMs());
        String affinity = request.getScans().isEmpty()
                ? ""
                : request.getScans().get(0).getDataset().getUri();
        return open(affinity, service -> service.engine_query_open(request));
    }

    /** Passes on the pages after the first, as fast as the client reads. */
    void drain(RowSink client, Consumer<TScanPage> send) {
        while (!ended) {
            // The next page is fetched while this one drains, but goes no further until it has.
            CompletableFuture<Void> drained = client.flush();
            TScanPage page =
                    note(core.rpc().on(requireNonNull(backend), budget, service -> service.lance_scan_next(id)));
            budget.await(drained);
            budget.check();
            send.accept(page);
        }
    }

    /** Throws a page's failure, and passes on its warnings. */
    static void check(TScanPage page, QueryContext context, String prefix) {
        if (!Statuses.isOk(page.getStatus())) {
            context.budget().check();
            boolean late = page.getStatus().getStatus_code() == TStatusCode.TIMEOUT;
            throw new SqlException(
                    late ? ErrorCode.QUERY_TIMEOUT : ErrorCode.GENERIC,
                    prefix + LanceArithmetic.explain(Statuses.message(page.getStatus())));
        }
        if (page.isSetWarnings()) {
            page.getWarnings().forEach(context::warn);
        }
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

    private TScanPage open(String affinity, BackendCall<TScanPage> call) {
        Delivery.Answered<TScanPage> answer = core.rpc().any(affinity, budget, call);
        backend = answer.backend();
        return note(answer.value());
    }

    private TScanPage note(TScanPage page) {
        ended = page.isLast() || !Statuses.isOk(page.getStatus());
        return page;
    }
}
