package io.squire.fe.query;

import io.squire.fe.FeCore;
import io.squire.fe.sql.Query;
import java.time.Clock;
import java.util.List;
import java.util.Optional;

/** Runs SELECT and EXPLAIN in the cheapest place that can: here, in one Lance scan, or in a backend's engine. Thread-safe. */
public final class Queries {

    private final FeCore core;
    private final Clock clock;

    public Queries(FeCore core, Clock clock) {
        this.core = core;
        this.clock = clock;
    }

    public void select(Query query, QueryContext context) {
        run(TopK.settled(query), context, false);
    }

    public void explain(Query query, QueryContext context) {
        run(TopK.settled(query), context, true);
    }

    private void run(Query query, QueryContext context, boolean explain) {
        StatementTables tables =
                new StatementTables(core.metadata(), core.state().kept(), context);
        if (!query.isPlain() || !runWithoutEngine(query, tables, context, explain)) {
            new EngineQuery(core, clock, context, tables).run(query, explain);
        }
    }

    /** False if the query needs the engine; the client has then been sent nothing. */
    private boolean runWithoutEngine(Query query, StatementTables tables, QueryContext context, boolean explain) {
        Optional<Listing> listing = tables.listing(query);
        if (!(listing.isPresent() ? ListingQuery.accepts(query) : ScanPlan.accepts(query))) {
            return false;
        }
        if (listing.isPresent()) {
            local(listing.get(), query, context, explain);
            return true;
        }
        try {
            new TableQuery(
                            core,
                            clock,
                            context,
                            query,
                            tables.scan(query.source().orElseThrow()),
                            explain)
                    .run();
            return true;
        } catch (BeyondLanceException e) {
            return false;
        }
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
