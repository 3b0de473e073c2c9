package io.squire.fe.sql;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import io.squire.fe.sql.grammar.SqlParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;

/** Turns the parse tree of a call, in any of its spellings, into an {@link Expression}. */
final class CallBuilder {
    /** With an interval they are arithmetic, in which {@code now()} stays a constant that an index can serve. */
    private static final ImmutableMap<String, Character> SHIFTS =
            ImmutableMap.of("date_add", '+', "adddate", '+', "date_sub", '-', "subdate", '-');

    private static final ImmutableSet<String> BEGIN_WITH_A_UNIT =
            ImmutableSet.of("timestampdiff", "timestampadd", "get_format");

    private final ExpressionBuilder expressions;

    CallBuilder(ExpressionBuilder expressions) {
        this.expressions = expressions;
    }

    static Expression cast(Expression value, SqlParser.CastTypeContext context) {
        if (context.array != null && !context.array.getText().equalsIgnoreCase("array")) {
            throw SyntaxErrors.at(context.array, "only ARRAY takes a type in angle brackets");
        }
        SqlParser.ScalarTypeContext type = context.scalarType();
        String name = type.getStart().getText() + (type.second == null ? "" : " " + type.second.getText());
        return new Expression.Cast(
                value,
                name.toLowerCase(Locale.ROOT),
                type.INTEGER().stream()
                        .map(size -> Tokens.integer(size.getSymbol()))
                        .toList(),
                context.array != null);
    }

    Expression call(SqlParser.CallContext context) {
        SqlParser.FunctionNameContext name = context.functionName();
        String function = (name.identifier() == null ? name.getText() : Tokens.identifier(name.identifier()))
                .toLowerCase(Locale.ROOT);
        Expression call;
        if (context.arguments() != null) {
            call = call(function, context.arguments());
        } else if (!context.getChild(2).getText().equals("*")) {
            call = new Expression.Call(function, List.of());
        } else if (function.equals("count")) {
            call = new Expression.CountAll();
        } else {
            throw SyntaxErrors.at(context.getStart(), "only count takes *");
        }
        return context.window() == null ? call : window(call, context.window());
    }

    private Expression call(String function, SqlParser.ArgumentsContext context) {
        List<Expression> arguments = expressions.all(context.expression());
        if (context.returned != null) {
            if (!function.equals("json_value")) {
                throw SyntaxErrors.at(context.RETURNING().getSymbol(), "only JSON_VALUE takes RETURNING");
            }
            // The JSON value itself, so that a string keeps its quotes if JSON is wanted.
            boolean json = context.returned.getText().equalsIgnoreCase("json");
            return cast(new Expression.Call(json ? "json_extract" : function, arguments), context.returned);
        }
        if (function.equals("cast") != (context.castType() != null)) {
            throw SyntaxErrors.at(context.getStart(), "write CAST(value AS type)");
        }
        if (context.side != null && (!function.equals("trim") || context.FROM() == null)) {
            throw SyntaxErrors.at(context.side, "write TRIM(" + context.side.getText() + " text FROM value)");
        }
        if (context.castType() != null) {
            return cast(arguments.get(0), context.castType());
        }
        if (context.FROM() != null) {
            return withFrom(function, context, arguments);
        }
        Expression.Call call = new Expression.Call(function, arguments);
        if (context.DISTINCT() != null || context.orderBy() != null || context.SEPARATOR() != null) {
            return new Expression.Aggregate(
                    call,
                    context.DISTINCT() != null,
                    new QueryBuilder(expressions).order(context.orderBy()),
                    Optional.ofNullable(context.STRING()).map(Tokens::string));
        }
        if (function.equals("count") && arguments.size() == 1 && arguments.get(0) instanceof Expression.Numeral) {
            return new Expression.CountAll();
        }
        if (SHIFTS.containsKey(function) && arguments.size() == 2 && arguments.get(1) instanceof Expression.Interval) {
            return new Expression.Arithmetic(arguments.get(0), SHIFTS.get(function), arguments.get(1));
        }
        return BEGIN_WITH_A_UNIT.contains(function) ? withUnit(function, arguments) : call;
    }

    private static Expression withFrom(
            String function, SqlParser.ArgumentsContext context, List<Expression> arguments) {
        return switch (function) {
            case "substring", "substr" -> new Expression.Call(function, arguments);
            case "extract" -> withUnit(function, arguments);
            case "trim" ->
                new Expression.Call(
                        context.LEADING() != null ? "ltrim" : context.TRAILING() != null ? "rtrim" : function,
                        Lists.reverse(arguments));
            default -> throw SyntaxErrors.at(context.FROM().getSymbol(), "only EXTRACT, SUBSTRING and TRIM take FROM");
        };
    }

    /** A unit of time looks like a column. */
    private static Expression withUnit(String function, List<Expression> arguments) {
        List<Expression> named = new ArrayList<>(arguments);
        if (arguments.get(0) instanceof Expression.ColumnName unit) {
            named.set(0, new Expression.Text(unit.name().toString()));
        }
        return new Expression.Call(function, List.copyOf(named));
    }

    private Expression window(Expression function, SqlParser.WindowContext context) {
        List<SqlParser.FrameEdgeContext> edges = context.frameEdge();
        return new Expression.Window(
                function,
                expressions.all(context.expression()),
                new QueryBuilder(expressions).order(context.orderBy()),
                Optional.ofNullable(context.unit)
                        .map(unit -> new Expression.Frame(
                                context.ROWS() != null,
                                edge(edges.get(0), true),
                                edges.size() == 1 ? OptionalLong.of(0) : edge(edges.get(1), false))));
    }

    private static OptionalLong edge(SqlParser.FrameEdgeContext edge, boolean start) {
        boolean before = edge.PRECEDING() != null;
        if (edge.UNBOUNDED() == null) {
            return OptionalLong.of(
                    edge.INTEGER() == null ? 0 : Tokens.integer(edge.INTEGER().getSymbol()) * (before ? -1 : 1));
        }
        if (before != start) {
            throw SyntaxErrors.at(
                    edge.getStart(), "a frame starts at UNBOUNDED PRECEDING and ends at UNBOUNDED FOLLOWING");
        }
        return OptionalLong.empty();
    }
}
