package io.squire.fe.expr;

import com.google.common.collect.Lists;
import io.squire.common.plan.Filter;
import io.squire.common.plan.Predicate;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Value;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Expression.Operator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Turns a condition into a {@link Filter}: its predicate, and its text in Lance's SQL. Names come from the schema and literals are spelt anew, so nothing that a user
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

    private static final Clause NEVER = Clause.of("false", true);

    private final TableScope scope;
    private final Terms terms;
    private final Environment environment;
    private int tests;

    private record Part(Clause clause, Predicate predicate) {}

    LanceFilter(TableScope scope, Environment environment) {
        this.scope = scope;
        this.terms = new Terms(scope, environment);
        this.environment = environment;
    }

    /** The filter, if Lance can apply it to any row without failing. Otherwise it is the engine's. */
    public static Optional<Filter> exact(Expression condition, TableScope scope, Environment environment) {
        if (!mayRender(condition)) {
            return Optional.empty();
        }
        LanceFilter filter = new LanceFilter(scope, environment);
        try {
            return Optional.of(filter.render(condition))
                    .filter(found -> !filter.terms.mayOverflow() && LanceSql.operators(found.sql()) <= MAX_OPERATORS);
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
    Filter render(Expression condition) {
        Part whole = condition(condition, true);
        String sql = whole.clause().sql();
        if (LanceSql.depth(sql) > MAX_DEPTH) {
            throw SqlException.generic(
                    "The filter nests deeper than the limit of " + MAX_DEPTH + " levels; simplify it");
        }
        return new Filter(sql, whole.predicate());
    }

    /** True exactly where the expression is {@code wanted}. */
    private Part condition(Expression expression, boolean wanted) {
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
            Part is = condition(test.value(), test.expected());
            return wanted ? is : opaque(Clause.of("((" + is.clause().sql() + ") IS NOT TRUE)", true), test.value());
        }
        if (++tests > MAX_TESTS) {
            throw SqlException.generic(
                    "The filter has more than " + MAX_TESTS + " conditions; use IN for a long list of values");
        }
        return test(expression, wanted);
    }

    private Part test(Expression expression, boolean wanted) {
        if (Expressions.isConstant(expression)) {
            Value value = constant(expression).asNumber();
            return opaque(!value.isNull() && value.isTrue() == wanted ? Clause.of("true") : NEVER);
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
            Term term = terms.of(test.value());
            return typed(
                    Clause.of(term.sql() + (wanted ? " IS NULL" : " IS NOT NULL"), !wanted),
                    test.value(),
                    term,
                    column -> Optional.of(column.isNull(wanted)));
        } else if (expression instanceof Expression.In test) {
            return in(test, wanted);
        } else if (expression instanceof Expression.Like test) {
            return opaque(like(test, wanted), test);
        }
        Term term = terms.of(expression);
        if (!term.is(Term.Family.BOOLEAN)) {
            throw SqlException.generic(
                    "A filter needs a condition, but got " + term.label() + "; compare it with something");
        }
        return typed(
                Clause.of(wanted ? term.sql() : "(NOT " + term.sql() + ")", !wanted),
                expression,
                term,
                column -> Optional.of(column.isTrue(wanted)));
    }

    private Part comparison(Expression left, Operator operator, Expression right) {
        if (Expressions.isConstant(right)) {
            Term term = terms.of(left);
            Value value = constant(right);
            return value.isNull()
                    ? opaque(NEVER, left)
                    : typed(
                            term.inDomain(domain -> domain.compare(term.sql(), operator, value)),
                            left,
                            term,
                            column -> column.comparing(operator, value));
        }
        if (Expressions.isConstant(left)) {
            return comparison(right, operator.mirrored(), left);
        }
        return opaque(terms.compare(terms.of(left), operator, terms.of(right)), left, right);
    }

    private Part in(Expression.In test, boolean wanted) {
        if (Expressions.isConstant(test.value()) || !test.choices().stream().allMatch(Expressions::isConstant)) {
            return junction(
                    Lists.transform(
                            test.choices(), choice -> new Expression.Comparison(test.value(), Operator.EQUAL, choice)),
                    wanted,
                    !wanted);
        }
        Term term = terms.of(test.value());
        List<Value> values = test.choices().stream().map(this::constant).toList();
        List<Value> present = values.stream().filter(value -> !value.isNull()).toList();
        Clause listed = term.inDomain(domain -> domain.in(term.sql(), present, wanted));
        return !wanted && present.size() < values.size()
                ? opaque(NEVER, test.value())
                : typed(listed, test.value(), term, column -> column.listing(present, wanted));
    }

    private Clause like(Expression.Like test, boolean wanted) {
        if (!Expressions.isConstant(test.pattern())) {
            throw SqlException.generic("The pattern of LIKE must be a constant");
        }
        String text = terms.of(test.value()).asText("LIKE");
        Value pattern = constant(test.pattern());
        return pattern.isNull()
                ? NEVER
                : Clause.of(LanceLike.render(text, new LikePattern(pattern.text()), wanted), !wanted);
    }

    private Part junction(List<Expression> parts, boolean wanted, boolean all) {
        List<Part> each = parts.stream().map(part -> condition(part, wanted)).toList();
        if (each.size() == 1) {
            return each.get(0);
        }
        List<Clause> clauses = Lists.transform(each, Part::clause);
        List<Predicate> predicates = each.stream().map(Part::predicate).toList();
        return all
                ? new Part(Clause.all(clauses), new Predicate.All(predicates))
                : new Part(Clause.any(clauses), new Predicate.Any(predicates));
    }

    /** A test stays opaque if Lance gets it in another form, as when its constant is beyond the column's range. */
    private Part typed(Clause clause, Expression subject, Term term, Function<ColumnTests, Optional<Predicate>> test) {
        Optional<Predicate> typed = subject instanceof Expression.ColumnName column
                ? ColumnTests.of(scope.resolve(column.name()), term).flatMap(test)
                : Optional.empty();
        return typed.filter(predicate -> predicate.negated() == clause.negated())
                .map(predicate -> new Part(clause, predicate))
                .orElseGet(() -> opaque(clause, subject));
    }

    private Part opaque(Clause clause, Expression... read) {
        List<List<String>> paths = Stream.of(read)
                .flatMap(value -> Expressions.flatten(value).stream())
                .filter(Expression.ColumnName.class::isInstance)
                .map(column ->
                        scope.resolve(((Expression.ColumnName) column).name()).names())
                .distinct()
                .toList();
        return new Part(clause, new Predicate.Opaque(paths, clause.negated()));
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
