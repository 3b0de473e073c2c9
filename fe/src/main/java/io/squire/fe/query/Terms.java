package io.squire.fe.query;

import io.squire.common.index.FieldPath;
import io.squire.fe.error.SqlException;
import io.squire.fe.query.Term.Family;
import io.squire.fe.sql.Expression;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.math.BigDecimal;
import java.util.Optional;

/** Renders the values in a filter: columns, arithmetic and functions. */
final class Terms {
    private final TableScope scope;
    private final Environment environment;

    Terms(TableScope scope, Environment environment) {
        this.scope = scope;
        this.environment = environment;
    }

    Term of(Expression expression) {
        if (Expressions.isConstant(expression)) {
            return constant(Evaluator.constant(expression, environment));
        } else if (expression instanceof Expression.ColumnName column) {
            return column(scope.resolve(column.name()));
        } else if (expression instanceof Expression.Arithmetic sum) {
            return arithmetic(of(sum.left()), sum.operator(), of(sum.right()));
        } else if (expression instanceof Expression.Call call) {
            return call(call);
        }
        throw SqlException.generic(
                "A filter of a search takes no condition as a value, and no aggregate, subquery, CASE, CAST or INTERVAL; put it in WHERE");
    }

    static boolean isContains(Expression.Call call) {
        return call.arguments().size() == 2
                && (call.function().equals("array_contains") || call.function().equals("array_has"));
    }

    /** False if there is arithmetic on decimals, which Lance would do in floating point. */
    boolean areExact(Expression condition) {
        return Expressions.flatten(condition).stream()
                .filter(part -> part instanceof Expression.Arithmetic && !Expressions.isConstant(part))
                .allMatch(part -> of(part).family() == Family.INTEGER
                        || Expressions.flatten(part).stream().anyMatch(this::isFloating));
    }

    private boolean isFloating(Expression part) {
        if (part instanceof Expression.ColumnName column) {
            TTypeKind kind = scope.resolve(column.name()).leaf().getKind();
            return kind == TTypeKind.FLOAT || kind == TTypeKind.DOUBLE;
        }
        return part instanceof Expression.Arithmetic sum && sum.operator() == '/';
    }

    private Term column(FieldPath path) {
        TField field = path.leaf();
        String sql = LanceSql.column(path);
        // Lance compares these only after a cast, and no index takes them.
        if (field.getKind() == TTypeKind.TIME) {
            sql = Domains.timeOfDay(sql);
        } else if (field.getNative_type().equals("duration")) {
            sql = "CAST(" + sql + " AS BIGINT)";
        }
        return new Term(
                sql,
                "column " + path.dotted() + " of type " + field.getSql_type(),
                Family.of(field.getKind()),
                Domains.of(field, environment.zone()));
    }

    private static Term constant(Value value) {
        if (value instanceof Value.Text text) {
            return new Term(
                    LanceSql.string(text.string()),
                    "the text " + value.quoted(),
                    Family.TEXT,
                    Optional.of(Domains.TEXT));
        }
        if (value.isNull()) {
            return number("CAST(NULL AS BIGINT)", true);
        }
        BigDecimal number = value.toNumber();
        boolean whole = number.scale() <= 0 && number.toBigInteger().bitLength() < Long.SIZE;
        return number(whole ? Domains.integer(number.toBigInteger()) : Domains.floating(value), whole);
    }

    /** Widens first, since Lance would wrap around in a narrow type. As in MySQL, / keeps fractions and 1/0 is NULL. */
    private static Term arithmetic(Term left, char operator, Term right) {
        boolean whole = operator != '/' && left.family() == Family.INTEGER && right.family() == Family.INTEGER;
        String second = widen(right, whole, "Arithmetic");
        if (operator == '/' || operator == '%') {
            second = "nullif(" + second + (whole ? ", 0)" : ", 0.0)");
        }
        return number("(" + widen(left, whole, "Arithmetic") + " " + operator + " " + second + ")", whole);
    }

    private Term call(Expression.Call call) {
        String function = call.function();
        if (call.arguments().size() == 1) {
            Term argument = of(call.arguments().get(0));
            switch (function) {
                case "lower", "upper" -> {
                    return new Term(
                            onText(function, argument),
                            "the result of " + function,
                            Family.TEXT,
                            Optional.of(Domains.TEXT));
                }
                case "length", "char_length" -> {
                    return number(onText(function.equals("length") ? "octet_length" : "length", argument), true);
                }
                case "abs" -> {
                    boolean whole = argument.family() == Family.INTEGER;
                    return number("abs(" + widen(argument, whole, function) + ")", whole);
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
                String literal = column(new FieldPath(path.leaf().getChildren()))
                        .inDomain(domain -> domain.literal(value))
                        .orElseThrow(() -> SqlException.generic(value.quoted() + " cannot be an element of "
                                + path.leaf().getSql_type()));
                return new Term(
                        "array_has(" + LanceSql.column(path) + ", " + literal + ")",
                        "the result of array_contains",
                        Family.BOOLEAN,
                        Optional.empty());
            }
        }
        throw SqlException.generic("array_contains takes an array column and a constant other than NULL");
    }

    private static String onText(String function, Term argument) {
        return function + "(" + argument.require(Family.TEXT::equals, function).sql() + ")";
    }

    private static String widen(Term term, boolean whole, String user) {
        return "CAST(" + term.require(Family::isNumeric, user).sql() + (whole ? " AS BIGINT)" : " AS DOUBLE)");
    }

    private static Term number(String sql, boolean whole) {
        return new Term(
                sql,
                "a number",
                whole ? Family.INTEGER : Family.FRACTION,
                Optional.of(whole ? Domains.BIGINT : Domains.DOUBLE));
    }
}
