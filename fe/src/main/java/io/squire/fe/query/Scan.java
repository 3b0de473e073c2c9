package io.squire.fe.query;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.squire.common.Messages;
import io.squire.common.Statuses;
import io.squire.common.arrow.Page;
import io.squire.fe.backend.BackendRpc;
import io.squire.fe.backend.BackendStatus;
import io.squire.fe.backend.Delivery;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.job.Services;
import io.squire.fe.result.Batch;
import io.squire.fe.result.Listing;
import io.squire.fe.service.Metrics;
import io.squire.fe.time.Budget;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TStatusCode;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** One scan on a backend. Closing it tells the backend to stop, unless it has ended by itself. */
final class Scan implements AutoCloseable {
    private static final Duration CLOSE_LIMIT = Duration.ofSeconds(10);

    private final Services services;
    private final BackendRpc rpc;
    private final StatementContext context;
    private final Planned query;
    private final BufferAllocator allocator;
    private final String id = UUID.randomUUID().toString();
    private Delivery.@Nullable Answered<TScanPage> first;
    private boolean ended;

    Scan(Services services, StatementContext context, Planned query, BufferAllocator allocator) {
        context.admit();
        this.allocator = allocator;
        this.services = services;
        this.rpc = new BackendRpc(services.link());
        this.context = context;
        this.query = query;
    }

    /** Fetches the first page, and sends the client nothing yet. */
    TStatusCode open() {
        BackendReads.attribute(query.request(), context);
        first = query.opening().apply(id);
        return note(first.value()).getStatus().getStatus_code();
    }

    /** Sends the result, or throws the failure of the opening. */
    void stream(Metrics metrics) {
        Budget budget = context.budget();
        Delivery.Answered<TScanPage> answer = requireNonNull(first);
        TScanPage page = answer.value();
        check(page);
        query.warnings().forEach(context::warn);
        if (page.isSetScanned()) {
            metrics.search(page.isScanned());
        }
        if (page.isSetPlan()) {
            Listing.ofText(List.of("Explain String"), Lists.transform(page.getPlan(), List::of))
                    .send(context.rows());
            return;
        }
        context.rows()
                .columns(query.outputs().stream().map(ScanPlan.Output::column).toList());
        send(page);
        while (!ended) {
            // Or the waiting thread would keep it.
            page.clear();
            // So a client that stops reading holds one page. The socket's buffers keep a fast one busy meanwhile.
            budget.await(context.rows().flush());
            page = note(rpc.on(answer.backend(), budget, service -> service.lance_scan_next(id)));
            budget.check();
            check(page);
            send(page);
        }
    }

    @Override
    public void close() {
        if (!ended) {
            close(services, id, first == null ? null : first.backend());
        }
    }

    /** Without an answer to the opening, any backend may have the scan. */
    @SuppressWarnings("FutureReturnValueIgnored") // If this is lost, the scan's deadline ends it.
    static void close(Services services, String id, @Nullable String backend) {
        for (String holder : backend != null
                ? List.of(backend)
                : Lists.transform(services.link().alive(), BackendStatus::address)) {
            services.link().send(holder, services.now() + CLOSE_LIMIT.toMillis(), service -> {
                service.lance_scan_close(id);
                return id;
            });
        }
    }

    private void check(TScanPage page) {
        if (!Statuses.isOk(page.getStatus())) {
            context.budget().check();
            SqlException failure = SqlException.of(query.subject(), page.getStatus());
            throw page.getStatus().getStatus_code() == TStatusCode.TIMEOUT
                    ? new SqlException(ErrorCode.QUERY_TIMEOUT, failure.getMessage())
                    : failure;
        }
        if (page.isSetWarnings()) {
            page.getWarnings().forEach(context::warn);
        }
    }

    private void send(TScanPage page) {
        if (page.getRow_count() == 0 || !query.keepsRows()) {
            return;
        }
        if (!page.isSetArrow()) {
            throw SqlException.generic("Backend " + requireNonNull(first).backend()
                    + " is of an earlier release; upgrade the backends before the frontends");
        }
        try (Page rows = Page.read(page.getArrow(), allocator)) {
            List<Batch.Source> columns = query.outputs().stream()
                    .<Batch.Source>map(output -> output instanceof ScanPlan.Scanned scanned
                            ? new Batch.Values(scanned.column().asField(), rows.column(scanned.index()))
                            : new Batch.Constant(
                                    ((ScanPlan.Constant) output).value().toWire()))
                    .toList();
            context.rows()
                    .batch(new Batch(rows.rows(), columns, context.environment().zone()));
        } catch (DateTimeException e) {
            throw new SqlException(ErrorCode.GENERIC, query.subject() + ": " + Messages.of(e), e);
        }
    }

    private TScanPage note(TScanPage page) {
        ended = page.isLast() || !Statuses.isOk(page.getStatus());
        return page;
    }
}
