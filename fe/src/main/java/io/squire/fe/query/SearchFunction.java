package io.squire.fe.query;

import io.squire.fe.expr.TableScope;
import io.squire.thrift.TScanRequest;
import java.util.List;

/** A table function that ranks the rows of a table. */
interface SearchFunction {
    String name();

    List<String> keys();

    /** The columns that the function adds to the table's. */
    List<String> rankColumns();

    /** Checks the arguments against the table's columns, and puts the search into the request. */
    void plan(Arguments arguments, TableScope table, SearchOptions options, TScanRequest request);
}
