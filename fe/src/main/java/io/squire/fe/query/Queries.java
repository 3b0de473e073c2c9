package io.squire.fe.query;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.common.Spelling;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexName;
import io.squire.fe.backend.BackendCall;
import io.squire.fe.backend.BackendRpc;
import io.squire.fe.backend.Delivery;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.engine.Compilation;
import io.squire.fe.engine.LimitPushdown;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Expressions;
import io.squire.fe.expr.Highlight;
import io.squire.fe.expr.TableScope;
import io.squire.fe.job.Services;
import io.squire.fe.result.Column;
import io.squire.fe.result.Listing;
import io.squire.fe.result.ResultColumns;
import io.squire.fe.result.RowSink;
import io.squire.fe.service.Metrics;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Query;
import io.squire.fe.sql.Selection;
import io.squire.fe.time.Budget;
import io.squire.fe.upkeep.Observations;
import io.squire.thrift.TEngineRequest;
import io.squire.thrift.TField;
import io.squire.thrift.TIndexEntry;
import io.squire.thrift.TRead;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TTextMatch;
import io.squire.thrift.TValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** Runs SELECT and EXPLAIN in the cheapest place that can: here, in one Lance scan, or in a backend's engine. Thread-safe. */
public final class Queries {
    private static final int MAX_FRESH_PLANS = 5;
    private static final ImmutableSet<TStatusCode> STALE = ImmutableSet.of(TStatusCode.STALE_SNAPSHOT);
    private static final ImmutableSet<TStatusCode> MAYBE_STALE =
            ImmutableSet.of(TStatusCode.STALE_SNAPSHOT, TStatusCode.NOT_FOUND, TStatusCode.INVALID_ARGUMENT);

    private final Services services;
    private final BackendRpc rpc;
    private final Splits splits;
    private final SearchRouter searches;

    private final Metrics metrics;
    private final Observations observations;

    /** Arrow is loaded by the first query. */
    private final Supplier<BufferAllocator> allocator = Suppliers.memoize(RootAllocator::new);

    public Queries(Services services, Metrics metrics, Observations observations) {
        this.observations = observations;
        this.metrics = metrics;
        this.services = services;
        this.rpc = new BackendRpc(services.link());
        this.splits = new Splits(rpc, allocator, id -> Scan.close(services, id, null));
        this.searches = new SearchRouter(rpc, splits);
    }

    public void warmUp(Name name, String index, StatementContext context) {
        TableSnapshot table = services.metadata().forIndexListing(context.table(name), context.budget());
        TIndexEntry entry = table.indexes().stream()
                .filter(other -> IndexName.normalise(other.getName()).equals(IndexName.normalise(index)))
                .findFirst()
                .orElseThrow(() -> new SqlException(
                        ErrorCode.INDEX_INVALID,
                        table.name() + " has no index '" + index + "'"
                                + Spelling.suggestion(index, Lists.transform(table.indexes(), TIndexEntry::getName))));
        splits.warmUp(table, entry, context.budget())
                .ifPresent(reason -> context.warn("Index '" + entry.getName() + "' is not resident: " + reason));
    }

    public void run(Query given, StatementContext context, boolean explain) {
        Query query = LimitPushdown.settled(given);
        StatementTables tables =
                new StatementTables(services.metadata(), services.state().kept(), this, context);
        Optional<Listing> listing = query.isPlain() ? tables.listing(query) : Optional.empty();
        if (listing.isPresent() && ListingQuery.accepts(query)) {
            Listing result = ListingQuery.select(listing.get(), query, context.environment(), context.budget());
            (explain
                            ? Listing.ofText(
                                    List.of("Explain String"),
                                    Stream.of(
                                                    "Evaluated on the frontend; reads no rows of a table",
                                                    "Result: rows="
                                                            + result.rows().size())
                                            .limit(context.analyzes() ? 2 : 1)
                                            .map(List::of)
                                            .toList())
                            : result)
                    .send(context.rows());
            return;
        }
        boolean mayScan = listing.isEmpty()
                && query.isPlain()
                && (ScanPlan.accepts(query) || OrderByDistance.distance(query).isPresent());
        Function<Inputs, Planned> engine = inputs -> inEngine(query, inputs, context, explain);
        Function<Inputs, Planned> cheapest = inputs -> (mayScan
                        ? scan(inputs.statementAsSearch(query), tables, inputs, context, explain)
                        : matchInOneScan(query, tables, inputs, context, explain))
                .orElseGet(() -> engine.apply(inputs));
        if (!stream(tables, context, cheapest)) {
            stream(tables, context, engine);
        }
    }

    /** Empty if the query has no row. A second one is an error. */
    List<TValue> onlyRow(Query query, StatementContext context) {
        List<TValue> found = new ArrayList<>();
        run(
                query,
                context.sendingTo(new RowSink() {
                    @Override
                    public void columns(List<Column> columns) {}

                    @Override
                    public void row(List<TValue> values) {
                        if (!found.isEmpty()) {
                            throw SqlException.generic(
                                    "the subquery found more than one row; add LIMIT 1, or search for each row with a LATERAL join");
                        }
                        found.addAll(values);
                    }

                    @Override
                    public CompletableFuture<Void> flush() {
                        return CompletableFuture.completedFuture(null);
                    }
                }),
                false);
        return found;
    }

    BufferAllocator allocator() {
        return allocator.get();
    }

    /**
     * A query for a backend to run as part of a write.
     *
     * @param columns those of its pages
     * */
    record Embedded(TRead request, List<TField> columns) {}

    /** @param engine whether it must be a query for the engine */
    Embedded embed(Query given, StatementContext context, boolean fresh, boolean engine) {
        Query query = LimitPushdown.settled(given);
        StatementTables tables =
                new StatementTables(services.metadata(), services.state().kept(), this, context);
        Inputs inputs = new Inputs(
                tables, services.metadata(), context, fresh ? Inputs.Purpose.RERUN : Inputs.Purpose.FIRST_RUN);
        try {
            // Constants and repeated columns are not in a scan's pages, and only the engine can sort beyond memory.
            Planned planned = Optional.of(query)
                    .filter(plain -> !engine
                            && query.isPlain()
                            && query.selection().order().isEmpty()
                            && !Expressions.counts(query)
                            && tables.listing(query).isEmpty())
                    .flatMap(plain -> scan(plain, tables, inputs, context, false))
                    .filter(scan -> IntStream.range(0, scan.outputs().size())
                            .allMatch(i ->
                                    scan.outputs().get(i) instanceof ScanPlan.Scanned column && column.index() == i))
                    .orElseGet(() -> inEngine(query, inputs, context, false));
            planned.warnings().forEach(context::warn);
            if (planned.request().isSetScan()) {
                planned.request().getScan().setScan_id("");
            } else {
                planned.request().getEngine().setScan_id("");
            }
            return new Embedded(
                    planned.request(),
                    planned.outputs().stream()
                            .map(output -> output.column()
                                    .asField()
                                    .deepCopy()
                                    .setName(output.column().name()))
                            .toList());
        } catch (SqlException e) {
            if (inputs.usedCache() && e.code() == ErrorCode.GENERIC) {
                return embed(given, context, true, engine);
            }
            throw e;
        }
    }

    /** Of a query's result. It reads no rows of a table, and passes over the arguments of searches. */
    public List<Column> columns(Query query, StatementContext context) {
        StatementTables tables =
                new StatementTables(services.metadata(), services.state().kept(), this, context);
        Optional<Listing> listing = query.isPlain() ? tables.listing(query) : Optional.empty();
        Query unfiltered = query.selecting(Selection.ALL);
        if (listing.isPresent() && ListingQuery.accepts(query)) {
            return ListingQuery.select(listing.get(), unfiltered, context.environment(), context.budget())
                    .columns();
        }
        Inputs inputs = new Inputs(tables, services.metadata(), context, Inputs.Purpose.COLUMNS);
        Optional<Planned> scan = listing.isEmpty() && query.isPlain()
                ? scan(unfiltered, tables, inputs, context, false)
                : Optional.empty();
        Planned planned = scan.orElseGet(() -> inEngine(unfiltered, inputs, context, false));
        return Lists.transform(planned.outputs(), ScanPlan.Output::column);
    }

    /**
     * Plans on cached schemas first, and again whenever a table turns out to have changed.
     *
     * @return false if the scan has no memory for its sort or its facet; the client has then been sent nothing
     */
    @CanIgnoreReturnValue
    private boolean stream(StatementTables tables, StatementContext context, Function<Inputs, Planned> planner) {
        for (int attempt = 0; attempt <= MAX_FRESH_PLANS; attempt++) {
            Inputs inputs = new Inputs(
                    tables,
                    services.metadata(),
                    context,
                    attempt == 0 ? Inputs.Purpose.FIRST_RUN : Inputs.Purpose.RERUN);
            Planned planned;
            try {
                planned = planner.apply(inputs);
            } catch (SqlException e) {
                // Only today's schemas can tell whether the query is wrong.
                if (inputs.usedCache() && e.code() == ErrorCode.GENERIC) {
                    continue;
                }
                throw e;
            }
            try (Scan scan = new Scan(services, context, planned, allocator.get())) {
                TStatusCode opened = scan.open();
                if (opened == TStatusCode.MEM_LIMIT_EXCEEDED && planned.sortsInLance()) {
                    return false;
                }
                if (!(inputs.usedCache() ? MAYBE_STALE : STALE).contains(opened)) {
                    scan.stream(metrics);
                    return true;
                }
            }
        }
        throw SqlException.generic("The schema of a table changed " + MAX_FRESH_PLANS
                + " times while the query was starting; run it again");
    }

    /** Empty if the query needs the engine. */
    private Optional<Planned> scan(
            Query query, StatementTables tables, Inputs inputs, StatementContext context, boolean explain) {
        ScanSource source = tables.scan(query.source().orElseThrow());
        Selection rows = query.selection();
        if (!ScanPlan.accepts(query)
                || !source.leavesToLance(Stream.concat(
                                rows.where().stream(), rows.order().stream().map(Selection.SortKey::value))
                        .toList())) {
            return Optional.empty();
        }
        return ScanPlan.of(query, source.scope(inputs.snapshot(source)), context.environment())
                .map(plan -> inLance(query, plan, source, inputs, context, explain));
    }

    /** Empty unless the query is a facet or asks for the most relevant rows. */
    private Optional<Planned> matchInOneScan(
            Query query, StatementTables tables, Inputs inputs, StatementContext context, boolean explain) {
        return FacetPlan.table(query)
                .or(() -> RelevancePlan.table(query))
                .filter(table -> tables.listing(table, Optional.empty()).isEmpty())
                .flatMap(table -> {
                    ScanSource source = tables.scan(table);
                    TableScope scope = source.scope(inputs.snapshot(source));
                    return (query.isPlain()
                                    ? RelevancePlan.of(query, scope, context.environment())
                                    : FacetPlan.of(query, table, scope, context.environment()))
                            .map(plan -> inLance(query, plan, source, inputs, context, explain));
                });
    }

    private Planned inLance(
            Query query, ScanPlan plan, ScanSource source, Inputs inputs, StatementContext context, boolean explain) {
        TScanRequest request = inputs.complete(plan.request(), source)
                .setExplain(explain)
                .setArrow(true)
                .setDeadline_ms(context.budget().deadlineMs());
        if (!inputs.passesOverSearches()) {
            Highlight.complete(request, List.of());
        }
        noteSearch(request);
        return new Planned(
                TRead.scan(request),
                id -> open(request.setScan_id(id), context.budget()),
                plan.outputs(),
                !request.isCount_only() || query.selection().keepsFirstRow(),
                request.isSetFacet() || (request.isSetOrder_by() && !isSearch(request)),
                "Cannot read table " + source.table(),
                inputs.warnings());
    }

    private Delivery.Answered<TScanPage> open(TScanRequest request, Budget budget) {
        String uri = request.getDataset().getUri();
        AtomicBoolean sent = new AtomicBoolean();
        BackendCall<TScanPage> call = service -> service.lance_scan_open(request.setSuspect(sent.getAndSet(true)));
        return isSearch(request) ? searches.open(request, budget, call) : rpc.any(uri, budget, call);
    }

    private void noteSearch(TScanRequest request) {
        String uri = request.getDataset().getUri();
        if (request.isSetSearch() && request.getSearch().isUse_index()) {
            observations.recordSearch(new Observations.SearchedColumn(
                    uri, request.getSearch().getColumn().getPath(), IndexKind.IVF_PQ));
        }
        Optional.ofNullable(request.getText_search())
                .map(text -> text.getClause().getMatch())
                .map(TTextMatch::getColumn)
                .ifPresent(column -> observations.recordSearch(
                        new Observations.SearchedColumn(uri, column.getPath(), IndexKind.INVERTED)));
    }

    private static boolean isSearch(TScanRequest request) {
        return request.isSetSearch() || request.isSetText_search();
    }

    private Planned inEngine(Query query, Inputs inputs, StatementContext context, boolean explain) {
        TEngineRequest request = Compilation.compile(query, inputs, context.environment(), context.budget())
                .setArrow(true)
                .setDeadline_ms(context.budget().deadlineMs());
        if (!explain) {
            request.unsetExplain();
        }
        List<ScanPlan.Output> outputs = new ArrayList<>();
        request.getColumns()
                .forEach(field ->
                        outputs.add(new ScanPlan.Scanned(ResultColumns.of(field.getName(), field), outputs.size())));
        AtomicBoolean sent = new AtomicBoolean();
        return new Planned(
                TRead.engine(request),
                id -> rpc.any(
                        request.getScans().isEmpty()
                                ? ""
                                : request.getScans().get(0).getDataset().getUri(),
                        context.budget(),
                        service ->
                                service.engine_query_open(request.setScan_id(id).setSuspect(sent.getAndSet(true)))),
                outputs,
                true,
                false,
                "The query failed",
                inputs.warnings());
    }
}
