package io.squire.fe.query;

import io.squire.fe.FeCore;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Query;
import java.time.Clock;
import java.util.List;
import java.util.Optional;

/** Runs SELECT and EXPLAIN: on a backend if they read a table, and here otherwise. Thread-safe. */
public final class Queries {
    private static final Listing ONE_EMPTY_ROW = new Listing(List.of(), List.of(List.of()));

    private final FeCore core;
    private final Clock clock;

    public Queries(FeCore core, Clock clock) {
        this.core = core;
        this.clock = clock;
    }

    public void select(Query query, QueryContext context) {
        run(query, context, false);
    }

    public void explain(Query query, QueryContext context) {
        run(query, context, true);
    }

    private void run(Query query, QueryContext context, boolean explain) {
        Query.Source source = query.source().orElse(null);
        Optional<Listing> system = source instanceof Query.Table named
                ? context.systemTable(named.name(), query.selection().where())
                : Optional.empty();
        if (system.isPresent()) {
            local(system.get(), query, context, explain);
        } else if (source == null || isDual(source)) {
            local(ONE_EMPTY_ROW, query, context, explain);
        } else if (source instanceof Query.TableFunction call && call.function().equals(IndexListings.ENTRIES)) {
            Name table = new Arguments(call.function(), call.arguments(), List.of("table")).table();
            local(
                    IndexListings.entries(core.metadata().withIndexes(context.browsedTable(table), context.budget())),
                    query,
                    context,
                    explain);
        } else {
            new TableQuery(core, clock, context, query, ScanSource.of(source, context), explain).run();
        }
    }

    private static boolean isDual(Query.Source source) {
        return source instanceof Query.Table table && table.name().toString().equalsIgnoreCase("dual");
    }

    private static void local(Listing input, Query query, QueryContext context, boolean explain) {
        Listing result = ListingQuery.select(input, query, context.environment(), context.budget());
        (explain
                        ? Listing.ofText(
                                List.of("Explain String"),
                                List.of(List.of("Evaluated on the frontend; reads no rows of a table")))
                        : result)
                .send(context.rows());
    }
}
