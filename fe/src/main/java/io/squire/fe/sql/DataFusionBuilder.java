package io.squire.fe.sql;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.squire.common.Spelling;
import io.squire.fe.sql.grammar.DataFusionBaseVisitor;
import io.squire.fe.sql.grammar.DataFusionParser;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.TerminalNode;

/** Turns DataFusion's SQL into an {@link Expression}. What Squire would compute differently is respelt or refused. */
final class DataFusionBuilder extends DataFusionBaseVisitor<Expression> {
    private static final int MAX_OPERATORS = 16;
    private static final int MAX_NAME_CHARS = 40;
    private static final Pattern INTERVAL = Pattern.compile("(?i)\\s*(-?\\d+)\\s*([a-z]+?)s?\\s*");

    /** DataFusion's names and Squire's, for the functions that agree. */
    private static final ImmutableMap<String, String> FUNCTIONS = ImmutableMap.copyOf(
            Splitter.on(',')
                    .withKeyValueSeparator('=')
                    .split(
                            "abs=abs,ceil=ceil,floor=floor,round=round,sqrt=sqrt,exp=exp,ln=ln,log2=log2,log10=log10,power=pow,pow=pow,"
                                    + "lower=lower,upper=upper,length=char_length,char_length=char_length,character_length=char_length,octet_length=length,"
                                    + "starts_with=starts_with,ends_with=ends_with,replace=replace,reverse=reverse,trim=trim,ltrim=ltrim,rtrim=rtrim,md5=md5,"
                                    + "regexp_like=regexp_like,regexp_match=regexp_like,coalesce=coalesce,nullif=nullif,ifnull=ifnull,nvl=ifnull,now=now,"
                                    + "array_has=array_has,array_contains=array_has,list_has=array_has,list_contains=array_has,array_has_any=array_has_any,"
                                    + "list_has_any=array_has_any,array_has_all=array_has_all,list_has_all=array_has_all,array_length=size"));

    /** These have no equal in SQL, or one that means something else. */
    private static final ImmutableSet<String> OWN_FUNCTIONS = ImmutableSet.of(
            "json_get",
            "json_get_string",
            "json_get_int",
            "json_get_float",
            "json_get_bool",
            "json_extract",
            "json_exists",
            "json_array_contains",
            "json_array_length",
            "date_part",
            "date_trunc",
            "to_timestamp");

    private static final ImmutableMap<String, String> TYPES = ImmutableMap.copyOf(
            Splitter.on(',')
                    .withKeyValueSeparator('=')
                    .split(
                            "string=string,text=string,varchar=string,float=float,real=float,double=double,decimal=decimal,date=date,boolean=boolean,"
                                    + "tinyint=tinyint,smallint=smallint,int=int,integer=int,bigint=bigint,timestamp=datetime,datetime=datetime,binary=binary"));

    static Name name(DataFusionParser.NameContext context) {
        return new Name(context.identifier().stream()
                .map(part -> part.QUOTED_NAME() == null ? part.getText() : unquoted(part.QUOTED_NAME()))
                .toList());
    }

    @Override
    public Expression visitExpression(DataFusionParser.ExpressionContext context) {
        List<Expression> parts = all(context.conjunction());
        return parts.size() == 1 ? parts.get(0) : new Expression.Or(parts);
    }

    @Override
    public Expression visitConjunction(DataFusionParser.ConjunctionContext context) {
        List<Expression> parts = all(context.negation());
        return parts.size() == 1 ? parts.get(0) : new Expression.And(parts);
    }

    @Override
    public Expression visitNegation(DataFusionParser.NegationContext context) {
        Expression value = visit(context.sum());
        Expression tested = context.test() == null ? value : test(value, context.test());
        return context.NOT().size() % 2 == 1 ? new Expression.Not(tested) : tested;
    }

    @Override
    public Expression visitSum(DataFusionParser.SumContext context) {
        return chain(all(context.product()), context.operators);
    }

    @Override
    public Expression visitProduct(DataFusionParser.ProductContext context) {
        return chain(all(context.signed()), context.operators);
    }

    @Override
    public Expression visitSigned(DataFusionParser.SignedContext context) {
        Expression value = visit(context.primary());
        if (context.subscript != null) {
            value = call("element_at", value, visit(context.subscript));
        }
        if (context.type() != null) {
            value = cast(value, context.type());
        }
        if (context.sign == null || context.sign.getText().equals("+")) {
            return value;
        }
        return value instanceof Expression.Numeral number
                ? new Expression.Numeral(number.value().negate())
                : new Expression.Arithmetic(new Expression.Numeral(BigDecimal.ZERO), '-', value);
    }

    @Override
    public Expression visitNullLiteral(DataFusionParser.NullLiteralContext context) {
        return new Expression.Null();
    }

    @Override
    public Expression visitBooleanLiteral(DataFusionParser.BooleanLiteralContext context) {
        return new Expression.Bool(context.TRUE() != null);
    }

    @Override
    public Expression visitNumberLiteral(DataFusionParser.NumberLiteralContext context) {
        return new Expression.Numeral(Tokens.number(context.getStart()));
    }

    @Override
    public Expression visitBytesLiteral(DataFusionParser.BytesLiteralContext context) {
        return call(
                "unhex",
                new Expression.Text(
                        context.getText().substring(2, context.getText().length() - 1)));
    }

    @Override
    public Expression visitStringLiteral(DataFusionParser.StringLiteralContext context) {
        return new Expression.Text(unquoted(context.STRING()));
    }

    @Override
    public Expression visitInterval(DataFusionParser.IntervalContext context) {
        Matcher parts =
                INTERVAL.matcher(unquoted(context.STRING()) + (context.unit == null ? "" : context.unit.getText()));
        return Optional.of(parts)
                .filter(Matcher::matches)
                .flatMap(found -> Numbers.parse(found.group(1)))
                .map(amount -> new Expression.Interval(new Expression.Numeral(amount), parts.group(2)))
                .orElseThrow(() -> SyntaxErrors.at(
                        context.getStart(), "write an interval as one number and one unit, such as INTERVAL '7 days'"));
    }

    /** The column that it meets gives text its type. */
    @Override
    public Expression visitTypedLiteral(DataFusionParser.TypedLiteralContext context) {
        Expression text = new Expression.Text(unquoted(context.STRING()));
        return word(context.type().IDENTIFIER()).matches("date|time|timestamp|decimal")
                ? text
                : cast(text, context.type());
    }

    @Override
    public Expression visitArrayLiteral(DataFusionParser.ArrayLiteralContext context) {
        return new Expression.Call("array", all(context.expression()));
    }

    @Override
    public Expression visitCast(DataFusionParser.CastContext context) {
        return cast(visit(context.expression()), context.type());
    }

    @Override
    public Expression visitCall(DataFusionParser.CallContext context) {
        String function = word(context.IDENTIFIER());
        List<Expression> arguments = all(context.expression());
        return switch (function) {
            case "make_array" -> new Expression.Call("array", arguments);
            case "contains" ->
                new Expression.Comparison(
                        new Expression.Call("instr", arguments),
                        Expression.Operator.GREATER,
                        new Expression.Numeral(BigDecimal.ZERO));
            case "concat" ->
                new Expression.Call(
                        "concat_ws",
                        Stream.concat(Stream.of(new Expression.Text("")), arguments.stream())
                                .toList());
            default ->
                new Expression.Call(
                        OWN_FUNCTIONS.contains(function)
                                ? Expression.Call.ofLanceDb(function)
                                : known(
                                        FUNCTIONS,
                                        "function",
                                        context.IDENTIFIER(),
                                        Sets.union(FUNCTIONS.keySet(), OWN_FUNCTIONS)),
                        arguments);
        };
    }

    @Override
    public Expression visitColumn(DataFusionParser.ColumnContext context) {
        return new Expression.ColumnName(name(context.name()));
    }

    @Override
    public Expression visitParenthesized(DataFusionParser.ParenthesizedContext context) {
        return visit(context.expression());
    }

    private Expression test(Expression left, DataFusionParser.TestContext test) {
        List<Expression> operands = all(test.getRuleContexts(DataFusionParser.SumContext.class));
        if (!(test instanceof DataFusionParser.IsContext)
                && Stream.concat(Stream.of(left), operands.stream()).anyMatch(DataFusionBuilder::isJsonGet)) {
            throw SyntaxErrors.at(
                    test.getStart(),
                    "LanceDB compares the bytes in which it stores a result of json_get; use json_get_string, json_get_int or the like");
        }
        // Squire compares constants with each other ignoring case.
        Expression value =
                left instanceof Expression.Text && operands.stream().noneMatch(Expression.ColumnName.class::isInstance)
                        ? new Expression.Collate(left, "binary")
                        : left;
        boolean negated = test.getToken(DataFusionParser.NOT, 0) != null;
        Expression plain;
        if (test instanceof DataFusionParser.ComparisonContext comparison) {
            plain = new Expression.Comparison(
                    value, Expression.Operator.of(comparison.operator.getText().replace("==", "=")), operands.get(0));
        } else if (test instanceof DataFusionParser.IsContext is) {
            plain = is.NULL() != null ? new Expression.IsNull(value) : new Expression.IsBool(value, is.TRUE() != null);
        } else if (test instanceof DataFusionParser.DistinctContext) {
            plain = call("<=>", value, operands.get(0));
            negated = !negated;
        } else if (test instanceof DataFusionParser.InContext) {
            plain = new Expression.In(value, operands);
        } else if (test instanceof DataFusionParser.BetweenContext) {
            plain = new Expression.Between(value, operands.get(0), operands.get(1));
        } else {
            plain = test.getToken(DataFusionParser.LIKE, 0) != null
                    ? new Expression.Like(value, operands.get(0))
                    : new Expression.Like(call("lower", value), call("lower", operands.get(0)));
        }
        return negated ? new Expression.Not(plain) : plain;
    }

    private static boolean isJsonGet(Expression value) {
        return value instanceof Expression.Call call && call.function().equals(Expression.Call.ofLanceDb("json_get"));
    }

    private static Expression chain(List<Expression> operands, List<Token> operators) {
        if (operators.size() > MAX_OPERATORS) {
            throw SyntaxErrors.at(
                    operators.get(MAX_OPERATORS), "more than " + MAX_OPERATORS + " arithmetic operators in a row");
        }
        Expression result = operands.get(0);
        for (int i = 0; i < operators.size(); i++) {
            String operator = operators.get(i).getText();
            Expression right = operands.get(i + 1);
            result = switch (operator) {
                case "||" -> call("concat", result, right);
                case "/" -> call(Expression.Call.DIVIDED_IN_KIND, result, right);
                default -> new Expression.Arithmetic(result, operator.charAt(0), right);
            };
        }
        return result;
    }

    /** DataFusion cuts a fraction off, where Squire would round it. */
    private static Expression cast(Expression value, DataFusionParser.TypeContext context) {
        String type = known(TYPES, "type", context.IDENTIFIER(), TYPES.keySet());
        List<Long> sizes = type.equals("datetime")
                ? List.of(6L)
                : context.NUMBER().stream()
                        .map(size -> Tokens.integer(size.getSymbol()))
                        .toList();
        return new Expression.Cast(
                type.endsWith("int") ? call("truncate", value, new Expression.Numeral(BigDecimal.ZERO)) : value,
                type,
                sizes,
                false);
    }

    private static String known(Map<String, String> table, String kind, TerminalNode name, Set<String> suggested) {
        return Optional.ofNullable(table.get(word(name)))
                .orElseThrow(() -> SyntaxErrors.at(
                        name.getSymbol(),
                        "Squire does not have the " + kind + " " + Ascii.truncate(word(name), MAX_NAME_CHARS, "...")
                                + " of DataFusion's SQL" + Spelling.suggestion(word(name), suggested)
                                + "; leave it out, or query in SQL"));
    }

    private static Expression call(String function, Expression... arguments) {
        return new Expression.Call(function, List.of(arguments));
    }

    private static String word(TerminalNode name) {
        return name.getText().toLowerCase(Locale.ROOT);
    }

    private static String unquoted(TerminalNode quoted) {
        String text = quoted.getText();
        String quote = text.substring(0, 1);
        return text.substring(1, text.length() - 1).replace(quote + quote, quote);
    }

    private List<Expression> all(List<? extends ParserRuleContext> contexts) {
        return contexts.stream().map(this::visit).toList();
    }
}
