package io.squire.fe.query;

import com.google.common.collect.Lists;
import io.squire.fe.error.SqlException;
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
final class LanceFilter {
    /** Near its own recursion limit, Lance's parser takes exponential time. */
    static final int MAX_DEPTH = 20;

    static final int MAX_TESTS = 256;
    /** Lance recurses along a chain of AND or OR, so a long one becomes a tree. */
    private static final int MAX_CHAIN = 4;

    private final Terms terms;
    private final Environment environment;
    private int tests;

    private LanceFilter(TableScope scope, Environment environment) {
        this.terms = new Terms(scope, environment);
        this.environment = environment;
    }

    static String render(Expression condition, TableScope scope, Environment environment) {
        String sql = new LanceFilter(scope, environment).condition(condition, true);
        if (LanceSql.depth(sql) > MAX_DEPTH) {
            throw SqlException.generic(
                    "The filter nests deeper than the limit of " + MAX_DEPTH + " levels; simplify it");
        }
        return sql;
    }

    /** The filter, if Lance can apply it and would compute what the engine does. */
    static Optional<String> exact(Expression condition, TableScope scope, Environment environment) {
        try {
            return mayRender(condition) && new Terms(scope, environment).areExact(condition)
                    ? Optional.of(render(condition, scope, environment))
                    : Optional.empty();
        } catch (SqlException beyondLance) {
            // If the condition is wrong, the engine's planner says why.
            return Optional.empty();
        }
    }

    /** False for a condition that no schema could make fit. */
    static boolean mayRender(Expression condition) {
        return Expressions.flatten(condition).stream()
                .allMatch(part ->
                        Evaluator.knows(part) || (part instanceof Expression.Call call && Terms.isContains(call)));
    }

    /** SQL that is true exactly where the expression is {@code wanted}. */
    private String condition(Expression expression, boolean wanted) {
        if (expression instanceof Expression.Not not) {
            return condition(not.condition(), !wanted);
        } else if (expression instanceof Expression.And and) {
            return junction(and.conditions(), wanted, wanted);
        } else if (expression instanceof Expression.Or or) {
            return junction(or.conditions(), wanted, !wanted);
        } else if (expression instanceof Expression.IsBool test) {
            String is = condition(test.value(), test.expected());
            return wanted ? is : "((" + is + ") IS NOT TRUE)";
        }
        if (++tests > MAX_TESTS) {
            throw SqlException.generic(
                    "The filter has more than " + MAX_TESTS + " conditions; use IN for a long list of values");
        }
        return test(expression, wanted);
    }

    private String test(Expression expression, boolean wanted) {
        if (Expressions.isConstant(expression)) {
            Value value = constant(expression);
            return String.valueOf(!value.isNull() && value.isTrue() == wanted);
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
            return terms.of(test.value()).sql() + (wanted ? " IS NULL" : " IS NOT NULL");
        } else if (expression instanceof Expression.In test) {
            return in(test, wanted);
        } else if (expression instanceof Expression.Like test) {
            return like(test, wanted);
        }
        Term term = terms.of(expression);
        if (term.family() != Term.Family.BOOLEAN) {
            throw SqlException.generic(
                    "A filter needs a condition, but got " + term.label() + "; compare it with something");
        }
        return wanted ? term.sql() : "(NOT " + term.sql() + ")";
    }

    private String comparison(Expression left, Operator operator, Expression right) {
        if (Expressions.isConstant(right)) {
            Term term = terms.of(left);
            Value value = constant(right);
            return value.isNull() ? "false" : term.inDomain(domain -> domain.compare(term.sql(), operator, value));
        }
        if (Expressions.isConstant(left)) {
            return comparison(right, operator.mirrored(), left);
        }
        Term first = terms.of(left);
        Term second = terms.of(right);
        if (!first.family().comparesWith(second.family())) {
            throw SqlException.generic("Cannot compare " + first.label() + " with " + second.label());
        }
        return first.sql() + " " + operator.symbol() + " " + second.sql();
    }

    private String in(Expression.In test, boolean wanted) {
        if (!test.choices().stream().allMatch(Expressions::isConstant)) {
            return junction(
                    Lists.transform(
                            test.choices(), choice -> new Expression.Comparison(test.value(), Operator.EQUAL, choice)),
                    wanted,
                    !wanted);
        }
        Term term = terms.of(test.value());
        List<Value> values = test.choices().stream().map(this::constant).toList();
        List<String> literals = values.stream()
                .filter(value -> !value.isNull())
                .flatMap(value -> term.inDomain(domain -> domain.literal(value)).stream())
                .distinct()
                .toList();
        if (wanted ? literals.isEmpty() : values.contains(Value.none())) {
            return "false";
        }
        String list = " IN (" + String.join(", ", literals) + ")";
        if (wanted) {
            return term.sql() + list;
        }
        // Lance simplifies "x NOT IN (1) OR x NOT IN (2)" to true, also for NULL, unless that is ruled out here.
        String present = term.sql() + " IS NOT NULL";
        return literals.isEmpty() ? present : "(" + term.sql() + " NOT" + list + " AND " + present + ")";
    }

    private String like(Expression.Like test, boolean wanted) {
        if (!Expressions.isConstant(test.pattern())) {
            throw SqlException.generic("The pattern of LIKE must be a constant");
        }
        Term term = terms.of(test.value()).require(Term.Family.TEXT::equals, "LIKE");
        Value pattern = constant(test.pattern());
        if (pattern.isNull()) {
            return "false";
        }
        return LanceLike.render(term.sql(), new LikePattern(pattern.text()), wanted);
    }

    private String junction(List<Expression> parts, boolean wanted, boolean all) {
        List<String> level = parts.stream().map(part -> condition(part, wanted)).toList();
        while (level.size() > 1) {
            level = Lists.partition(level, MAX_CHAIN).stream()
                    .map(chain -> "(" + String.join(all ? " AND " : " OR ", chain) + ")")
                    .toList();
        }
        return level.get(0);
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
