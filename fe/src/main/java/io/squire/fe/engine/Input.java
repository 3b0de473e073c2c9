package io.squire.fe.engine;

import io.squire.common.plan.Filter;
import io.squire.fe.result.Listing;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Query;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TField;
import io.squire.thrift.TScanRequest;
import java.util.List;
import java.util.Optional;

/** A table, search or listing that a query reads. */
public sealed interface Input {
    /** What may stand before a column, or any tail of it. */
    List<String> qualifier();

    /** Rows that the frontend holds. */
    record Inline(List<String> qualifier, Listing listing) implements Input {}

    /** Rows that Lance reads. */
    non-sealed interface Scanned extends Input {
        List<TField> fields();

        /** The condition in Lance's SQL, if Lance can apply it. */
        Optional<Filter> filter(Expression condition);

        /** Notes that the engine will drop rows by a condition on this column. */
        void filteredLater(String column);

        /** Names the dataset, its schema and the search, if any. */
        TScanRequest request(List<TColumnRef> columns);

        /** For EXPLAIN. */
        String title();
    }

    /** Looks up what FROM names. */
    interface Lookup {
        /** The same query, as a search if it asks a table for the rows nearest to a vector. */
        Query asSearch(Query query);
        /** The condition names no other table, and only spares work: the query applies it anyway. */
        Input find(Query.Source source, Optional<Expression> where);
    }
}
