package io.squire.fe.engine;

import io.squire.common.plan.Filter;
import io.squire.fe.expr.Highlight;
import io.squire.fe.result.Listing;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Query;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TField;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TTextSearch;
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

        /** Whether its rows are chosen by a table function, and not by a filter alone. */
        boolean isSearch();

        /** The search for every row of the table that matches. */
        TTextSearch search(Expression.Match match);

        TColumnRef column(Highlight highlight);

        /** A read of the same version of the table, without the search. */
        TScanRequest wholeTable(List<TColumnRef> columns);

        /** For EXPLAIN. */
        String title();
    }

    /** Looks up what FROM names. */
    interface Lookup {
        /** The same query, as a search if it asks a table for the rows nearest to a vector. */
        Query asSearch(Query query);

        /** Whether requests lack their searches, because they will not run. */
        default boolean passesOverSearches() {
            return false;
        }
        /** The condition names no other table, and only spares work: the query applies it anyway. */
        Input find(Query.Source source, Optional<Expression> where);
    }
}
