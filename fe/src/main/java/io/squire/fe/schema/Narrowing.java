package io.squire.fe.schema;

import io.squire.fe.error.SqlException;
import io.squire.fe.query.Listing;
import io.squire.fe.query.ListingQuery;
import io.squire.fe.query.QueryContext;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.RowFilter;
import io.squire.fe.sql.Selection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** Uses a WHERE clause to skip databases and tables before they are read. It only spares work. */
final class Narrowing {
    private final List<Expression> conditions;
    private final QueryContext context;

    Narrowing(Optional<Expression> where, QueryContext context) {
        this.conditions = where.stream().flatMap(Narrowing::conjuncts).toList();
        this.context = context;
    }

    /** False if a condition on these columns alone rules their values out. */
    boolean allows(List<String> columns, List<String> values) {
        Listing row = Listing.ofText(columns, List.of(values));
        return conditions.stream().allMatch(condition -> mayHold(condition, row));
    }

    /** The texts that TABLE_SCHEMA is compared with. */
    Stream<String> schemasNamed() {
        return conditions.stream().flatMap(condition -> {
            if (condition instanceof Expression.Comparison test && test.operator() == Expression.Operator.EQUAL) {
                return schema(test.left(), test.right());
            }
            return condition instanceof Expression.Like test ? schema(test.value(), test.pattern()) : Stream.empty();
        });
    }

    private static Stream<String> schema(Expression left, Expression right) {
        return left instanceof Expression.ColumnName column
                        && column.name().last().equalsIgnoreCase("TABLE_SCHEMA")
                        && right instanceof Expression.Text text
                ? Stream.of(text.value())
                : Stream.empty();
    }

    private boolean mayHold(Expression condition, Listing row) {
        RowFilter filter = new RowFilter(
                Optional.empty(), new Selection(Optional.of(condition), List.of(), 0, OptionalLong.empty()));
        try {
            return !ListingQuery.filter(row, filter, context.environment(), context.budget())
                    .rows()
                    .isEmpty();
        } catch (SqlException undecided) {
            context.budget().check();
            return true;
        }
    }

    private static Stream<Expression> conjuncts(Expression condition) {
        return condition instanceof Expression.And and
                ? and.conditions().stream().flatMap(Narrowing::conjuncts)
                : Stream.of(condition);
    }
}
