package io.squire.fe.query;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.squire.common.Spelling;
import io.squire.common.config.ValueType;
import io.squire.common.index.FieldPath;
import io.squire.common.plan.Filter;
import io.squire.common.plan.QueryBatch;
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
import io.squire.thrift.TTypeKind;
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
    static final String ROW_ID = "_rowid";

    /** Those that a table takes, as every search does. */
    static final ImmutableList<String> KEYS = ImmutableList.<String>builder()
            .addAll(TimeTravel.KEYS)
            .add("with_row_id")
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
    private final boolean withRowId;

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
        this.withRowId = arguments.get("with_row_id", ValueType.bool()).orElse(false);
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
        SearchFunction search = search(call.function());
        Arguments arguments = new Arguments(search.name(), call.arguments(), search.keys(), context.environment());
        return new ScanSource(kept, context, arguments.table(), call.alias(), arguments, Optional.of(search));
    }

    /** Whether it is one that a search adds, or the row id. */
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
        if (withRowId) {
            fields.add(new TField(ADDED_ID, ROW_ID, true, TTypeKind.LARGEINT, "largeint", "uint<64>")
                    .setLogical_type("uint64"));
        }
        return new TableScope(fields, qualifier());
    }

    /** Whether Lance can filter and sort the source's rows by these values. Row ids are added after it. */
    boolean leavesToLance(Collection<Expression> values) {
        return !withRowId
                || values.stream()
                        .flatMap(value -> Expressions.flatten(value).stream())
                        .noneMatch(part -> search.isPresent()
                                || (part instanceof Expression.ColumnName column
                                        && column.name().last().equalsIgnoreCase(ROW_ID)));
    }

    /**
     * Adds what names the source. The caller sets the columns, filter, order and limits; {@link Scan} the rest.
     *
     * @param engine compiles a query
     */
    TScanRequest complete(TScanRequest request, TableSnapshot snapshot, Function<Query, TEngineRequest> engine) {
        if (search.isPresent()) {
            TableScope stored = new TableScope(snapshot.fields(), qualifier());
            Optional<Expression> condition = arguments.condition("filter");
            Optional<Filter> filter =
                    condition.flatMap(given -> LanceFilter.exact(given, stored, context.environment()));
            search.get().plan(arguments, stored, SearchOptions.of(arguments, filter), request);
            if (condition.isPresent() && filter.isEmpty()) {
                request.setSearch_filter(arguments.naming("filter", () -> passing(condition.get(), engine)));
            }
        }
        version.ifPresent(request::setVersion);
        // An earlier version may hold another index of the name.
        if (request.isSetSearch() && version.isEmpty()) {
            kept.searchSettings(snapshot.uri()).forEach(request.getSearch()::putToTuned);
        }
        return request.setRow_ids(withRowId ? TRowIds.LANCE : null)
                .setDataset(snapshot.location())
                .setAddress(snapshot.address())
                .setSchema_fingerprint(snapshot.schemaFingerprint());
    }

    /** The query for the addresses of the rows that meet a condition. */
    private TEngineRequest passing(Expression condition, Function<Query, TEngineRequest> engine) {
        if (Expressions.flatten(condition).stream()
                .anyMatch(part -> part instanceof Expression.ColumnName column
                        && column.name().last().equalsIgnoreCase(ROW_ID))) {
            throw SqlException.generic("a search cannot filter by " + ROW_ID + "; use a key of the table");
        }
        List<Property> options = new ArrayList<>(List.of(new Property("with_row_id", "true")));
        TimeTravel.KEYS.forEach(key -> arguments.text(key).ifPresent(value -> options.add(new Property(key, value))));
        Expression address =
                new Expression.Cast(new Expression.ColumnName(Name.of(ROW_ID)), "bigint", List.of(), false);
        TEngineRequest request = engine.apply(new Query(
                List.of(new Query.Value(address, ROW_ID)),
                Optional.of(new Query.Table(Name.of(table.catalog(), table.database(), table.table()), options, alias)),
                new Selection(Optional.of(condition), List.of(), 0, OptionalLong.empty())));
        request.getScans().get(0).setRow_ids(TRowIds.ADDRESSES);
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
