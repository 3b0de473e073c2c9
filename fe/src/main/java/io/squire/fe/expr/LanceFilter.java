package io.squire.fe.expr;

import com.google.common.collect.Lists;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Value;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Expression.Operator;
import java.util.List;
import java.util.Optional;

/**
 * Renders a condition in Lance's SQL. Names come from the schema and literals are spelt anew, so nothing that a user
 * typed reaches Lance as syntax.
 *
 * <p>NOT is pushed down to the single tests. No result is negated afterwards, so a test may give false for NULL.
 */
public final class LanceFilter {
    /** Near its own recursion limit, Lance's parser takes exponential time. */
    static final int MAX_DEPTH = 20;

    static final int MAX_TESTS = 256;
    /** What a backend accepts. One test can take several. */
    private static final int MAX_OPERATORS = 256;

    private static final Clause NEVER = Clause.of("false");

    private final Terms terms;
    private final Environment environment;
    private int tests;

    LanceFilter(TableScope scope, Environment environment) {
        this.terms = new Terms(scope, environment);
        this.environment = environment;
    }

    /** The filter, if Lance can apply it to any row without failing. Otherwise it is the engine's. */
    public static Optional<String> exact(Expression condition, TableScope scope, Environment environment) {
        if (!mayRender(condition)) {
            return Optional.empty();
        }
        LanceFilter filter = new LanceFilter(scope, environment);
        try {
            return Optional.of(filter.render(condition))
                    .filter(sql -> !filter.terms.mayOverflow() && LanceSql.operators(sql) <= MAX_OPERATORS);
        } catch (SqlException beyondLance) {
            // If the condition is wrong, the engine's planner says why.
            return Optional.empty();
        }
    }

    /** False for a condition that no schema could make fit. */
    public static boolean mayRender(Expression condition) {
        return Expressions.flatten(condition).stream()
                .allMatch(part -> Evaluator.knows(part)
                        || (part instanceof Expression.Call call
                                && (Terms.isContains(call)
                                        || call.function().equals("array")
                                        || membership(call).isPresent())));
    }

    /** A test for any or all of a list of values, as one test for each. */
    private static Optional<Expression> membership(Expression.Call call) {
        if (!call.function().matches("array_has_any|arrays_overlap|array_has_all")
                || call.arguments().size() != 2
                || !(call.arguments().get(1) instanceof Expression.Call list)
                || !list.function().equals("array")
                || list.arguments().isEmpty()) {
            return Optional.empty();
        }
        List<Expression> tests = list.arguments().stream()
                .<Expression>map(value -> new Expression.Call(
                        "array_has", List.of(call.arguments().get(0), value)))
                .toList();
        return Optional.of(call.function().endsWith("all") ? new Expression.And(tests) : new Expression.Or(tests));
    }

    /** Throws if Lance cannot apply it. */
    String render(Expression condition) {
        String sql = condition(condition, true).sql();
        if (LanceSql.depth(sql) > MAX_DEPTH) {
            throw SqlException.generic(
                    "The filter nests deeper than the limit of " + MAX_DEPTH + " levels; simplify it");
        }
        return sql;
    }

    /** True exactly where the expression is {@code wanted}. */
    private Clause condition(Expression expression, boolean wanted) {
        if (expression instanceof Expression.Not not) {
            return condition(not.condition(), !wanted);
        } else if (expression instanceof Expression.And and) {
            return junction(and.conditions(), wanted, wanted);
        } else if (expression instanceof Expression.Or or) {
            return junction(or.conditions(), wanted, !wanted);
        } else if (expression instanceof Expression.Call call
                && membership(call).isPresent()) {
            return condition(membership(call).get(), wanted);
        } else if (expression instanceof Expression.IsBool test) {
            Clause is = condition(test.value(), test.expected());
            return wanted ? is : Clause.of("((" + is.sql() + ") IS NOT TRUE)");
        }
        if (++tests > MAX_TESTS) {
            throw SqlException.generic(
                    "The filter has more than " + MAX_TESTS + " conditions; use IN for a long list of values");
        }
        return test(expression, wanted);
    }

    private Clause test(Expression expression, boolean wanted) {
        if (Expressions.isConstant(expression)) {
            Value value = constant(expression).asNumber();
            return Clause.of(String.valueOf(!value.isNull() && value.isTrue() == wanted));
        } else if (expression instanceof Expression.Comparison test) {
            return comparison(test.left(), wanted ? test.operator() : opposite(test.operator()), test.right());
        } else if (expression instanceof Expression.Between test) {
            return junction(
                    List.of(
                            new Expression.Comparison(test.value(), Operator.AT_LEAST, test.low()),
                            new Expression.Comparison(test.value(), Operator.AT_MOST, test.high())),
                    wanted,
                    wanted);
        } else if (expression instanceof Expression.IsNull test) {
            return Clause.of(terms.of(test.value()).sql() + (wanted ? " IS NULL" : " IS NOT NULL"));
        } else if (expression instanceof Expression.In test) {
            return in(test, wanted);
        } else if (expression instanceof Expression.Like test) {
            return like(test, wanted);
        }
        Term term = terms.of(expression);
        if (!term.is(Term.Family.BOOLEAN)) {
            throw SqlException.generic(
                    "A filter needs a condition, but got " + term.label() + "; compare it with something");
        }
        return Clause.of(wanted ? term.sql() : "(NOT " + term.sql() + ")");
    }

    private Clause comparison(Expression left, Operator operator, Expression right) {
        if (Expressions.isConstant(right)) {
            Term term = terms.of(left);
            Value value = constant(right);
            return value.isNull() ? NEVER : term.inDomain(domain -> domain.compare(term.sql(), operator, value));
        }
        if (Expressions.isConstant(left)) {
            return comparison(right, operator.mirrored(), left);
        }
        return terms.compare(terms.of(left), operator, terms.of(right));
    }

    private Clause in(Expression.In test, boolean wanted) {
        if (Expressions.isConstant(test.value()) || !test.choices().stream().allMatch(Expressions::isConstant)) {
            return junction(
                    Lists.transform(
                            test.choices(), choice -> new Expression.Comparison(test.value(), Operator.EQUAL, choice)),
                    wanted,
                    !wanted);
        }
        Term term = terms.of(test.value());
        List<Value> values = test.choices().stream().map(this::constant).toList();
        Clause listed = term.inDomain(domain -> domain.in(
                term.sql(), values.stream().filter(value -> !value.isNull()).toList(), wanted));
        return !wanted && values.contains(Value.none()) ? NEVER : listed;
    }

    private Clause like(Expression.Like test, boolean wanted) {
        if (!Expressions.isConstant(test.pattern())) {
            throw SqlException.generic("The pattern of LIKE must be a constant");
        }
        String text = terms.of(test.value()).asText("LIKE");
        Value pattern = constant(test.pattern());
        return pattern.isNull() ? NEVER : Clause.of(LanceLike.render(text, new LikePattern(pattern.text()), wanted));
    }

    private Clause junction(List<Expression> parts, boolean wanted, boolean all) {
        List<Clause> clauses =
                parts.stream().map(part -> condition(part, wanted)).toList();
        return all ? Clause.all(clauses) : Clause.any(clauses);
    }

    private Value constant(Expression expression) {
        return Evaluator.constant(expression, environment);
    }

    private static Operator opposite(Operator operator) {
        return switch (operator) {
            case EQUAL -> Operator.NOT_EQUAL;
            case NOT_EQUAL -> Operator.EQUAL;
            case LESS -> Operator.AT_LEAST;
            case AT_MOST -> Operator.GREATER;
            case GREATER -> Operator.AT_MOST;
            case AT_LEAST -> Operator.LESS;
        };
    }
}
