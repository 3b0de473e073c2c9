package io.squire.fe.query;

import io.squire.fe.expr.Environment;
import io.squire.thrift.TField;
import io.squire.thrift.TScanRequest;
import java.util.List;

/** A table function that ranks the rows of a table. */
interface Search {
    String name();

    List<String> keys();

    /** The column that the function adds to the table's. */
    String rankColumn();

    /** Checks the arguments against the table's columns, and puts the search into the request. */
    void plan(Arguments arguments, List<TField> fields, Environment environment, TScanRequest request);
}
