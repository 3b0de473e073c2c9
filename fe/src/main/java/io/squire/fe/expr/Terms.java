package io.squire.fe.expr;

import com.google.common.collect.Lists;
import io.squire.common.index.FieldPath;
import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Term.Family;
import io.squire.fe.result.Value;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Expression.Operator;
import io.squire.thrift.TTypeKind;
import java.math.BigInteger;
import java.time.Instant;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Optional;

/** Renders the values in one filter: columns, arithmetic and functions. */
final class Terms {
    /** No text is longer than a row may be. */
    private static final BigInteger LONGEST_TEXT = BigInteger.ONE.shiftLeft(Integer.SIZE);

    private final TableScope scope;
    private final Environment environment;
    private final LanceArithmetic arithmetic = new LanceArithmetic();

    Terms(TableScope scope, Environment environment) {
        this.scope = scope;
        this.environment = environment;
    }

    Term of(Expression expression) {
        if (Expressions.isConstant(expression)) {
            Value value = Evaluator.constant(expression, environment);
            return value instanceof Value.Text text
                    ? Term.text(LanceSql.string(text.string()), "the text " + value.quoted())
                    : Term.computed(Quantity.of(value));
        } else if (expression instanceof Expression.ColumnName column) {
            return StoredTerms.of(scope.resolve(column.name()), environment.zone());
        } else if (expression instanceof Expression.Arithmetic sum) {
            return Term.computed(arithmetic.apply(
                    of(sum.left()).asNumber("Arithmetic"),
                    sum.operator(),
                    of(sum.right()).asNumber("Arithmetic")));
        } else if (expression instanceof Expression.Call call) {
            return call(call);
        }
        throw SqlException.generic(
                "Lance takes no condition as a value, and no aggregate, subquery, CASE, CAST or INTERVAL");
    }

    static boolean isContains(Expression.Call call) {
        return call.arguments().size() == 2
                && (call.function().equals("array_contains") || call.function().equals("array_has"));
    }

    boolean mayOverflow() {
        return arithmetic.mayOverflow();
    }

    Clause compare(Term left, Operator operator, Term right) {
        if (left.form() instanceof Quantity first && right.form() instanceof Quantity second) {
            return arithmetic.compare(first, operator, second);
        }
        if (left.form() instanceof Term.Plain first && right.form() instanceof Term.Plain second) {
            boolean mixed = first.family() != second.family();
            Term.Plain one = mixed ? onWallClock(first) : first;
            Term.Plain other = mixed ? onWallClock(second) : second;
            if (one.family() == other.family()) {
                return Clause.comparing(one.sql(), operator, other.sql()).withoutLimit();
            }
        }
        throw SqlException.generic("Cannot compare " + left.label() + " with " + right.label() + " in Lance");
    }

    /** Only for a fixed offset: Lance's rules of named zones are not the engine's, and end with this century. */
    private Term.Plain onWallClock(Term.Plain time) {
        ZoneRules rules = environment.zone().getRules();
        if (time.family() != Family.INSTANT || !rules.isFixedOffset()) {
            return time;
        }
        long micros = rules.getOffset(Instant.EPOCH).getTotalSeconds() * 1_000_000L;
        return new Term.Plain(Family.WALL_CLOCK, "(" + time.sql() + " + " + micros + ")");
    }

    private Term call(Expression.Call call) {
        String function = call.function();
        if (call.arguments().size() == 1) {
            Term argument = of(call.arguments().get(0));
            switch (function) {
                case "lower" -> {
                    // Lance would give two letters for the first, and look at the neighbours of the second.
                    return Term.text(
                            "lower(replace(replace(" + argument.asText(function) + ", 'İ', 'i'), 'Σ', 'σ'))",
                            "the result of lower");
                }
                case "upper" -> {
                    return Term.text("upper(" + argument.asText(function) + ")", "the result of upper");
                }
                case "length", "char_length" -> {
                    String name = function.equals("length") ? "octet_length" : "length";
                    return Term.computed(Quantity.exact(
                            name + "(" + argument.asText(function) + ")::BIGINT",
                            Quantity.Kind.BIGINT,
                            0,
                            LONGEST_TEXT));
                }
                case "abs" -> {
                    return Term.computed(arithmetic.abs(argument.asNumber(function)));
                }
                default -> {}
            }
        }
        if (isContains(call)) {
            return contains(call.arguments().get(0), call.arguments().get(1));
        }
        throw SqlException.generic(
                "Function " + function + " with " + call.arguments().size()
                        + " argument(s) is not supported in a filter; there are lower, upper, length, char_length, abs and array_contains");
    }

    private Term contains(Expression list, Expression wanted) {
        if (list instanceof Expression.ColumnName column && Expressions.isConstant(wanted)) {
            FieldPath path = scope.resolve(column.name());
            Value value = Evaluator.constant(wanted, environment);
            if (path.leaf().getKind() == TTypeKind.ARRAY && !value.isNull()) {
                Term element = StoredTerms.elementOf(path, environment.zone());
                List<String> literals = element.inDomain(domain -> domain.literals(value));
                String sql = literals.isEmpty()
                        ? "nullif(" + element.sql() + " IS NULL, true)"
                        : Clause.any(Lists.transform(
                                        literals,
                                        literal -> Clause.of("array_has(" + element.sql() + ", " + literal + ")")))
                                .sql();
                return new Term(
                        sql, "the result of array_contains", Optional.empty(), new Term.Plain(Family.BOOLEAN, sql));
            }
        }
        throw SqlException.generic("array_contains takes an array column and a constant other than NULL in Lance");
    }
}
