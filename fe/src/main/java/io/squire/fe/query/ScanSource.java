package io.squire.fe.query;

import com.google.common.collect.ImmutableList;
import io.squire.common.Spelling;
import io.squire.fe.catalog.Metadata;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.error.SqlException;
import io.squire.fe.expr.TableScope;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Query;
import io.squire.fe.state.KeptIndexes;
import io.squire.fe.state.TableName;
import io.squire.thrift.TField;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TTypeKind;
import io.squire.thrift.TVersionSelector;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a query reads on a backend: a table at some version, or a search of one. */
final class ScanSource {
    private static final ImmutableList<Search> SEARCHES = ImmutableList.of(new VectorSearch(), new TextSearch());

    /** No top-level column of a table has it. */
    private static final int RANK_ID = -1;

    private final QueryContext context;
    private final KeptIndexes kept;
    private final TableName table;
    private final Optional<String> alias;
    private final Optional<TVersionSelector> version;
    private final Arguments arguments;
    private final Optional<Search> search;

    private ScanSource(
            KeptIndexes kept,
            QueryContext context,
            Name table,
            Optional<String> alias,
            Arguments arguments,
            Optional<Search> search) {
        this.kept = kept;
        this.context = context;
        this.table = context.table(table);
        this.alias = alias;
        this.version = TimeTravel.of(arguments, context.environment().zone());
        this.arguments = arguments;
        this.search = search;
    }

    /** Reads no metadata. The arguments of a search are checked later, against a schema. */
    static ScanSource of(Query.Source source, KeptIndexes kept, QueryContext context) {
        if (source instanceof Query.Table table) {
            Arguments travel = new Arguments("Time travel", table.travel(), TimeTravel.KEYS);
            return new ScanSource(kept, context, table.name(), table.alias(), travel, Optional.empty());
        }
        Query.TableFunction call = (Query.TableFunction) source;
        Search search = search(call.function());
        Arguments arguments = new Arguments(search.name(), call.arguments(), search.keys());
        return new ScanSource(kept, context, arguments.table(), call.alias(), arguments, Optional.of(search));
    }

    /** Whether it is the column that a search adds. */
    static boolean isRank(TField column) {
        return column.getId() == RANK_ID;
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
        return new TableScope(
                search.map(function -> ranked(snapshot.fields(), function)).orElse(snapshot.fields()),
                alias.map(List::of).orElse(List.of(table.catalog(), table.database(), table.table())));
    }

    /** Adds what names the source. The caller sets the columns, filter, order and limits; {@link Scan} the rest. */
    TScanRequest complete(TScanRequest request, TableSnapshot snapshot) {
        search.ifPresent(function -> function.plan(arguments, snapshot.fields(), context.environment(), request));
        version.ifPresent(request::setVersion);
        // An earlier version may hold another index of the name.
        if (request.isSetSearch() && version.isEmpty()) {
            kept.searchSettings(snapshot.uri()).forEach(request.getSearch()::putToTuned);
        }
        return request.setDataset(snapshot.location())
                .setAddress(snapshot.address())
                .setSchema_fingerprint(snapshot.schemaFingerprint());
    }

    private static Search search(String function) {
        for (Search search : SEARCHES) {
            if (search.name().equals(function)) {
                return search;
            }
        }
        List<String> known = Stream.concat(SEARCHES.stream().map(Search::name), Stream.of(IndexListings.ENTRIES))
                .toList();
        throw SqlException.generic("Unknown table function '" + function + "'" + Spelling.suggestion(function, known));
    }

    private static List<TField> ranked(List<TField> fields, Search search) {
        String rank = search.rankColumn();
        if (fields.stream().anyMatch(field -> field.getName().equalsIgnoreCase(rank))) {
            throw SqlException.generic(search.name() + ": the table has a column " + rank + " of its own; rename it");
        }
        return ImmutableList.<TField>builder()
                .addAll(fields)
                .add(new TField(RANK_ID, rank, true, TTypeKind.FLOAT, "float", "float32"))
                .build();
    }
}
