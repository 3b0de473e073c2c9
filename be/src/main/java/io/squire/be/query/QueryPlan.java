package io.squire.be.query;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.io.Closer;
import com.google.common.math.LongMath;
import com.google.common.primitives.Longs;
import io.squire.be.dataset.Addresses;
import io.squire.be.dataset.Batches;
import io.squire.be.dataset.Cells;
import io.squire.be.dataset.FilterLimits;
import io.squire.be.dataset.FilteredRead;
import io.squire.be.dataset.NestedColumns;
import io.squire.be.dataset.PassingRows;
import io.squire.be.dataset.Rows;
import io.squire.be.dataset.Snapshot;
import io.squire.be.dataset.Widths;
import io.squire.be.dataset.WithRowIds;
import io.squire.be.engine.Engine;
import io.squire.be.error.BackendException;
import io.squire.be.search.Hits;
import io.squire.be.search.Prefilter;
import io.squire.be.search.QueryContext;
import io.squire.be.search.Search;
import io.squire.be.train.Share;
import io.squire.common.Messages;
import io.squire.common.index.FieldPath;
import io.squire.common.plan.Filter;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TField;
import io.squire.thrift.TOrdering;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TTypeKind;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.UInt8Vector;
import org.lance.Dataset;
import org.lance.ipc.ColumnOrdering;
import org.lance.ipc.ScanOptions;

/**
 * Turns a request into Lance reads. A search whose hits must be filtered or sorted again has the columns for that
 * copied to memory first, where their rank is a column like any other.
 */
final class QueryPlan {
    private static final int BATCH_ROWS = 1024;
    private static final int SAMPLE_ROWS = 64;
    private static final long UNPACED_BYTES = 8 << 20;
    private static final long ENGINE_BATCH_BYTES = 8 << 20;
    private static final long WIDE_BYTES = 1024;

    private final Snapshot snapshot;
    private final TScanRequest request;
    private final List<String> added;
    private final Columns columns;
    private final QueryContext context;
    private final Optional<Search> search;
    private final Optional<Filter> filter;
    private final Optional<FilteredRead> filtered;
    private final List<String> warnings = new ArrayList<>();

    /** @param toSkip what is left of the offset */
    private record Scanned(Rows rows, long toSkip) {}

    QueryPlan(Snapshot snapshot, TScanRequest request, Optional<Prefilter.Passing> searchFilter, QueryContext context)
            throws IOException {
        if (request.getOffset() < 0 || request.getLimit() < 0) {
            throw BackendException.invalid("LIMIT and OFFSET cannot be negative");
        }
        this.snapshot = snapshot;
        this.request = request;
        this.context = context;
        this.search =
                Search.of(snapshot, request, new Columns(snapshot.schema(), List.of())::resolve, searchFilter, context);
        this.added = new ArrayList<>(request.isSetRow_ids() ? List.of(WithRowIds.COLUMN) : List.of());
        search.ifPresent(found -> added.addAll(found.ranks().columns().keySet()));
        this.columns = new Columns(snapshot.schema(), added);
        this.filter = Filter.fromWire(request.getFilter(), request.getPredicate(), columns.available());
        filter.map(Filter::sql).ifPresent(FilterLimits::check);
        this.filtered = filter.isPresent() && search.isEmpty()
                ? Optional.of(new FilteredRead(snapshot, filter.get()))
                : Optional.empty();
    }

    Optional<Search> search() {
        return search;
    }

    /** The filter of a query without a search. */
    Optional<FilteredRead> filtered() {
        return filtered;
    }

    /** Complete once the read has begun. */
    List<String> warnings() {
        return Stream.of(search.map(Search::warnings), filtered.map(FilteredRead::warnings), Optional.of(warnings))
                .flatMap(Optional::stream)
                .flatMap(List::stream)
                .toList();
    }

    long count(Closer resources) throws IOException {
        if (search.isEmpty()) {
            return filtered.isPresent() ? filtered.get().count() : snapshot.rows();
        }
        return request.isSetFilter()
                ? copyOfHits(search.get(), hits(search.get()), resources).countRows(request.getFilter())
                : search.get().hits().size();
    }

    Pager pages(Closer resources) throws IOException {
        List<Columns.Output> outputs = outputs();
        ZoneId zone = zone();
        if (takesHitsAsRanked()) {
            Hits hits = hits(search.get());
            Optional<Cells> resident = resident(search.get(), hits, resources);
            return new Pager(
                    resident.isPresent() ? resident.get() : withRowIds(fetched(search.get(), hits), resources),
                    outputs,
                    zone,
                    request.getOffset(),
                    limit());
        }
        Scanned scanned = scan(resources, true);
        return new Pager(scanned.rows(), outputs, zone, scanned.toSkip(), limit());
    }

    /** For a request of whole, distinct columns without limits. */
    Engine.Input input(Closer resources) throws IOException {
        List<TField> fields =
                outputs().stream().map(output -> output.path().leaf()).toList();
        Rows rows = takesHitsAsRanked()
                ? withRowIds(fetched(search.get(), hits(search.get())), resources)
                : scan(resources, false).rows();
        return new Engine.Input(rows, fields, mostRows());
    }

    private List<Columns.Output> outputs() {
        return request.getColumns().stream().map(columns::read).toList();
    }

    private boolean takesHitsAsRanked() {
        return search.isPresent() && !request.isSetFilter() && keepsOrderOf(search.get());
    }

    private long limit() {
        return request.isSetLimit() ? request.getLimit() : Long.MAX_VALUE;
    }

    private long mostRows() {
        return search.map(Search::mostHits).orElseGet(snapshot::rows);
    }

    /** @param paged false if the engine will take the rows, in whole batches */
    private Scanned scan(Closer resources, boolean paged) throws IOException {
        long limit = limit();
        long width = 1 + Widths.atMost(snapshot.layout(), columns.fields());
        if (search.isPresent()) {
            return new Scanned(withRowIds(reordered(search.get(), resources), resources), 0);
        }
        if (!orderings().isEmpty()) {
            List<FieldPath> keys =
                    new ArrayList<>(Lists.transform(orderings(), key -> columns.resolve(key.getColumn())));
            filtered.ifPresent(read -> keys.addAll(read.columns()));
            snapshot.nested().requireScannable(keys);
        }
        if (needsTake() || needsPacing(width, limit, paged)) {
            Batches paced = Batches.ranked(
                    snapshot,
                    orderings().isEmpty()
                            ? new PassingRows(snapshot, filtered, request.getOffset(), limit, context::check)
                            : sorted(),
                    Map.of(),
                    columns.fields(),
                    columns.positionOfRowId() >= 0,
                    paged ? Pager.PAGE_BYTES : ENGINE_BATCH_BYTES);
            return new Scanned(withRowIds(paced, resources), 0);
        }
        List<String> projection = columns.names();
        ScanOptions.Builder options = new ScanOptions.Builder()
                .batchSize(Longs.constrainToRange(Pager.PAGE_BYTES / width, 1, BATCH_ROWS))
                .columns(projection)
                // Lance needs something to return, and addresses to fetch columns after a sort.
                .withRowAddress(projection.isEmpty() || !orderings().isEmpty() || request.isSetRow_ids());
        if (!orderings().isEmpty()) {
            options.setColumnOrderings(orderings().stream().map(this::ordering).toList());
        }
        // Lance 7 counts rows towards a limit before it has applied the whole filter, unless a sort lies between.
        boolean lanceLimits = !request.isSetFilter() || !orderings().isEmpty();
        return new Scanned(
                withRowIds(read(lanceLimits ? limited(options) : options), resources),
                lanceLimits ? 0 : request.getOffset());
    }

    /** Whether a scan that returned the columns itself could misread them. */
    private boolean needsTake() throws IOException {
        boolean fetchesLate = request.isSetFilter() || !orderings().isEmpty();
        for (TField column : columns.fields()) {
            if ((fetchesLate && NestedColumns.hasParts(column))
                    || snapshot.nested().needsTake(column)) {
                return true;
            }
        }
        return false;
    }

    /** The hits that pass the filter, in the request's order and within its limits. */
    private Batches reordered(Search found, Closer resources) throws IOException {
        Hits hits = hits(found);
        ScanOptions.Builder options =
                new ScanOptions.Builder().columns(List.of()).withRowAddress(true);
        if (request.isSetFilter()) {
            options.filter(request.getFilter());
        }
        if (!orderings().isEmpty()) {
            options.setColumnOrderings(orderings().stream().map(this::ordering).toList());
        }
        int[] places = LongStream.of(addresses(Batches.scan(copyOfHits(found, hits, resources), options)))
                .skip(request.getOffset())
                .limit(limit())
                .mapToInt(Math::toIntExact)
                .toArray();
        Map<String, float[]> ranks = new HashMap<>();
        ranks(found, hits).forEach((name, all) -> {
            float[] some = new float[places.length];
            IntStream.range(0, places.length).forEach(i -> some[i] = all[places[i]]);
            ranks.put(name, some);
        });
        return Batches.ranked(
                snapshot,
                Addresses.of(IntStream.of(places)
                        .mapToLong(place -> hits.addresses()[place])
                        .toArray()),
                ranks,
                columns.fields(),
                columns.positionOfRowId() >= 0,
                Pager.PAGE_BYTES);
    }

    /** Lance adds the offset and the limit, and sizes its sort by the sum. */
    private ScanOptions.Builder limited(ScanOptions.Builder options) {
        return request.isSetLimit() || request.getOffset() > 0
                ? options.offset(Math.min(request.getOffset(), mostRows()))
                        .limit(Math.max(1, Math.min(limit(), mostRows())))
                : options;
    }

    /** Lance's scans read far ahead, and hold that for as long as a client pauses. The engine takes narrow rows as fast as they come. */
    private boolean needsPacing(long width, long limit, boolean paged) {
        long rows = request.isSetFilter() && limit > BATCH_ROWS ? snapshot.rows() : Math.min(limit, snapshot.rows());
        return rows > UNPACED_BYTES / width
                && (paged || width > WIDE_BYTES)
                && columns.fields().stream()
                        .noneMatch(column -> column.getName().isEmpty());
    }

    /** Left to fetch the columns after its sort, Lance would fetch those of all rows at once. */
    private Addresses sorted() throws IOException {
        ScanOptions.Builder options = new ScanOptions.Builder()
                .columns(List.of())
                .withRowAddress(true)
                .setColumnOrderings(orderings().stream().map(this::ordering).toList());

        return Addresses.of(addresses(read(limited(options))));
    }

    private long[] addresses(Batches batches) throws IOException {
        LongStream.Builder addresses = LongStream.builder();
        try (batches) {
            while (batches.next()) {
                context.check();
                UInt8Vector some = batches.addresses();
                IntStream.range(0, batches.rows()).mapToLong(some::get).forEach(addresses);
            }
        }
        return addresses.build().toArray();
    }

    private Rows withRowIds(Batches batches, Closer resources) {
        Batches source = resources.register(batches);
        int position = columns.positionOfRowId();
        return position < 0
                ? source
                : resources.register(new WithRowIds(snapshot, source, position, request.getRow_ids()));
    }

    private Batches read(ScanOptions.Builder options) throws IOException {
        if (!orderings().isEmpty()) {
            checkSortFits();
        }
        return filtered.isPresent() ? filtered.get().rows(options) : Batches.scan(snapshot.unindexed(), options);
    }

    private Hits hits(Search found) throws IOException {
        columns.read(new TColumnRef(List.of(found.ranks().first())));
        // Few rows may match a text, but every row has a distance.
        if (request.isSetSearch() && !context.fits(found.mostHits(), columns.fields())) {
            throw tooManyHits();
        }
        Hits hits = found.hits();
        if (!context.fits(hits.size(), columns.fields())) {
            throw tooManyHits();
        }
        return hits;
    }

    private Batches fetched(Search found, Hits hits) throws IOException {
        return Batches.ranked(
                snapshot,
                Addresses.of(hits.addresses()),
                ranks(found, hits),
                columns.fields(),
                columns.positionOfRowId() >= 0,
                Pager.PAGE_BYTES);
    }

    private Optional<Cells> resident(Search found, Hits hits, Closer resources) throws IOException {
        Optional<ResidentHits> held = ResidentHits.of(
                        snapshot,
                        hits.addresses(),
                        ranks(found, hits),
                        columns.fields(),
                        context.resident(),
                        Share.of(request.getShare()))
                .map(resources::register);
        if (held.isPresent() && columns.positionOfRowId() >= 0) {
            held.get().addRowIds(snapshot, columns.positionOfRowId(), request.getRow_ids());
        }
        return held.map(Cells.class::cast);
    }

    private static Map<String, float[]> ranks(Search found, Hits hits) {
        return ImmutableMap.copyOf(Maps.transformValues(found.ranks().columns(), ranks -> ranks.apply(hits)));
    }

    /** With the columns that the filter and the order need. */
    private Dataset copyOfHits(Search found, Hits all, Closer resources) throws IOException {
        Columns keys = new Columns(snapshot.schema(), added);
        keys.read(new TColumnRef(List.of(found.ranks().first())));
        orderings().forEach(ordering -> keys.read(ordering.getColumn()));
        filter.ifPresent(keys::readFor);
        Dataset copy;
        try (Batches hits = Batches.ranked(
                snapshot, Addresses.of(all.addresses()), ranks(found, all), keys.fields(), false, Pager.PAGE_BYTES)) {
            copy = resources.register(hits.toMemory(context.memoryBytes()).orElseThrow(this::tooManyHits));
        }
        if (filter.isPresent()
                && snapshot.schema().stream().anyMatch(field -> filter.get().reads(List.of(field.getName())))) {
            long removed = copy.countRows() - copy.countRows(filter.get().sql());
            if (removed > 0) {
                warnings.add(
                        "WHERE removed %d of the search's %d hits, as it runs after the search; to search among the rows that pass it, give it as \"filter\""
                                .formatted(removed, copy.countRows()));
            }
        }
        return copy;
    }

    private BackendException tooManyHits() {
        return context.exceeded("The search's hits", "lower top_k, or select fewer columns");
    }

    /** Lance sorts the keys in memory, and fetches the other columns afterwards. */
    private void checkSortFits() throws IOException {
        List<TField> keys = Lists.transform(
                orderings(), ordering -> columns.resolve(ordering.getColumn()).leaf());
        long fitting = context.memoryBytes() / (Long.BYTES + Widths.atMost(snapshot.layout(), keys));
        long held = Math.min(snapshot.rows(), LongMath.saturatedAdd(request.getOffset(), limit()));
        if (held > fitting) {
            fitting = context.memoryBytes() / (Long.BYTES + sampledWidth());
        }
        if (held > fitting && !(filtered.isPresent() && filtered.get().count() <= fitting)) {
            // The frontend then turns to the engine, which spills.
            throw new BackendException(
                    TStatusCode.MEM_LIMIT_EXCEEDED,
                    Messages.of(context.exceeded("The sort", "add a LIMIT or a filter")));
        }
    }

    /** Of the keys of the sort, going by the table's first rows. */
    private long sampledWidth() throws IOException {
        long[] first = new PassingRows(snapshot, Optional.empty(), 0, SAMPLE_ROWS, context::check).next(SAMPLE_ROWS);
        List<FieldPath> keys = orderings().stream()
                .map(ordering -> columns.resolve(ordering.getColumn()))
                .distinct()
                .toList();
        long bytes = 0;
        for (FieldPath key : keys) {
            try (Batches sample = Batches.take(snapshot, first, List.of(key))) {
                bytes += sample.next() ? sample.column(0).getBufferSize() : 0;
            }
        }
        return bytes / Math.max(1, first.length);
    }

    private List<TOrdering> orderings() {
        return request.isSetOrder_by() ? request.getOrder_by() : List.of();
    }

    private boolean keepsOrderOf(Search found) {
        return orderings().stream()
                .allMatch(ordering -> ordering.isAscending() == found.ranks().ascending()
                        && ordering.getColumn()
                                .getPath()
                                .equals(List.of(found.ranks().first())));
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
