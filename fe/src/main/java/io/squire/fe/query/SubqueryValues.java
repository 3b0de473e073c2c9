package io.squire.fe.query;

import io.squire.common.ValueText;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Query;
import io.squire.thrift.TValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The values of the subqueries that are arguments of searches. Each runs once, however often its statement is planned. */
final class SubqueryValues {
    private final Queries queries;
    private final StatementContext context;
    private final Map<Query, Expression> values = new HashMap<>();
    private final Map<Query, SqlException> failures = new HashMap<>();

    SubqueryValues(Queries queries, StatementContext context) {
        this.queries = queries;
        this.context = context;
    }

    /** As a constant. */
    Expression of(Query subquery) {
        SqlException earlier = failures.get(subquery);
        if (earlier != null) {
            throw earlier;
        }
        try {
            return values.computeIfAbsent(subquery, this::run);
        } catch (SqlException e) {
            failures.put(subquery, e);
            throw e;
        }
    }

    /** Leaves a subquery to the engine if it names outer columns or gives no single value. */
    Expression constantOrSame(Expression value) {
        try {
            return value instanceof Expression.Subquery subquery ? of(subquery.query()) : value;
        } catch (SqlException e) {
            if (e.code() != ErrorCode.GENERIC) {
                throw e;
            }
            return value;
        }
    }

    private Expression run(Query subquery) {
        List<TValue> row = queries.onlyRow(subquery, context);
        if (row.isEmpty()) {
            throw SqlException.generic("the subquery found no row; check its condition");
        }
        if (row.size() > 1) {
            throw SqlException.generic("the subquery has " + row.size() + " columns; select one");
        }
        if (row.get(0).isSetNone()) {
            throw SqlException.generic("the subquery gave NULL; choose a row that has a value");
        }
        return new Expression.Text(ValueText.of(row.get(0)));
    }
}
