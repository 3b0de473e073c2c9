package io.squire.be.query;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.io.Closer;
import io.squire.be.engine.Engine;
import io.squire.be.engine.EngineQuery;
import io.squire.be.error.BackendException;
import io.squire.be.error.Failures;
import io.squire.be.exec.Profile;
import io.squire.be.exec.QueryContext;
import io.squire.be.filter.Prefilter;
import io.squire.be.filter.RowMask;
import io.squire.be.lance.Snapshot;
import io.squire.be.plan.Columns;
import io.squire.be.plan.OuterRows;
import io.squire.be.plan.PhysicalPlan;
import io.squire.common.Messages;
import io.squire.common.Statuses;
import io.squire.common.arrow.Page;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TEngineRequest;
import io.squire.thrift.TField;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TTypeKind;
import io.squire.thrift.TVersionSelector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.BigIntVector;
import org.jspecify.annotations.Nullable;

/** Opens the tables of one query, and starts it in Lance or in the engine. Scans of one dataset with equal selectors read one version. */
final class QueryExecution {
    private final Sources sources;
    private final Closer resources;
    private final QueryContext context;
    private final Map<Version, Snapshot> snapshots = new LinkedHashMap<>();
    private final Set<String> warnings = new LinkedHashSet<>();
    private final Stopwatch elapsed = Stopwatch.createUnstarted();
    private @Nullable Pager pager;

    private record Titled(String title, PlannedScan scan) {}

    private record Version(String uri, @Nullable TVersionSelector selector, String fingerprint) {
        Version(TScanRequest scan) {
            this(scan.getDataset().getUri(), scan.getVersion(), scan.getSchema_fingerprint());
        }
    }

    /** @param resources closes with the query */
    QueryExecution(Sources sources, Closer resources, QueryContext context) {
        this.sources = sources;
        this.resources = resources;
        this.context = context;
    }

    TScanPage first(TScanRequest request) throws IOException {
        return confirmed(List.of(request), () -> start(request));
    }

    TScanPage first(TEngineRequest request) throws IOException {
        return confirmed(request.getScans(), () -> start(request));
    }

    TScanPage next() throws IOException {
        return requireNonNull(pager).next(context::check);
    }

    /** Names the likely cause, if a table's files are of a format that Lance 7 knows only in part. */
    Optional<BackendException> blameFormat(Exception failure) {
        return snapshots.values().stream()
                .flatMap(snapshot -> snapshot.manifest().unstableFileFormat().stream())
                .findFirst()
                .map(format -> BackendException.invalid("Squire cannot read every encoding of the unstable file format "
                        + format + "; write the table in format 2.2. Lance 7 says: " + Failures.explain(failure)));
    }

    void dropCaches() {
        snapshots.values().forEach(Snapshot::dropCaches);
    }

    /** Compares every table with storage before it reads any. */
    private TScanPage confirmed(List<TScanRequest> scans, OpenScan.Fetch start) throws IOException {
        elapsed.start();
        OpenScan.Fetch fetch = start;
        for (TScanRequest scan : Scans.withThoseOfFilters(scans)) {
            if (!snapshots.containsKey(new Version(scan))) {
                Snapshot snapshot = resources.register(PlannedSnapshots.open(sources, scan));
                snapshots.put(new Version(scan), snapshot);
                OpenScan.Fetch inner = fetch;
                fetch = () -> PlannedSnapshots.confirmed(snapshot, inner);
            }
        }
        TScanPage page = fetch.page().setWarnings(List.copyOf(warnings));
        context.searchedByScan().ifPresent(page::setScanned);
        return page;
    }

    private TScanPage start(TScanRequest request) throws IOException {
        PhysicalPlan plan = plan(request, PhysicalPlan.Consumer.CLIENT);
        PlannedScan scan = new PlannedScan(plan, context, request.isExplain() && request.isAnalyze());
        TScanPage page;
        if (request.isExplain()) {
            page = explanation(request.isAnalyze() ? analyze(plan, scan, request) : scan.explain());
        } else if (request.isCount_only()) {
            page = count(scan.count(), request);
        } else {
            pager = pager(plan, scan, request);
            page = next();
            if (request.isSetSearch()) {
                page.setShares(plan.shares())
                        .setStamp(
                                request.isSetShare()
                                        ? snapshot(request).layout().stamp()
                                        : null);
            }
        }
        warnings.addAll(plan.path().warnings());
        return page;
    }

    private Pager pager(PhysicalPlan plan, PlannedScan scan, TScanRequest request) throws IOException {
        PageFormat format = format(types(plan), request.isArrow(), request.getTime_zone());
        return new Pager(
                scan.cells(resources), plan.outputs(), format, plan.path().offsetLeft(), plan.limit());
    }

    /** Runs the scan as for a client, and drops its pages. */
    private List<String> analyze(PhysicalPlan plan, PlannedScan scan, TScanRequest request) throws IOException {
        long rows = 0;
        if (request.isCount_only()) {
            scan.count();
            rows = 1;
        } else {
            Pager pages = pager(plan, scan, request);
            long start = System.nanoTime();
            TScanPage page;
            do {
                page = pages.next(context::check);
                rows += page.getRow_count();
            } while (!page.isLast());
            scan.noteRead(rows, start);
        }
        String result = result(rows);
        return Stream.concat(scan.explain().stream(), Stream.of(result)).toList();
    }

    private String result(long rows) {
        return String.format(
                Locale.ROOT,
                "Result: rows=%d, elapsed=%.3f ms",
                rows,
                elapsed.elapsed().toNanos() / 1e6);
    }

    private TScanPage count(long rows, TScanRequest request) {
        PageFormat format = format(List.of(new TField().setKind(TTypeKind.BIGINT)), request.isArrow(), null);
        try (Page page = format.allocate(1)) {
            ((BigIntVector) page.column(0)).set(0, rows);
            return format.encode(page, 1, true);
        }
    }

    private PageFormat format(List<TField> columns, boolean arrow, @Nullable String zone) {
        return PageFormat.of(columns, arrow, zone, sources.datasets().allocator());
    }

    private static TScanPage explanation(List<String> lines) {
        return new TScanPage(Statuses.ok()).setRow_count(0).setLast(true).setPlan(lines);
    }

    private static List<TField> types(PhysicalPlan plan) {
        return plan.outputs().stream().map(output -> output.path().leaf()).toList();
    }

    private TScanPage start(TEngineRequest request) throws IOException {
        List<Titled> scans = new ArrayList<>();
        EngineQuery query = prepare(request, request.isSetExplain() && request.isAnalyze(), resources, scans);
        if (request.isSetExplain()) {
            return explanation(explain(request, query, scans));
        }
        query.start(request.getSql());
        List<Columns.Output> outputs = IntStream.range(0, request.getColumnsSize())
                .mapToObj(i -> new Columns.Output(
                        i, new FieldPath(List.of(request.getColumns().get(i)))))
                .toList();
        pager = new Pager(
                query,
                outputs,
                format(request.getColumns(), request.isArrow(), request.getTime_zone()),
                0,
                Long.MAX_VALUE);
        return next();
    }

    private List<String> explain(TEngineRequest request, EngineQuery query, List<Titled> scans) throws IOException {
        Optional<EngineQuery.Analysis> analysis =
                request.isAnalyze() ? Optional.of(query.analyze(request.getSql())) : Optional.empty();
        Optional<String> result = analysis.map(ran -> result(ran.rows()));
        List<String> lines = new ArrayList<>();
        for (Titled input : scans) {
            lines.add(Messages.clean("Lance: " + input.title()));
            input.scan().explain().forEach(line -> lines.add("  " + line));
        }
        request.getTables().forEach(table -> lines.add("Frontend: a listing of " + table.getRow_count() + " rows"));
        lines.add("Engine: DuckDB");
        (analysis.isPresent() ? analysis.get().operators() : query.explain(request.getSql()))
                .forEach(line -> lines.add("  " + line));
        result.ifPresent(lines::add);
        return lines;
    }

    /** @param explained receives the scans that feed a query which is to be explained */
    private EngineQuery prepare(TEngineRequest request, boolean analyzed, Closer closer, List<Titled> explained)
            throws IOException {
        List<Engine.Input> inputs = new ArrayList<>();
        for (int i = 0; i < request.getScansSize(); i++) {
            context.check();
            TScanRequest scan = request.getScans().get(i);
            try (Closer leftSide = Closer.create()) {
                OuterRows outer = scan.isSetFor_each()
                        ? closer.register(outerRows(scan, request.isSetExplain(), analyzed, leftSide, explained))
                        : null;
                PhysicalPlan plan = outer == null
                        ? plan(scan, PhysicalPlan.Consumer.ENGINE)
                        : PhysicalPlan.ofJoin(snapshot(scan), scan, residual(scan), outer, context);
                PlannedScan planned = new PlannedScan(plan, context, analyzed);
                if (request.isSetExplain()) {
                    explained.add(new Titled(request.getExplain().get(i), planned));
                }
                inputs.add(new Engine.Input(
                        planned.rows(closer), types(plan), plan.path().mostRows()));
                if (outer != null) {
                    inputs.add(new Engine.Input(outer.again(), outer.types(), outer.count()));
                }
                warnings.addAll(plan.path().warnings());
            }
        }
        return closer.register(
                sources.engine().prepare(inputs, request.getTables(), context::requireWanted, context::shouldGiveWay));
    }

    /** Starts the left side of a join. For EXPLAIN without ANALYZE it gives no rows, so that nothing is searched. */
    private OuterRows outerRows(
            TScanRequest scan, boolean explain, boolean analyzed, Closer closer, List<Titled> explained)
            throws IOException {
        TEngineRequest left = scan.getFor_each();
        if (!explain) {
            left.unsetExplain();
        }
        EngineQuery query = prepare(left, analyzed, closer, explained);
        query.start(explain && !analyzed ? "SELECT * FROM (" + left.getSql() + ") LIMIT 0" : left.getSql());
        return new OuterRows(query, scan, sources.datasets().allocator(), context);
    }

    private PhysicalPlan plan(TScanRequest scan, PhysicalPlan.Consumer consumer) throws IOException {
        return PhysicalPlan.of(snapshot(scan), scan, residual(scan), consumer, context);
    }

    private Optional<Prefilter.Residual> residual(TScanRequest scan) {
        return Optional.ofNullable(scan.getSearch_filter()).map(filter -> () -> passing(filter, snapshot(scan)));
    }

    private RowMask passing(TEngineRequest filter, Snapshot table) throws IOException {
        long start = System.nanoTime();
        RowMask.Builder rows = new RowMask.Builder(table.layout().fragmentIds());
        try (Closer closer = Closer.create()) {
            EngineQuery query = prepare(filter, false, closer, new ArrayList<>());
            query.start(filter.getSql());
            while (query.next()) {
                BigIntVector column = (BigIntVector) query.column(0);
                IntStream.range(0, query.rows()).forEach(row -> rows.add(column.get(row)));
            }
        }
        RowMask passing = rows.build();
        context.profile().ifPresent(profile -> profile.add(Profile.Step.FILTER_IN_ENGINE, passing.size(), start));
        return passing;
    }

    private Snapshot snapshot(TScanRequest scan) {
        return requireNonNull(snapshots.get(new Version(scan)));
    }
}
