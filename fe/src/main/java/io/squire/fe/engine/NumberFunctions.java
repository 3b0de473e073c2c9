package io.squire.fe.engine;

import static io.squire.fe.engine.SqlType.BIGINT;
import static io.squire.fe.engine.SqlType.DOUBLE;

import io.squire.fe.sql.Expression;
import io.squire.thrift.TTypeKind;
import java.util.List;

/** Mathematics. As in MySQL, an argument outside a function's domain gives NULL. */
final class NumberFunctions {
    private static final int MAX_PLACES = 30;

    private NumberFunctions() {}

    static void addTo(Functions table) {
        table.add("abs", 1, 1, call -> Typed.of(call.number(0).type(), "abs($1)", call.number(0)));
        table.add("sign", 1, 1, call -> Typed.of(BIGINT, "sign($1)", call.number(0)));
        table.add("ceil ceiling", 1, 1, call -> whole("ceil", call.number(0)));
        table.add("floor", 1, 1, call -> whole("floor", call.number(0)));
        table.add("round", 1, 2, call -> rounded("round", call));
        table.add("truncate", 1, 2, call -> rounded("trunc", call));
        table.add("mod", 2, 2, call -> call.operators().arithmetic(call.get(0), '%', call.get(1)));
        table.add(
                Expression.Call.DIVIDED_IN_KIND,
                2,
                2,
                call -> call.number(0).type().isWhole() && call.number(1).type().isWhole()
                        ? Typed.of(BIGINT, "$1 // $2", call.number(0), call.number(1))
                        : call.operators().arithmetic(call.get(0), '/', call.get(1)));
        table.add(
                "div",
                2,
                2,
                call -> call.number(0).type().isWhole() && call.number(1).type().isWhole()
                        ? Typed.of(BIGINT, "$1 // $2", call.number(0), call.number(1))
                        : quotient(call));
        for (String name : List.of("exp", "cbrt", "sin", "cos", "tan", "atan", "degrees", "radians")) {
            table.define(name, DOUBLE, name + "($1)", DOUBLE);
        }
        for (String name : List.of("asin", "acos")) {
            table.define(name, DOUBLE, "CASE WHEN abs($1) <= 1 THEN " + name + "($1) END", DOUBLE);
        }
        for (String name : List.of("ln", "log2", "log10")) {
            table.define(
                    name.equals("ln") ? "ln log" : name, DOUBLE, "CASE WHEN $1 > 0 THEN " + name + "($1) END", DOUBLE);
        }
        table.define("log", DOUBLE, "CASE WHEN $1 > 0 AND $2 > 0 THEN ln($2) / ln($1) END", DOUBLE, DOUBLE);
        table.define("sqrt", DOUBLE, "CASE WHEN $1 >= 0 THEN sqrt($1) END", DOUBLE);
        table.define("pow power", DOUBLE, "pow($1, $2)", DOUBLE, DOUBLE);
        table.define("atan2", DOUBLE, "atan2($1, $2)", DOUBLE, DOUBLE);
        table.define("pi", DOUBLE, "pi()");
        table.define("rand random", DOUBLE, "random()");
        for (String operator : List.of("&", "|", "<<", ">>")) {
            table.define(operator, BIGINT, "$1 " + operator + " $2", BIGINT, BIGINT);
        }
        table.define("^", BIGINT, "xor($1, $2)", BIGINT, BIGINT);
        table.define("bit_count", BIGINT, "bit_count($1)", BIGINT);
    }

    /** Takes the remainder off first, so that decimals divide exactly. */
    private static Typed quotient(FunctionCall call) {
        Operators operators = call.operators();
        Typed multiple = operators.arithmetic(call.get(0), '-', operators.arithmetic(call.get(0), '%', call.get(1)));
        return Typed.of(BIGINT, "$1", operators.arithmetic(multiple, '/', call.get(1)));
    }

    private static Typed whole(String function, Typed number) {
        SqlType type = number.type();
        return type.isWhole()
                ? number
                : Typed.of(
                        type.isFloating() ? DOUBLE : SqlType.decimal(SqlType.MAX_DIGITS, 0), function + "($1)", number);
    }

    private static Typed rounded(String function, FunctionCall call) {
        int places = call.count() == 1 ? 0 : call.constantInteger(1, -MAX_PLACES, MAX_PLACES);
        SqlType from = call.number(0).type();
        if (from.is(TTypeKind.DECIMAL)) {
            return Typed.of(
                    SqlType.decimal(SqlType.MAX_DIGITS, Math.max(0, Math.min(places, from.scale()))),
                    function + "($1, " + places + ")",
                    call.as(0, SqlType.decimal(SqlType.MAX_DIGITS, from.scale())));
        }
        SqlType type = from.isWhole() ? BIGINT : DOUBLE;
        return Typed.of(type, function + "($1, " + places + ")", call.as(0, type));
    }
}
