package io.squire.fe.engine;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.squire.common.Spelling;
import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Evaluator;
import io.squire.fe.expr.Expressions;
import io.squire.fe.expr.Highlight;
import io.squire.fe.result.Value;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Query;
import io.squire.fe.sql.Selection;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Compiles the expressions of one clause. */
final class ExpressionCompiler {

    private final Compilation compilation;
    private final SelectScope scope;
    private final Function<Name, Optional<Typed>> aliases;
    private final Casts casts;
    private final Operators operators;

    /** Names the place, if it sees one row at a time and so takes no aggregate or window. */
    private final Optional<String> rowClause;

    private ExpressionCompiler(
            Compilation compilation,
            SelectScope scope,
            Function<Name, Optional<Typed>> aliases,
            Optional<String> rowClause) {
        this.compilation = compilation;
        this.scope = scope;
        this.aliases = aliases;
        this.rowClause = rowClause;
        this.casts = compilation.casts();
        this.operators = new Operators(casts);
    }

    static ExpressionCompiler ofRows(Compilation compilation, SelectScope scope, String clause) {
        return new ExpressionCompiler(compilation, scope, name -> Optional.empty(), Optional.of(clause));
    }

    static ExpressionCompiler ofResults(
            Compilation compilation, SelectScope scope, Function<Name, Optional<Typed>> aliases) {
        return new ExpressionCompiler(compilation, scope, aliases, Optional.empty());
    }

    static String orderBy(List<Selection.SortKey> keys, List<Typed> values) {
        return keys.isEmpty()
                ? ""
                : IntStream.range(0, keys.size())
                        .mapToObj(i ->
                                values.get(i).collation().key(values.get(i)).sql()
                                        + (keys.get(i).ascending() ? " ASC" : " DESC")
                                        + (keys.get(i).nullsFirst() ? " NULLS FIRST" : " NULLS LAST"))
                        .collect(Collectors.joining(", ", " ORDER BY ", ""));
    }

    /** The same, but asking the function about a name before the tables. */
    ExpressionCompiler seeing(Function<Name, Optional<Typed>> names) {
        return new ExpressionCompiler(compilation, scope, names, rowClause);
    }

    Typed of(Expression expression) {
        int mark = scope.mark();
        Typed value =
                compilation.nested(() -> Expressions.isConstant(expression) ? constant(expression) : value(expression));
        if (scope.isGroupKey(value)) {
            scope.settle(mark);
        }
        return scope.inGroup(value);
    }

    List<Typed> all(List<Expression> expressions) {
        List<Typed> values = new ArrayList<>();
        long chars = 0;
        for (Expression expression : expressions) {
            Typed value = of(expression);
            chars += value.sql().length();
            Typed.checkLength(chars);
            values.add(value);
        }
        return values;
    }

    FunctionCall invocation(String function, List<Expression> arguments) {
        return new FunctionCall(function, all(arguments), casts, compilation.environment());
    }

    /** The frontend computes it, so that it is what Lance would be given. */
    private Typed constant(Expression expression) {
        Value value = Evaluator.constant(expression, compilation.environment());
        if (expression instanceof Expression.Null || expression instanceof Expression.Variable) {
            return Typed.of(value);
        } else if (value.isNull()) {
            return Typed.none(value(expression).type());
        }
        return Expressions.isCondition(expression) ? Typed.bool(value.isTrue()) : Typed.of(value);
    }

    private Typed value(Expression expression) {
        if (expression instanceof Expression.ColumnName column) {
            return aliases.apply(column.name()).orElseGet(() -> scope.column(column.name()));
        } else if (expression instanceof Expression.Arithmetic sum) {
            return arithmetic(sum);
        } else if (expression instanceof Expression.Case choice) {
            return choice(choice);
        } else if (expression instanceof Expression.Cast cast) {
            return casts.explicit(of(cast.value()), cast);
        } else if (expression instanceof Expression.Collate collate) {
            return of(collate.value()).collated(Collation.named(collate.collation()));
        } else if (expression instanceof Expression.Subquery subquery) {
            Relation rows = oneColumn(subquery.query());
            return Typed.column(
                    "(" + rows.sql() + ")",
                    rows.outputs().get(0).type(),
                    rows.outputs().get(0).collation());
        } else if (expression instanceof Expression.Match match) {
            return match(match);
        } else if (Highlight.of(expression).isPresent()) {
            Highlight call = Highlight.of(expression).get();
            return scope.ofTable(Highlight.FUNCTION, List.of(call.column()), feed -> feed.excerpt(call));
        } else if (AggregateCompiler.takes(expression)) {
            rowClause.ifPresent(clause -> {
                throw SqlException.generic("An aggregate or window function cannot stand in " + clause
                        + "; compute it in a subquery, or filter groups with HAVING");
            });
            return new AggregateCompiler(compilation, scope, this).of(expression);
        }
        return expression instanceof Expression.Call call ? call(call) : condition(expression);
    }

    /** As in MySQL, a row that does not match scores 0. As in Doris, an operator on NULL gives NULL. */
    private Typed match(Expression.Match match) {
        Typed score = scope.ofTable("MATCH", match.columns(), feed -> feed.score(match));
        return match.givesScore()
                ? Typed.of(SqlType.FLOAT, "coalesce($1, 0)", score)
                : Typed.of(
                        SqlType.BOOLEAN,
                        "CASE WHEN $2 IS NOT NULL THEN $1 IS NOT NULL END",
                        score,
                        scope.column(match.columns().get(0)));
    }

    private Typed condition(Expression expression) {
        if (expression instanceof Expression.Comparison test) {
            return operators.compare(of(test.left()), test.operator(), of(test.right()));
        } else if (expression instanceof Expression.IsNull test) {
            return Typed.condition(of(test.value()).sql() + " IS NULL");
        } else if (expression instanceof Expression.IsBool test) {
            return Typed.condition(
                    operators.truth(of(test.value())).sql() + " IS NOT DISTINCT FROM " + test.expected());
        } else if (expression instanceof Expression.In test) {
            return operators.in(of(test.value()), all(test.choices()));
        } else if (expression instanceof Expression.Between test) {
            Typed value = of(test.value());
            return operators.junction(
                    "AND",
                    List.of(
                            operators.compare(value, Expression.Operator.AT_LEAST, of(test.low())),
                            operators.compare(value, Expression.Operator.AT_MOST, of(test.high()))));
        } else if (expression instanceof Expression.Like test) {
            return operators.like(of(test.value()), of(test.pattern()));
        } else if (expression instanceof Expression.Not not) {
            return Typed.condition("NOT " + operators.truth(of(not.condition())).sql());
        } else if (expression instanceof Expression.And and) {
            return operators.junction("AND", all(and.conditions()));
        } else if (expression instanceof Expression.Or or) {
            return operators.junction("OR", all(or.conditions()));
        } else if (expression instanceof Expression.Exists test) {
            return Typed.condition("EXISTS ("
                    + compilation
                            .relation(withoutStar(test.query()), scope.inside())
                            .sql() + ")");
        } else if (expression instanceof Expression.InQuery test) {
            Relation rows = oneColumn(test.query());
            String alias = compilation.newName();
            List<Typed> sides = operators.comparable(
                    List.of(of(test.value()), rows.columns(alias).get(0)));
            return Typed.condition(sides.get(0).sql() + " IN " + rows.project(sides.subList(1, 2), alias));
        }
        throw SqlException.generic("INTERVAL can only be added to or subtracted from a date or time");
    }

    /** EXISTS (SELECT * ...) need not read any column. */
    private static Query withoutStar(Query query) {
        return query.isPlain()
                        && query.selection().order().isEmpty()
                        && query.items().equals(List.of(Query.Star.ALL))
                ? new Query(List.of(new Query.Value(new Expression.Bool(true), "")), query.source(), query.selection())
                : query;
    }

    private Relation oneColumn(Query query) {
        Relation rows = compilation.relation(query, scope.inside());
        if (rows.outputs().size() != 1) {
            throw SqlException.generic("A subquery that stands for values must have one column, not "
                    + rows.outputs().size());
        }
        return rows;
    }

    private Typed arithmetic(Expression.Arithmetic sum) {
        char operator = sum.operator();
        if (sum.right() instanceof Expression.Interval interval && (operator == '+' || operator == '-')) {
            return CalendarUnit.named(interval.unit()).add(of(sum.left()), operator, of(interval.amount()), casts);
        }
        if (sum.left() instanceof Expression.Interval interval && operator == '+') {
            return CalendarUnit.named(interval.unit()).add(of(sum.right()), operator, of(interval.amount()), casts);
        }
        return operators.arithmetic(of(sum.left()), operator, of(sum.right()));
    }

    private Typed choice(Expression.Case choice) {
        Optional<Typed> subject = choice.subject().map(this::of);
        List<Typed> conditions = new ArrayList<>();
        for (Typed when : all(Lists.transform(choice.branches(), Expression.Branch::when))) {
            conditions.add(subject.map(value -> operators.compare(value, Expression.Operator.EQUAL, when))
                    .orElse(when));
            Typed.checkLength((long) conditions.size()
                    * subject.map(value -> value.sql().length()).orElse(0));
        }
        return operators.choice(
                conditions,
                all(Stream.concat(
                                choice.branches().stream().map(Expression.Branch::then), Stream.of(choice.otherwise()))
                        .toList()));
    }

    private Typed call(Expression.Call call) {
        String function = call.function();
        List<Expression> arguments = call.arguments();

        if (Functions.SCALAR.names().contains(function)) {
            FunctionCall plain = invocation(function, arguments);
            Typed result = Functions.SCALAR.apply(plain);
            boolean inCondition = rowClause
                    .filter(clause -> clause.equals("WHERE") || clause.equals("ON"))
                    .isPresent();
            return !Room.isLong(result.type())
                    ? result
                    : Functions.SCALAR.apply(new FunctionCall(
                            function,
                            IntStream.range(0, plain.count())
                                    .mapToObj(i -> Room.forArgument(arguments.get(i), plain.get(i), inCondition))
                                    .toList(),
                            casts,
                            compilation.environment()));
        }
        if (Aggregates.OF_WINDOWS.names().contains(function)) {
            throw SqlException.generic("Function " + function + " needs OVER (...)");
        }
        return compilation
                .environment()
                .function(function)
                .filter(value -> arguments.isEmpty())
                .map(Typed::of)
                .orElseThrow(() -> SqlException.generic("Function " + function + " is not supported"
                        + Spelling.suggestion(
                                function,
                                Sets.union(Functions.SCALAR.names(), Aggregates.OF_GROUPS.names()).stream()
                                        .filter(name -> !name.endsWith(Expression.Call.ofLanceDb("")))
                                        .toList())));
    }
}
