package io.squire.be.plan;

import com.google.common.collect.ImmutableList;
import io.squire.be.error.BackendException;
import io.squire.be.exec.QueryContext;
import io.squire.be.filter.Prefilter;
import io.squire.be.filter.ResidentFilter;
import io.squire.be.lance.FilteredRead;
import io.squire.be.lance.NestedColumns;
import io.squire.be.lance.Snapshot;
import io.squire.be.lance.Widths;
import io.squire.be.search.EveryMatch;
import io.squire.be.search.Search;
import io.squire.be.train.Share;
import io.squire.common.Messages;
import io.squire.common.index.FieldPath;
import io.squire.common.plan.QueryBatch;
import io.squire.thrift.TField;
import io.squire.thrift.TScanRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How one scan request runs on one version. EXPLAIN prints the same object that a query executes. */
public final class PhysicalPlan {
    /** A scan that reads less than this may hold all of it while its client pauses. */
    private static final long SMALL_RESULT_BYTES = 8 << 20;

    private static final long WIDE_ROW_BYTES = 1024;

    /** In a larger table, an index or a limit saves more than testing every row in memory does. */
    private static final long MOST_ROWS_TESTED = 2_000_000;

    private final Snapshot snapshot;
    private final ScanSpec spec;
    private final AccessPath path;

    /** Who takes the rows. */
    public enum Consumer {
        CLIENT,
        ENGINE
    }

    private PhysicalPlan(Snapshot snapshot, ScanSpec spec, AccessPath path) throws IOException {
        this.snapshot = snapshot;
        this.spec = spec;
        this.path =
                spec.highlights().isEmpty() ? path : Highlighting.of(path, spec.outputs(), spec.highlights(), snapshot);
    }

    /**
     * Chooses the access path. It reads no rows.
     *
     * @param residual in place of the filter of a search or a scan
     */
    public static PhysicalPlan of(
            Snapshot snapshot,
            TScanRequest request,
            Optional<Prefilter.Residual> residual,
            Consumer consumer,
            QueryContext context)
            throws IOException {
        if (request.isSetText_search() && request.getText_search().isEvery_match()) {
            return ofEveryMatch(snapshot, request, context);
        }
        Optional<Search> search =
                Search.of(snapshot, request, new Columns(snapshot.schema(), List.of())::resolve, residual, context);
        ScanSpec spec = ScanSpec.of(
                request,
                snapshot.schema(),
                search.map(found -> found.ranks().columns().keySet().asList()).orElse(ImmutableList.of()));
        if (search.isPresent()) {
            return new PhysicalPlan(
                    snapshot,
                    spec,
                    new SearchScan(snapshot, spec, search.get(), Share.of(request.getShare()), context));
        }
        if (residual.isPresent()) {
            return new PhysicalPlan(
                    snapshot,
                    spec,
                    new ResidualScan(residual.get(), new RowFetcher(snapshot, spec, Share.WHOLE, context)));
        }
        Optional<ResidentFilter> resident = spec.filter().isPresent() && suitsResidentColumns(snapshot, spec, consumer)
                ? ResidentFilter.of(spec.filter().get().predicate(), snapshot, context)
                : Optional.empty();
        if (resident.isPresent()) {
            return new PhysicalPlan(
                    snapshot,
                    spec,
                    new ResidentScan(resident.get(), new RowFetcher(snapshot, spec, Share.WHOLE, context)));
        }
        Optional<FilteredRead> filter = spec.filter().isPresent()
                ? Optional.of(new FilteredRead(snapshot, spec.filter().get()))
                : Optional.empty();
        if (!spec.order().isEmpty()) {
            List<FieldPath> keys = new ArrayList<>(spec.sortColumns());
            filter.ifPresent(read -> keys.addAll(read.columns()));
            snapshot.nested().requireScannable(keys);
        }
        TableScan.Fetch fetch = !mayMisread(snapshot, spec) && !readsTooFarAhead(snapshot, spec, consumer)
                ? TableScan.Fetch.WITH_THE_SCAN
                : consumer == Consumer.CLIENT ? TableScan.Fetch.BY_PAGE : TableScan.Fetch.BY_BATCH;
        return new PhysicalPlan(snapshot, spec, new TableScan(snapshot, spec, filter, fetch, context));
    }

    /** For a search that runs once for each row of a join's left side. */
    public static PhysicalPlan ofJoin(
            Snapshot snapshot,
            TScanRequest request,
            Optional<Prefilter.Residual> residual,
            OuterRows outer,
            QueryContext context)
            throws IOException {
        Search template = Search.of(
                        snapshot, request, new Columns(snapshot.schema(), List.of())::resolve, residual, context)
                .orElseThrow(() -> BackendException.invalid("A join with the rows of a query needs a search"));
        ScanSpec spec = ScanSpec.of(
                request,
                snapshot.schema(),
                Stream.concat(template.ranks().columns().keySet().stream(), Stream.of(QueryBatch.INDEX_COLUMN))
                        .toList());
        return new PhysicalPlan(
                snapshot,
                spec,
                new JoinScan(request, template, outer, new RowFetcher(snapshot, spec, Share.WHOLE, context)));
    }

    private static PhysicalPlan ofEveryMatch(Snapshot snapshot, TScanRequest request, QueryContext context)
            throws IOException {
        ScanSpec spec = ScanSpec.of(
                request,
                snapshot.schema(),
                ScanSpec.isAdded(Search.SCORE, request, snapshot.schema()) ? List.of(Search.SCORE) : List.of());
        EveryMatch search = new EveryMatch(
                snapshot,
                request.getText_search(),
                new Columns(snapshot.schema(), List.of())::resolve,
                spec.filter(),
                context);
        MatchScan rows = new MatchScan(search, new RowFetcher(snapshot, spec, Share.WHOLE, context));
        return new PhysicalPlan(
                snapshot,
                spec,
                request.isSetFacet()
                        ? new FacetScan(rows, spec.outputs().get(0), request.getFacet(), snapshot.allocator(), context)
                        : rows);
    }

    public AccessPath path() {
        return path;
    }

    public List<Columns.Output> outputs() {
        return path.outputs(spec.outputs());
    }

    public long limit() {
        return spec.limit();
    }

    /** For a vector search: over how many backends its index must be split to be resident; zero if none will do. */
    public int shares() throws IOException {
        return path instanceof SearchScan hits ? hits.shares() : 0;
    }

    /** First step first. */
    public List<String> explain() throws IOException {
        List<String> lines = new ArrayList<>();
        lines.add("Scan: version=%d, fragments=%d, rows=%d"
                .formatted(
                        snapshot.layout().stamp().getVersion(),
                        snapshot.layout().fragments().size(),
                        snapshot.rows()));
        lines.addAll(path.describe());
        if (!spec.order().isEmpty()) {
            lines.add(spec.order().stream()
                    .map(key -> name(key.column()) + (key.ascending() ? "" : " DESC"))
                    .collect(Collectors.joining(", ", "Sort: ", "")));
        }
        if (spec.hasWindow()) {
            lines.add(
                    "Limit: " + (spec.limit() < Long.MAX_VALUE ? spec.limit() : "none") + ", offset=" + spec.offset());
        }
        lines.add(
                spec.countOnly()
                        ? "Count"
                        : spec.outputs().stream()
                                .map(output -> name(output.path()))
                                .collect(Collectors.joining(", ", "Columns: ", "")));
        return lines.stream().map(Messages::clean).toList();
    }

    private static String name(FieldPath column) {
        return String.join(".", column.names());
    }

    private static boolean suitsResidentColumns(Snapshot snapshot, ScanSpec spec, Consumer consumer) {
        return consumer == Consumer.CLIENT
                && spec.order().isEmpty()
                && snapshot.layout().storedRows() <= MOST_ROWS_TESTED
                && canFetchByAddress(spec);
    }

    /** Lance cannot fetch a column without a name so. */
    private static boolean canFetchByAddress(ScanSpec spec) {
        return spec.columns().fields().stream()
                .noneMatch(column -> column.getName().isEmpty());
    }

    /** Whether a scan that returned the columns itself could misread them. */
    private static boolean mayMisread(Snapshot snapshot, ScanSpec spec) throws IOException {
        boolean fetchesLate = spec.filter().isPresent() || !spec.order().isEmpty();
        for (TField column : spec.columns().fields()) {
            if ((fetchesLate && NestedColumns.hasParts(column))
                    || snapshot.nested().needsTake(column)) {
                return true;
            }
        }
        return false;
    }

    /** Lance's scans read far ahead, and hold that for as long as a client pauses. The engine takes narrow rows as fast as they come. */
    private static boolean readsTooFarAhead(Snapshot snapshot, ScanSpec spec, Consumer consumer) {
        List<TField> columns = spec.columns().fields();
        long width = 1 + Widths.atMost(snapshot.layout(), columns);
        long rows = spec.filter().isPresent() && spec.limit() > TableScan.BATCH_ROWS
                ? snapshot.rows()
                : Math.min(spec.limit(), snapshot.rows());
        return !spec.countOnly()
                && rows > SMALL_RESULT_BYTES / width
                && (consumer == Consumer.CLIENT || width > WIDE_ROW_BYTES)
                && canFetchByAddress(spec);
    }
}
