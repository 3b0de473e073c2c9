package io.squire.fe.expr;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.squire.common.plan.RowColumn;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Query;
import io.squire.fe.sql.Selection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Questions about the shape of an expression. */
public final class Expressions {
    private Expressions() {}

    /** The expression and all that is inside it, but not what is inside a subquery. */
    public static List<Expression> flatten(Expression expression) {
        List<Expression> all = new ArrayList<>(List.of(expression));
        for (int i = 0; i < all.size(); i++) {
            all.addAll(parts(all.get(i)));
        }
        return all;
    }

    /** Those that any of the expressions names. */
    public static Set<RowColumn> rowColumns(Collection<Expression> expressions) {
        return expressions.stream()
                .flatMap(expression -> flatten(expression).stream())
                .flatMap(part -> part instanceof Expression.ColumnName column
                        ? RowColumn.named(column.name().last()).stream()
                        : Stream.empty())
                .collect(Sets.toImmutableEnumSet());
    }

    /** The conditions that must all hold for this one to hold. */
    public static List<Expression> conjuncts(Expression condition) {
        return condition instanceof Expression.And and
                ? and.conditions().stream()
                        .flatMap(part -> conjuncts(part).stream())
                        .toList()
                : List.of(condition);
    }

    /** The text search that a condition is, also in the form {@code MATCH ... > 0}. */
    public static Optional<Expression.Match> asMatch(Expression condition) {
        Expression tested = condition instanceof Expression.Comparison test
                        && test.operator() == Expression.Operator.GREATER
                        && test.right() instanceof Expression.Numeral number
                        && number.value().signum() == 0
                ? test.left()
                : condition;
        return tested instanceof Expression.Match match ? Optional.of(match) : Optional.empty();
    }

    public static boolean hasSubquery(Expression expression) {
        return flatten(expression).stream()
                .anyMatch(part -> part instanceof Expression.Subquery
                        || part instanceof Expression.Exists
                        || part instanceof Expression.InQuery);
    }

    /** Whether the {@link Evaluator} can compute it without a row. */
    public static boolean isConstant(Expression expression) {
        return flatten(expression).stream()
                .allMatch(part -> !(part instanceof Expression.ColumnName) && Evaluator.knows(part));
    }

    /** Whether a {@linkplain #isConstant constant} is a truth. */
    public static boolean isCondition(Expression constant) {
        return !(constant instanceof Expression.Null
                || constant instanceof Expression.Numeral
                || constant instanceof Expression.Text
                || constant instanceof Expression.Variable
                || constant instanceof Expression.Call
                || constant instanceof Expression.Arithmetic);
    }

    /** Whether the {@link Evaluator} can compute it from a row. */
    public static boolean isEvaluable(Expression expression) {
        return flatten(expression).stream().allMatch(Evaluator::knows);
    }

    /** The entry of the select list that a sort key names by position or alias, if it does. */
    public static OptionalInt selected(Expression key, List<String> labels) {
        if (key instanceof Expression.Numeral position) {
            return OptionalInt.of(IntStream.range(0, labels.size())
                    .filter(i -> position.value().toString().equals(String.valueOf(i + 1)))
                    .findFirst()
                    .orElseThrow(() -> SqlException.generic(position.value()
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

    /** What a sort key stands for, which is itself unless it names an entry of the select list. A position counts only in a list without a star. */
    public static Expression selectedValue(Query query, Expression key) {
        List<Query.Value> values = query.items().stream()
                .filter(Query.Value.class::isInstance)
                .map(Query.Value.class::cast)
                .toList();
        if (key instanceof Expression.Numeral && values.size() < query.items().size()) {
            return key;
        }
        OptionalInt place = selected(key, Lists.transform(values, Query.Value::label));
        return place.isPresent() ? values.get(place.getAsInt()).expression() : key;
    }

    /** Whether the select list has count(*), and else only constants. */
    public static boolean counts(Query query) {
        List<Query.Item> varying = query.items().stream()
                .filter(item -> !(item instanceof Query.Value value && isConstant(value.expression())))
                .toList();
        return !varying.isEmpty()
                && varying.stream()
                        .allMatch(item ->
                                item instanceof Query.Value value && value.expression() instanceof Expression.CountAll);
    }

    /** Whether the query just counts, or all of its select list and ORDER BY passes the test. */
    public static boolean outputs(Query query, Predicate<Expression> test) {
        if (counts(query)) {
            return query.selection().order().isEmpty();
        }
        return query.items().stream()
                        .allMatch(item -> !(item instanceof Query.Value value) || test.test(value.expression()))
                && query.selection().order().stream().allMatch(key -> test.test(key.value()));
    }

    private static List<Expression> parts(Expression expression) {
        if (expression instanceof Expression.Call call) {
            return call.arguments();
        } else if (expression instanceof Expression.Arithmetic sum) {
            return RelativeTime.of(sum).isPresent() ? List.of() : List.of(sum.left(), sum.right());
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
        } else if (expression instanceof Expression.Match match) {
            return Stream.concat(match.columns().stream().map(Expression.ColumnName::new), Stream.of(match.words()))
                    .toList();
        } else if (expression instanceof Expression.Not not) {
            return List.of(not.condition());
        } else if (expression instanceof Expression.And and) {
            return and.conditions();
        } else if (expression instanceof Expression.Case choice) {
            List<Expression> parts = new ArrayList<>(List.of(choice.otherwise()));
            choice.subject().ifPresent(parts::add);
            choice.branches().forEach(branch -> parts.addAll(List.of(branch.when(), branch.then())));
            return parts;
        } else if (expression instanceof Expression.Cast cast) {
            return List.of(cast.value());
        } else if (expression instanceof Expression.Collate collate) {
            return List.of(collate.value());
        } else if (expression instanceof Expression.Interval interval) {
            return List.of(interval.amount());
        } else if (expression instanceof Expression.InQuery test) {
            return List.of(test.value());
        } else if (expression instanceof Expression.Aggregate aggregate) {
            return Stream.concat(
                            Stream.of(aggregate.call()),
                            aggregate.order().stream().map(Selection.SortKey::value))
                    .toList();
        } else if (expression instanceof Expression.Window window) {
            List<Expression> parts = new ArrayList<>(window.partition());
            parts.add(window.function());
            window.order().forEach(key -> parts.add(key.value()));
            return parts;
        }
        return expression instanceof Expression.Or or ? or.conditions() : List.of();
    }
}
