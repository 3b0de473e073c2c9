package io.squire.fe.query;

import io.squire.fe.expr.Environment;
import io.squire.fe.result.Listing;
import io.squire.fe.result.RowSink;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Name;
import io.squire.fe.state.TableName;
import io.squire.fe.time.Budget;
import java.util.Optional;

/** What a query gets from the statement that runs it. */
public interface StatementContext {
    Environment environment();

    Budget budget();

    RowSink rows();

    /** The name of the user who runs it. */
    String userName();

    /** Whether an explained query is also run and measured. */
    boolean analyzes();

    /** The same, for a query whose result is not the statement's. */
    StatementContext sendingTo(RowSink rows);

    /** Completes a name with the current catalog and database, and checks that the user may read the table's rows. */
    TableName table(Name name);

    /** The same, for reading only what the table's schema and indexes are. */
    TableName browsedTable(Name name);

    /**
     * The rows of a table of information_schema; empty if the name means anything else.
     *
     * @param where only spares work: the caller still has to apply it, and passes none if it may name other tables
     */
    Optional<Listing> systemTable(Name name, Optional<Expression> where);

    void warn(String message);

    /** Counts the statement among its user's running queries, or refuses it. Comes before a backend is asked for rows. */
    void admit();
}
