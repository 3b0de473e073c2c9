package io.squire.fe.session;

import io.squire.fe.audit.Caller;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Environment;
import io.squire.fe.query.ListingQuery;
import io.squire.fe.query.StatementContext;
import io.squire.fe.result.Listing;
import io.squire.fe.result.RowSink;
import io.squire.fe.schema.InformationSchema;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.RowFilter;
import io.squire.fe.state.Account;
import io.squire.fe.state.Privilege;
import io.squire.fe.state.Scope;
import io.squire.fe.state.TableName;
import io.squire.fe.time.Budget;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * One statement while it runs.
 *
 * @param user the account as it was when the statement began
 * @param confirmedUser the account once this frontend has caught up with the leader
 */
record Execution(
        SessionState state,
        Warnings warnings,
        Caller caller,
        Account user,
        Supplier<Account> confirmedUser,
        InformationSchema system,
        StatementTrace trace,
        QuerySlot slot,
        boolean analyzes,
        RowSink rows)
        implements StatementContext {

    @Override
    public Environment environment() {
        return state;
    }

    @Override
    public Budget budget() {
        return caller.budget();
    }

    @Override
    public StatementContext sendingTo(RowSink other) {
        return new Execution(state, warnings, caller, user, confirmedUser, system, trace, slot, analyzes, other);
    }

    /** The same, for EXPLAIN ANALYZE. */
    Execution analyzing() {
        return new Execution(state, warnings, caller, user, confirmedUser, system, trace, slot, true, rows);
    }

    @Override
    public String userName() {
        return user.name();
    }

    @Override
    public void admit() {
        slot.take(user);
    }

    /** Checks a privilege on a table that the statement works on, and notes the table for the query log. */
    void require(Privilege privilege, TableName table) {
        trace.noteTable(table);
        user.require(privilege, Scope.of(table));
    }

    @Override
    public TableName table(Name name) {
        Account reader = confirmedUser.get();
        TableName table = state.table(name);
        trace.noteTable(table);
        reader.require(Privilege.SELECT, Scope.of(table));
        return table;
    }

    @Override
    public TableName browsedTable(Name name) {
        Account reader = confirmedUser.get();
        TableName table = state.table(name);
        try {
            reader.require(Privilege.SHOW, Scope.of(table));
        } catch (SqlException denial) {
            // Doris gives this refusal no number of its own.
            throw new SqlException(ErrorCode.GENERIC, denial.getMessage(), denial);
        }
        return table;
    }

    @Override
    public Optional<Listing> systemTable(Name name, Optional<Expression> where) {
        Account reader = confirmedUser.get();
        if (state.current().isEmpty()
                && name.size() == 2
                && name.parts().get(0).equalsIgnoreCase(InformationSchema.NAME)) {
            return Optional.of(system.read(name.last(), reader, where, this));
        }
        TableName table = state.table(name);
        if (!SessionState.Database.of(table).isSystem()) {
            return Optional.empty();
        }
        reader.requireSight(Scope.of(table.catalog()));
        return Optional.of(system.read(table.catalog(), table.table(), reader, where, this));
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
