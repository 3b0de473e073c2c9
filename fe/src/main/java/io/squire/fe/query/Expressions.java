package io.squire.fe.query;

import io.squire.fe.error.SqlException;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Query;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Questions about the shape of an expression. */
final class Expressions {
    private Expressions() {}

    static boolean isConstant(Expression expression) {
        return !(expression instanceof Expression.ColumnName || expression instanceof Expression.CountAll)
                && parts(expression).stream().allMatch(Expressions::isConstant);
    }

    /** The entry of the select list that a sort key names by position or alias, if it does. */
    static OptionalInt selected(Expression key, List<String> labels) {
        if (key instanceof Expression.Numeral position) {
            return OptionalInt.of(IntStream.range(0, labels.size())
                    .filter(i -> position.value().toString().equals(String.valueOf(i + 1)))
                    .findFirst()
                    .orElseThrow(() -> SqlException.generic("ORDER BY " + position.value()
                            + " is not a position in the select list, which has " + labels.size() + " entries")));
        }
        if (key instanceof Expression.ColumnName column && column.name().size() == 1) {
            int exact = labels.indexOf(column.name().last());
            return exact >= 0
                    ? OptionalInt.of(exact)
                    : IntStream.range(0, labels.size())
                            .filter(i ->
                                    labels.get(i).equalsIgnoreCase(column.name().last()))
                            .findFirst();
        }
        return OptionalInt.empty();
    }

    /** Whether the query counts rows; refuses a count beside a column. */
    static boolean counts(Query query) {
        List<Query.Item> varying = query.items().stream()
                .filter(item -> !(item instanceof Query.Value value && isConstant(value.expression())))
                .toList();
        long counts = varying.stream()
                .filter(item -> item instanceof Query.Value value && value.expression() instanceof Expression.CountAll)
                .count();
        if (counts > 0 && counts < varying.size()) {
            throw SqlException.generic("count(*) cannot stand beside columns, since GROUP BY is not supported");
        }
        return counts > 0;
    }

    private static List<Expression> parts(Expression expression) {
        if (expression instanceof Expression.Call call) {
            return call.arguments();
        } else if (expression instanceof Expression.Arithmetic sum) {
            return List.of(sum.left(), sum.right());
        } else if (expression instanceof Expression.Comparison test) {
            return List.of(test.left(), test.right());
        } else if (expression instanceof Expression.IsNull test) {
            return List.of(test.value());
        } else if (expression instanceof Expression.IsBool test) {
            return List.of(test.value());
        } else if (expression instanceof Expression.In test) {
            return Stream.concat(Stream.of(test.value()), test.choices().stream())
                    .toList();
        } else if (expression instanceof Expression.Between test) {
            return List.of(test.value(), test.low(), test.high());
        } else if (expression instanceof Expression.Like test) {
            return List.of(test.value(), test.pattern());
        } else if (expression instanceof Expression.Not not) {
            return List.of(not.condition());
        } else if (expression instanceof Expression.And and) {
            return and.conditions();
        }
        return expression instanceof Expression.Or or ? or.conditions() : List.of();
    }
}
