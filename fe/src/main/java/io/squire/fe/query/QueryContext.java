package io.squire.fe.query;

import io.squire.fe.catalog.TableName;
import io.squire.fe.mysql.RowSink;
import io.squire.fe.sql.Name;
import io.squire.fe.time.Budget;

/** What a query gets from the statement that runs it. */
public interface QueryContext {
    Environment environment();

    Budget budget();

    RowSink rows();

    /** Completes a name with the current catalog and database. */
    TableName table(Name name);

    void warn(String message);
}
