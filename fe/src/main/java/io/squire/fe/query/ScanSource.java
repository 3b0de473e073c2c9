package io.squire.fe.query;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.math.LongMath;
import io.squire.common.Spelling;
import io.squire.common.config.ValueType;
import io.squire.common.index.FieldPath;
import io.squire.common.plan.Filter;
import io.squire.common.plan.QueryBatch;
import io.squire.common.plan.RowColumn;
import io.squire.fe.catalog.Metadata;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Expressions;
import io.squire.fe.expr.LanceFilter;
import io.squire.fe.expr.TableScope;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Property;
import io.squire.fe.sql.Query;
import io.squire.fe.sql.Selection;
import io.squire.fe.state.KeptIndexes;
import io.squire.fe.state.TableName;
import io.squire.thrift.TEngineRequest;
import io.squire.thrift.TField;
import io.squire.thrift.TRowIds;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TVersionSelector;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Stream;

/** What a query reads on a backend: a table at some version, or a search of one. */
final class ScanSource {
    /** Those that a table takes, as every search does. */
    static final ImmutableList<String> KEYS = ImmutableList.<String>builder()
            .addAll(TimeTravel.KEYS)
            .addAll(Lists.transform(List.of(RowColumn.values()), RowColumn::key))
            .build();

    private static final ImmutableList<SearchFunction> SEARCHES = ImmutableList.of(
            new VectorSearchFunction(),
            new BatchVectorSearchFunction(),
            new TextSearchFunction(),
            new HybridSearchFunction(),
            new OrderByDistance());

    /** No top-level column of a table has it. */
    private static final int ADDED_ID = -1;

    private final StatementContext context;
    private final KeptIndexes kept;
    private final TableName table;
    private final Optional<String> alias;
    private final Optional<TVersionSelector> version;
    private final Arguments arguments;
    private final Optional<SearchFunction> search;
    private final List<RowColumn> rowColumns;

    private ScanSource(
            KeptIndexes kept,
            StatementContext context,
            Name table,
            Optional<String> alias,
            Arguments arguments,
            Optional<SearchFunction> search) {
        this.kept = kept;
        this.context = context;
        this.table = context.table(table);
        this.alias = alias;
        this.version = TimeTravel.of(arguments, context.environment().zone());
        this.arguments = arguments;
        this.search = search;
        this.rowColumns = Stream.of(RowColumn.values())
                .filter(kind -> arguments.get(kind.key(), ValueType.bool()).orElse(false))
                .toList();
    }

    /** Reads no metadata. The arguments of a search are checked later, against a schema. */
    static ScanSource of(Query.Source source, KeptIndexes kept, StatementContext context) {
        if (source instanceof Query.Table table) {
            Arguments travel = new Arguments(
                    "Time travel",
                    Lists.transform(table.travel(), given -> Query.Argument.of(given.key(), given.value())),
                    KEYS,
                    context.environment());
            return new ScanSource(kept, context, table.name(), table.alias(), travel, Optional.empty());
        }
        Query.TableFunction call = (Query.TableFunction) source;
        if (call.function().equals(Query.TableFunction.FILTERED)) {
            Arguments arguments = new Arguments(
                    call.function(), call.arguments(), SearchOptions.keysWith(List.of()), context.environment());
            return new ScanSource(kept, context, arguments.table(), call.alias(), arguments, Optional.empty());
        }
        SearchFunction search = search(call.function());
        Arguments arguments = new Arguments(search.name(), call.arguments(), search.keys(), context.environment());
        return new ScanSource(kept, context, arguments.table(), call.alias(), arguments, Optional.of(search));
    }

    /** Whether it is one that a search adds, or one that numbers the rows. */
    static boolean isAdded(TField column) {
        return column.getId() == ADDED_ID;
    }

    TableName table() {
        return table;
    }

    Optional<TVersionSelector> version() {
        return version;
    }

    /** A snapshot that may be out of date. The backend then answers a request planned on it with STALE_SNAPSHOT. */
    Optional<TableSnapshot> cached(Metadata metadata) {
        return version.isPresent() ? Optional.empty() : metadata.cached(table);
    }

    TableSnapshot fresh(Metadata metadata) {
        return version.isPresent()
                ? metadata.at(table, version.get(), context.budget())
                : metadata.latest(table, context.budget());
    }

    /** The columns that the source offers. */
    TableScope scope(TableSnapshot snapshot) {
        List<TField> fields = new ArrayList<>(snapshot.fields());
        search.ifPresent(function -> function.rankColumns().forEach(rank -> {
            if (!FieldPath.matching(fields, List.of(rank)).isEmpty()) {
                throw SqlException.generic(
                        function.name() + ": the table has a column " + rank + " of its own; rename it");
            }
            fields.add(QueryBatch.addedColumn(ADDED_ID, rank));
        }));
        if (arguments.hasPerRow()) {
            fields.add(QueryBatch.addedColumn(ADDED_ID, QueryBatch.INDEX_COLUMN));
        }
        rowColumns.stream()
                .filter(kind -> FieldPath.matching(snapshot.fields(), List.of(kind.column()))
                        .isEmpty())
                .forEach(kind -> fields.add(kind.field(ADDED_ID)));
        return new TableScope(fields, qualifier());
    }

    /** Whether Lance can filter and sort the source's rows by these values. Row ids are added after it. */
    boolean leavesToLance(Collection<Expression> values) {
        return rowColumns.isEmpty()
                || (search.isPresent()
                        ? values.isEmpty()
                        : Expressions.rowColumns(values).isEmpty());
    }

    /**
     * Adds what names the source. The caller sets the columns, filter, order and limits; {@link Scan} the rest.
     *
     * @param engine compiles a query
     * @param subqueries gives the value of an argument that is one
     */
    TScanRequest complete(
            TScanRequest request,
            TableSnapshot snapshot,
            Function<Query, TEngineRequest> engine,
            SubqueryValues subqueries) {
        Optional<Expression> condition = arguments.condition("filter");
        Optional<Filter> filter = Optional.empty();
        if (search.isPresent()) {
            TableScope stored = new TableScope(snapshot.fields(), qualifier());
            filter = condition
                    .filter(given -> Expressions.rowColumns(List.of(given)).isEmpty())
                    .flatMap(given -> LanceFilter.exact(given, stored, context.environment()));
            Arguments constants = arguments.resolved(subqueries::of);
            search.get().plan(constants, stored, SearchOptions.of(constants, filter), request);
        }
        if (condition.isPresent() && filter.isEmpty()) {
            // A scan needs only the first rows that pass, and a search all of them.
            OptionalLong needed = search.isEmpty() && request.isSetLimit()
                    ? OptionalLong.of(LongMath.saturatedAdd(request.getOffset(), request.getLimit()))
                    : OptionalLong.empty();
            request.setSearch_filter(arguments.naming("filter", () -> passing(condition.get(), needed, engine)));
        }

        // An earlier version may hold another index of the name.
        if (request.isSetSearch() && version.isEmpty()) {
            kept.searchSettings(snapshot.uri()).forEach(request.getSearch()::putToTuned);
        }
        return located(request.setRow_ids(rowColumns.contains(RowColumn.ID) ? TRowIds.LANCE : null), snapshot);
    }

    /** Adds only the table and its version. */
    TScanRequest located(TScanRequest request, TableSnapshot snapshot) {
        version.ifPresent(request::setVersion);
        return request.setDataset(snapshot.location())
                .setAddress(snapshot.address())
                .setSchema_fingerprint(snapshot.schemaFingerprint());
    }

    /** The query for the addresses of the rows that meet a condition. */
    private TEngineRequest passing(Expression condition, OptionalLong limit, Function<Query, TEngineRequest> engine) {
        Expression address = new Expression.Cast(
                new Expression.ColumnName(Name.of(RowColumn.ADDRESS.column())), "bigint", List.of(), false);
        List<Property> options = new ArrayList<>();
        Expressions.rowColumns(List.of(address, condition))
                .forEach(kind -> options.add(new Property(kind.key(), "true")));
        TimeTravel.KEYS.forEach(key -> arguments.text(key).ifPresent(value -> options.add(new Property(key, value))));
        TEngineRequest request = engine.apply(new Query(
                List.of(new Query.Value(address, RowColumn.ADDRESS.column())),
                Optional.of(new Query.Table(Name.of(table.catalog(), table.database(), table.table()), options, alias)),
                new Selection(Optional.of(condition), List.of(), 0, limit)));
        request.unsetExplain();
        return request.setScan_id("").setDeadline_ms(0);
    }

    private List<String> qualifier() {
        return alias.map(List::of).orElse(List.of(table.catalog(), table.database(), table.table()));
    }

    private static SearchFunction search(String function) {
        for (SearchFunction search : SEARCHES) {
            if (search.name().equals(function)) {
                return search;
            }
        }
        List<String> known = Stream.concat(
                        SEARCHES.stream().map(SearchFunction::name).filter(name -> !name.equals(OrderByDistance.NAME)),
                        Stream.of(IndexListings.ENTRIES))
                .toList();
        throw SqlException.generic("Unknown table function '" + function + "'" + Spelling.suggestion(function, known));
    }
}
