package io.squire.fe.session;

import io.squire.fe.audit.Caller;
import io.squire.fe.catalog.TableName;
import io.squire.fe.mysql.RowSink;
import io.squire.fe.query.Environment;
import io.squire.fe.query.Listing;
import io.squire.fe.query.ListingQuery;
import io.squire.fe.query.QueryContext;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.RowFilter;
import io.squire.fe.time.Budget;
import java.util.Optional;

/** One statement while it runs. */
record Execution(SessionState state, Warnings warnings, Caller caller, RowSink rows) implements QueryContext {
    @Override
    public Environment environment() {
        return state;
    }

    @Override
    public Budget budget() {
        return caller.budget();
    }

    @Override
    public TableName table(Name name) {
        return state.table(name);
    }

    @Override
    public Optional<Listing> systemTable(Name name, Optional<Expression> where) {
        return Optional.empty();
    }

    @Override
    public void warn(String message) {
        warnings.warn(message);
    }

    void show(Listing listing) {
        listing.send(rows);
    }

    void show(Listing listing, RowFilter filter) {
        show(ListingQuery.filter(listing, filter, state, budget()));
    }
}
