package io.squire.fe.query;

import io.squire.fe.catalog.Metadata;
import io.squire.fe.expr.Expressions;
import io.squire.fe.result.Listing;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Query;
import io.squire.fe.state.KeptIndexes;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;

/** What the FROM clauses of one statement name. Each is looked up once, however often the statement is planned. */
final class StatementTables {
    private static final Listing ONE_EMPTY_ROW = new Listing(List.of(), List.of(List.of()));

    private final Metadata metadata;
    private final KeptIndexes kept;
    private final StatementContext context;
    private final SubqueryValues subqueries;
    private final IdentityHashMap<Query.Source, Optional<Listing>> listings = new IdentityHashMap<>();
    private final IdentityHashMap<Query.Source, ScanSource> scans = new IdentityHashMap<>();

    StatementTables(Metadata metadata, KeptIndexes kept, Queries queries, StatementContext context) {
        this.subqueries = new SubqueryValues(queries, context);
        this.kept = kept;
        this.metadata = metadata;
        this.context = context;
    }

    /** The rows of a plain query's source, if the frontend holds them. */
    Optional<Listing> listing(Query query) {
        return query.source()
                .map(source -> listing(source, query.selection().where()))
                .orElse(Optional.of(ONE_EMPTY_ROW));
    }

    Optional<Listing> listing(Query.Source source, Optional<Expression> where) {
        return listings.computeIfAbsent(source, key -> read(source, where));
    }

    SubqueryValues subqueries() {
        return subqueries;
    }

    /** For a source that is no listing. */
    ScanSource scan(Query.Source source) {
        return scans.computeIfAbsent(source, key -> ScanSource.of(source, kept, context));
    }

    private Optional<Listing> read(Query.Source source, Optional<Expression> where) {
        if (source instanceof Query.Table table) {
            return table.name().toString().equalsIgnoreCase("dual")
                    ? Optional.of(ONE_EMPTY_ROW)
                    : context.systemTable(table.name(), where.filter(condition -> !Expressions.hasSubquery(condition)));
        }
        if (source instanceof Query.TableFunction call && call.function().equals(IndexListings.ENTRIES)) {
            Name table =
                    new Arguments(call.function(), call.arguments(), List.of("table"), context.environment()).table();
            return Optional.of(
                    IndexListings.entries(metadata.forIndexListing(context.browsedTable(table), context.budget())));
        }
        return Optional.empty();
    }
}
