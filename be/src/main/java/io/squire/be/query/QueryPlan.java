package io.squire.be.query;

import com.google.common.collect.Lists;
import com.google.common.io.Closer;
import com.google.common.math.LongMath;
import io.squire.be.dataset.Batches;
import io.squire.be.dataset.Snapshot;
import io.squire.be.error.BackendException;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TField;
import io.squire.thrift.TOrdering;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TTypeKind;
import io.squire.thrift.TVectorSearch;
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
    static final int BATCH_ROWS = 1024;

    private final Snapshot snapshot;
    private final TScanRequest request;
    private final Columns columns;
    private final Allowance allowance;
    private final Optional<Ranking> search;

    QueryPlan(Snapshot snapshot, TScanRequest request, Allowance allowance) {
        if (request.getOffset() < 0 || request.getLimit() < 0) {
            throw BackendException.invalid("LIMIT and OFFSET cannot be negative");
        }
        Filters.check(request.getFilter());
        this.snapshot = snapshot;
        this.request = request;
        this.allowance = allowance;
        this.search = search(snapshot, request, allowance);
        this.columns = new Columns(snapshot.schema(), search.map(Ranking::rankColumn));
    }

    private static Optional<Ranking> search(Snapshot snapshot, TScanRequest request, Allowance allowance) {
        Columns stored = new Columns(snapshot.schema(), Optional.empty());
        if (request.isSetSearch()) {
            TVectorSearch asked = request.getSearch();
            return Optional.of(VectorSearches.of(snapshot, asked, stored.resolve(asked.getColumn()), allowance));
        }
        return Optional.ofNullable(request.getText_search())
                .map(asked -> new TextSearch(snapshot, asked, stored.resolve(asked.getColumn())));
    }

    Optional<Ranking> search() {
        return search;
    }

    List<String> warnings() {
        return search.flatMap(Ranking::warning).stream().toList();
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
        if (search.isPresent() && filter().isEmpty() && keepsOrderOf(search.get())) {
            return new Pager(resources.register(hits(search.get())), outputs, text, request.getOffset(), limit);
        }
        List<String> projection = columns.names();
        Dataset source = snapshot.dataset();
        if (search.isPresent()) {
            orderings().forEach(ordering -> columns.read(ordering.getColumn()));
            source = copyOfHits(search.get(), resources);
        } else if (!orderings().isEmpty()) {
            checkSortFits(limit);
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

    private Batches hits(Ranking found) throws IOException {
        columns.read(new TColumnRef(List.of(found.rankColumn())));
        if (!allowance.fits(found.mostHits(), columns.fields())) {
            throw tooManyHits();
        }
        return found.hits(columns.names());
    }

    private Dataset copyOfHits(Ranking found, Closer resources) throws IOException {
        filter().ifPresent(columns::readMentioned);
        try (Batches hits = hits(found)) {
            return resources.register(hits.toMemory(allowance.memoryBytes()).orElseThrow(this::tooManyHits));
        }
    }

    private BackendException tooManyHits() {
        return allowance.exceeded("The search's hits", "lower top_k, or select fewer columns");
    }

    /** Lance sorts the keys in memory, and fetches the other columns afterwards. */
    private void checkSortFits(long limit) {
        List<TField> keys = Lists.transform(
                orderings(), ordering -> columns.resolve(ordering.getColumn()).leaf());
        long held = Math.min(snapshot.rows(), LongMath.saturatedAdd(request.getOffset(), limit));
        if (!allowance.fits(held, keys)
                && !allowance.fits(filter().map(snapshot.dataset()::countRows).orElse(held), keys)) {
            throw allowance.exceeded("The sort", "add a LIMIT or a filter");
        }
    }

    private Optional<String> filter() {
        return Stream.concat(
                        Stream.ofNullable(request.getFilter()), search.stream().flatMap(Ranking::conditions))
                .reduce((left, right) -> "(" + left + ") AND (" + right + ")");
    }

    private List<TOrdering> orderings() {
        if (request.getOrder_bySize() > 0) {
            return request.getOrder_by();
        }
        return search.filter(found -> !found.isOrdered()).map(QueryPlan::bestFirst).stream()
                .toList();
    }

    private boolean keepsOrderOf(Ranking found) {
        TOrdering best = bestFirst(found);
        return found.isOrdered()
                && orderings().stream()
                        .allMatch(ordering -> ordering.isAscending() == best.isAscending()
                                && ordering.getColumn().equals(best.getColumn()));
    }

    private static TOrdering bestFirst(Ranking found) {
        String rank = found.rankColumn();
        return new TOrdering(new TColumnRef(List.of(rank)), rank.equals(Columns.DISTANCE), false);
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
