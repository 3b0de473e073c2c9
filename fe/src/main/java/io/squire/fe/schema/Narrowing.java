package io.squire.fe.schema;

import io.squire.fe.error.SqlException;
import io.squire.fe.query.ListingQuery;
import io.squire.fe.query.StatementContext;
import io.squire.fe.result.Listing;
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
    private final StatementContext context;

    Narrowing(Optional<Expression> where, StatementContext context) {
        this.conditions = where.stream().flatMap(Narrowing::conjuncts).toList();
        this.context = context;
    }

    /** False if a condition on these columns alone rules their values out. */
    boolean allows(List<String> columns, List<String> values) {
        Listing row = Listing.ofText(columns, List.of(values));
        return conditions.stream().allMatch(condition -> mayHold(condition, row));
    }

    /** The texts that a column is compared with. */
    Stream<String> textsOf(String column) {
        return conditions.stream().flatMap(condition -> {
            if (condition instanceof Expression.Comparison test && test.operator() == Expression.Operator.EQUAL) {
                return text(column, test.left(), test.right());
            }
            return condition instanceof Expression.Like test
                    ? text(column, test.value(), test.pattern())
                    : Stream.empty();
        });
    }

    private static Stream<String> text(String name, Expression left, Expression right) {
        return left instanceof Expression.ColumnName column
                        && column.name().last().equalsIgnoreCase(name)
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
