package io.squire.fe.sql;

import io.squire.fe.error.SqlException;
import io.squire.fe.sql.Expression.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/** Spells a comparison of rows such as {@code (a, b)} as comparisons of their values, which an index can then serve. */
record RowComparison(List<Expression> values) {
    /** A row is a call of this function until it meets another. */
    static final String ROW = "row";

    /** How often {@link #in(Query)} spells each value, at most. */
    static final int COPIES_FOR_A_SUBQUERY = 4;

    static Optional<RowComparison> of(Expression value) {
        return value instanceof Expression.Call call && call.function().equals(ROW)
                ? Optional.of(new RowComparison(call.arguments()))
                : Optional.empty();
    }

    /** The first values that differ decide. */
    Expression compare(Operator operator, Expression other) {
        List<Expression> others = valuesOf(other);
        if (operator == Operator.EQUAL || operator == Operator.NOT_EQUAL) {
            Expression same = new Expression.And(equalities(others));
            return operator == Operator.EQUAL ? same : new Expression.Not(same);
        }
        Operator strict = operator.holds(-1) ? Operator.LESS : Operator.GREATER;
        List<Expression> equal = equalities(others);
        List<Expression> cases = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            List<Expression> parts = new ArrayList<>(equal.subList(0, i));
            parts.add(new Expression.Comparison(
                    values.get(i), i + 1 == values.size() ? operator : strict, others.get(i)));
            cases.add(i == 0 ? parts.get(0) : new Expression.And(parts));
        }
        return new Expression.Or(cases);
    }

    Expression in(List<Expression> choices) {
        List<Expression> cases =
                choices.stream().map(choice -> compare(Operator.EQUAL, choice)).toList();
        return cases.size() == 1 ? cases.get(0) : new Expression.Or(cases);
    }

    /** Without an equal row it is NULL if some row differs in no known value. Only rows with a NULL are compared for that. */
    Expression in(Query rows) {
        // No column of the user's has such a name, so this row's names keep their meaning inside the subquery.
        List<String> names = IntStream.range(0, values.size())
                .mapToObj(i -> "value " + (i + 1) + " of IN")
                .toList();
        List<Expression> columns = names.stream()
                .<Expression>map(name -> new Expression.ColumnName(Name.of(name)))
                .toList();
        Query.Source source = new Query.Derived(rows, Optional.of("rows of IN"), names);
        Expression unknown =
                new Expression.Or(List.of(mayEqual(source, columns, values), mayEqual(source, columns, columns)));
        return new Expression.Case(
                Optional.empty(),
                List.of(
                        new Expression.Branch(exists(source, equalities(columns)), new Expression.Bool(true)),
                        new Expression.Branch(unknown, new Expression.Null())),
                new Expression.Bool(false));
    }

    private Expression mayEqual(Query.Source source, List<Expression> columns, List<Expression> withNull) {
        List<Expression> conditions = new ArrayList<>();
        conditions.add(new Expression.Or(
                withNull.stream().<Expression>map(Expression.IsNull::new).toList()));
        equalities(columns).forEach(equal -> conditions.add(new Expression.Not(new Expression.IsBool(equal, false))));
        return exists(source, conditions);
    }

    private static Expression exists(Query.Source source, List<Expression> conditions) {
        return new Expression.Exists(Query.all(source)
                .selecting(new Selection(
                        Optional.of(new Expression.And(conditions)), List.of(), 0, OptionalLong.empty())));
    }

    private List<Expression> equalities(List<Expression> others) {
        return IntStream.range(0, values.size())
                .<Expression>mapToObj(i -> new Expression.Comparison(values.get(i), Operator.EQUAL, others.get(i)))
                .toList();
    }

    private List<Expression> valuesOf(Expression other) {
        return of(other)
                .map(RowComparison::values)
                .filter(others -> others.size() == values.size())
                .orElseThrow(() -> SqlException.generic("A row of " + values.size()
                        + " values can be compared only with as many values in parentheses"));
    }
}
