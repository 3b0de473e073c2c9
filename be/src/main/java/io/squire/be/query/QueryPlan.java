package io.squire.be.query;

import com.google.common.io.Closer;
import io.squire.be.dataset.Batches;
import io.squire.be.dataset.Snapshot;
import io.squire.be.error.BackendException;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TOrdering;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TTypeKind;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.lance.Dataset;
import org.lance.ipc.ColumnOrdering;
import org.lance.ipc.ScanOptions;

/**
 * Turns a request into Lance scans. A plain query is one scan. A search whose hits must be filtered or sorted again is
 * two, with the hits copied to memory between them, because Lance cannot filter on {@code _distance}.
 */
final class QueryPlan {
    private static final int BATCH_ROWS = 1024;

    private final Snapshot snapshot;
    private final TScanRequest request;
    private final Columns columns;
    private final Optional<VectorSearch> search;

    QueryPlan(Snapshot snapshot, TScanRequest request) {
        if (request.getOffset() < 0 || request.getLimit() < 0) {
            throw BackendException.invalid("LIMIT and OFFSET cannot be negative");
        }
        Filters.check(request.getFilter());
        this.snapshot = snapshot;
        this.request = request;
        this.columns = new Columns(snapshot.schema(), request.isSetSearch());
        this.search = Optional.ofNullable(request.getSearch())
                .map(asked -> new VectorSearch(snapshot, asked, columns.resolve(asked.getColumn())));
    }

    Optional<VectorSearch> search() {
        return search;
    }

    List<String> warnings() {
        return search.flatMap(found -> found.choice().warning()).stream().toList();
    }

    long count(Closer resources) throws IOException {
        Dataset source = search.isPresent() ? copyOfHits(search.get(), resources) : snapshot.dataset();
        return filter().map(source::countRows).orElseGet(source::countRows);
    }

    Pager rows(Closer resources) throws IOException {
        List<Columns.Output> outputs =
                request.getColumns().stream().map(columns::read).toList();
        ValueText text = new ValueText(zone());
        long limit = request.isSetLimit() ? request.getLimit() : Long.MAX_VALUE;
        if (search.isPresent() && filter().isEmpty() && keepsSearchOrder()) {
            return new Pager(resources.register(hits(search.get())), outputs, text, request.getOffset(), limit);
        }
        List<String> projection = columns.names();
        Dataset source = snapshot.dataset();
        if (search.isPresent()) {
            orderings().forEach(ordering -> columns.read(ordering.getColumn()));
            source = copyOfHits(search.get(), resources);
        }
        ScanOptions.Builder options = new ScanOptions.Builder()
                .batchSize(BATCH_ROWS)
                .columns(projection)

                // Lance needs something to return, and row ids to fetch columns after a sort.
                .withRowId(projection.isEmpty() || !orderings().isEmpty());
        filter().ifPresent(options::filter);
        if (!orderings().isEmpty()) {
            options.setColumnOrderings(orderings().stream().map(this::ordering).toList());
        }
        if (request.isSetLimit() || request.getOffset() > 0) {
            // Lance adds the two, and sizes its sort by the sum.
            long rows = source.countRows();
            options.offset(Math.min(request.getOffset(), rows)).limit(Math.max(1, Math.min(limit, rows)));
        }
        return new Pager(resources.register(Batches.scan(source, options)), outputs, text, 0, limit);
    }

    private Batches hits(VectorSearch found) throws IOException {
        columns.read(new TColumnRef(List.of(Columns.DISTANCE)));
        return Batches.scan(
                snapshot.dataset(), found.options().batchSize(BATCH_ROWS).columns(columns.names()));
    }

    private Dataset copyOfHits(VectorSearch found, Closer resources) throws IOException {
        filter().ifPresent(columns::readMentioned);
        try (Batches hits = hits(found)) {
            return resources.register(hits.toMemory(snapshot.dataset()));
        }
    }

    private Optional<String> filter() {
        return Stream.concat(
                        Stream.ofNullable(request.getFilter()), search.stream().flatMap(VectorSearch::bounds))
                .reduce((left, right) -> "(" + left + ") AND " + right);
    }

    private List<TOrdering> orderings() {
        return request.isSetOrder_by() ? request.getOrder_by() : List.of();
    }

    private boolean keepsSearchOrder() {
        return orderings().stream()
                .allMatch(ordering ->
                        ordering.isAscending() && ordering.getColumn().getPath().equals(List.of(Columns.DISTANCE)));
    }

    private ColumnOrdering ordering(TOrdering asked) {
        FieldPath column = columns.resolve(asked.getColumn());
        if (column.leaf().isSetChildren() || column.leaf().getKind() == TTypeKind.JSON) {
            throw BackendException.invalid("Cannot order by %s, which is of type %s; choose a column of single values"
                    .formatted(column.dotted(), column.leaf().getSql_type()));
        }
        ColumnOrdering.Builder ordering = new ColumnOrdering.Builder();
        ordering.setColumnName(column.dotted());
        ordering.setAscending(asked.isAscending());
        ordering.setNullFirst(asked.isNulls_first());
        return ordering.build();
    }

    private ZoneId zone() {
        try {
            return request.isSetTime_zone() ? ZoneId.of(request.getTime_zone()) : ZoneOffset.UTC;
        } catch (DateTimeException e) {
            throw BackendException.invalid(
                    "Unknown time zone '" + request.getTime_zone() + "'; use one like UTC, +08:00 or Europe/Paris");
        }
    }
}
