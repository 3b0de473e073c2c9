package io.squire.fe.sql;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.squire.fe.sql.grammar.SqlBaseVisitor;
import io.squire.fe.sql.grammar.SqlParser;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.Trees;
import org.jspecify.annotations.Nullable;

/** Turns the parse tree of an expression into an {@link Expression}. */
final class ExpressionBuilder extends SqlBaseVisitor<Expression> {
    /** Each operator deepens the tree, without a parenthesis to show for it. */
    private static final int MAX_OPERATORS = 16;

    /** The loosest first. */
    private static final ImmutableList<ImmutableSet<String>> PRECEDENCE = ImmutableList.of(
            ImmutableSet.of("xor"),
            ImmutableSet.of("<=>", "<->", "<#>"),
            ImmutableSet.of("|"),
            ImmutableSet.of("&"),
            ImmutableSet.of("<<", ">>"),
            ImmutableSet.of("+", "-"),
            ImmutableSet.of("*", "/", "%", "div", "mod"),
            ImmutableSet.of("^"));

    private static final ImmutableSet<String> CALLED_BARE =
            ImmutableSet.of("current_date", "current_time", "current_timestamp", "current_user");

    /** MySQL reserves these, but a Lance table may well have a column of such a name. */
    private static final ImmutableSet<String> CLOCKS =
            ImmutableSet.of("LOCALTIME", "LOCALTIMESTAMP", "UTC_DATE", "UTC_TIME", "UTC_TIMESTAMP");

    /** A comparison of rows repeats their values, and nested ones multiply. */
    private static final int MAX_REPEATED_TOKENS = 1 << 20;

    private long repeatedTokens;

    @Override
    public Expression visitExpression(SqlParser.ExpressionContext context) {
        List<Expression> parts = all(context.exclusion());
        return parts.size() == 1 ? parts.get(0) : new Expression.Or(parts);
    }

    @Override
    public Expression visitExclusion(SqlParser.ExclusionContext context) {
        return chain(all(context.conjunction()), context.operators, 0);
    }

    @Override
    public Expression visitConjunction(SqlParser.ConjunctionContext context) {
        List<Expression> parts = all(context.negation());
        return parts.size() == 1 ? parts.get(0) : new Expression.And(parts);
    }

    @Override
    public Expression visitNegation(SqlParser.NegationContext context) {
        long repeatedBefore = repeatedTokens;
        Expression value = visit(context.operation());
        Expression tested =
                context.test() == null ? value : test(value, context.test(), context.operation(), repeatedBefore);
        int nots = context.NOT().size();
        if (nots == 0) {
            return tested;
        }
        return new Expression.Not(nots % 2 == 1 ? tested : new Expression.Not(tested));
    }

    @Override
    public Expression visitOperation(SqlParser.OperationContext context) {
        return chain(all(context.factor()), symbols(context.operator()), 0);
    }

    @Override
    public Expression visitFactor(SqlParser.FactorContext context) {
        Expression value = chain(all(context.signed()), symbols(context.operator()), 0);
        return context.unit == null ? value : new Expression.Interval(value, context.unit.getText());
    }

    @Override
    public Expression visitSigned(SqlParser.SignedContext context) {
        Expression value = subscripted(visit(context.primary()), context.subscript());
        if (context.BINARY() != null || context.collation != null) {
            value = new Expression.Collate(value, context.collation == null ? "binary" : context.collation.getText());
        }
        if (context.minus.size() % 2 == 0) {
            return value;
        }
        return value instanceof Expression.Numeral number
                ? new Expression.Numeral(number.value().negate())
                : new Expression.Arithmetic(new Expression.Numeral(BigDecimal.ZERO), '-', value);
    }

    @Override
    public Expression visitNullLiteral(SqlParser.NullLiteralContext context) {
        return new Expression.Null();
    }

    @Override
    public Expression visitBooleanLiteral(SqlParser.BooleanLiteralContext context) {
        return new Expression.Bool(context.TRUE() != null);
    }

    @Override
    public Expression visitNumberLiteral(SqlParser.NumberLiteralContext context) {
        return new Expression.Numeral(Tokens.number(context.getStart()));
    }

    @Override
    public Expression visitStringLiteral(SqlParser.StringLiteralContext context) {
        return new Expression.Text(Tokens.string(context.STRING()));
    }

    @Override
    public Expression visitBytesLiteral(SqlParser.BytesLiteralContext context) {
        String digits = context.getText().substring(2).replace("'", "");
        return new Expression.Call("unhex", List.of(new Expression.Text("0".repeat(digits.length() % 2) + digits)));
    }

    @Override
    public Expression visitTimeLiteral(SqlParser.TimeLiteralContext context) {
        return new Expression.Text(Tokens.string(context.STRING()));
    }

    @Override
    public Expression.Variable visitVariable(SqlParser.VariableContext context) {
        return new Expression.Variable(
                (context.own == null ? "" : "@") + Tokens.identifier(context.identifier()), isGlobal(context.scope()));
    }

    @Override
    public Expression visitCall(SqlParser.CallContext context) {
        return new CallBuilder(this).call(context);
    }

    @Override
    public Expression visitArrayLiteral(SqlParser.ArrayLiteralContext context) {
        return new Expression.Call("array", all(context.expression()));
    }

    @Override
    public Expression visitChoice(SqlParser.ChoiceContext context) {
        return new Expression.Case(
                Optional.ofNullable(context.subject).map(this::visit),
                context.branch().stream()
                        .map(branch -> new Expression.Branch(visit(branch.expression(0)), visit(branch.expression(1))))
                        .toList(),
                context.otherwise == null ? new Expression.Null() : visit(context.otherwise));
    }

    @Override
    public Expression visitConvert(SqlParser.ConvertContext context) {
        Expression value = visit(context.expression());
        return context.castType() == null
                ? new Expression.Cast(value, "char", List.of(), false)
                : CallBuilder.cast(value, context.castType());
    }

    @Override
    public Expression visitNestedQuery(SqlParser.NestedQueryContext context) {
        Query query = new QueryBuilder(this).query(context.subquery());
        return context.EXISTS() == null ? new Expression.Subquery(query) : new Expression.Exists(query);
    }

    @Override
    public Expression visitAgainst(SqlParser.AgainstContext context) {
        Expression.Match.Mode mode = switch (context.searchMode() == null
                ? ""
                : context.searchMode().getText().toUpperCase(Locale.ROOT)) {
            case "", "INNATURALLANGUAGEMODE" -> Expression.Match.Mode.NATURAL_LANGUAGE;
            case "INBOOLEANMODE" -> Expression.Match.Mode.BOOLEAN;
            default ->
                throw SyntaxErrors.at(
                        context.searchMode().getStart(), "write IN NATURAL LANGUAGE MODE or IN BOOLEAN MODE");
        };
        return new Expression.Match(
                context.name().stream().map(Tokens::name).toList(), visit(context.operation()), mode);
    }

    @Override
    public Expression visitColumn(SqlParser.ColumnContext context) {
        String typed = context.getText().toLowerCase(Locale.ROOT);
        return CALLED_BARE.contains(typed) || isClock(context)
                ? new Expression.Call(typed, List.of())
                : new Expression.ColumnName(Tokens.name(context.name()));
    }

    @Override
    public Expression visitParenthesized(SqlParser.ParenthesizedContext context) {
        List<Expression> values = all(context.expression());
        return values.size() == 1 ? values.get(0) : new Expression.Call(RowComparison.ROW, values);
    }

    /** In capitals, or in a SELECT that has no table. */
    private static boolean isClock(SqlParser.ColumnContext name) {
        if (!CLOCKS.contains(name.getText().toUpperCase(Locale.ROOT))) {
            return false;
        }
        List<SqlParser.SelectCoreContext> selects = Trees.getAncestors(name).stream()
                .filter(SqlParser.SelectCoreContext.class::isInstance)
                .map(SqlParser.SelectCoreContext.class::cast)
                .toList();
        return CLOCKS.contains(name.getText())
                || (!selects.isEmpty() && selects.stream().allMatch(select -> select.FROM() == null));
    }

    static boolean isGlobal(SqlParser.@Nullable ScopeContext scope) {
        return scope != null && scope.GLOBAL() != null;
    }

    private Expression test(Expression value, SqlParser.TestContext test, ParserRuleContext left, long repeatedBefore) {
        Expression plain = RowComparison.of(value)
                .map(row -> testRow(row, test, left, repeatedBefore))
                .orElseGet(() -> testValue(value, test));
        return test.getToken(SqlParser.NOT, 0) == null ? plain : new Expression.Not(plain);
    }

    private Expression testRow(
            RowComparison row, SqlParser.TestContext test, ParserRuleContext left, long repeatedBefore) {
        List<Expression> operands = all(test.getRuleContexts(SqlParser.OperationContext.class));
        if (test instanceof SqlParser.ComparisonContext comparison) {
            noteRepeats(left.getParent(), row.values().size(), repeatedBefore);
            return row.compare(Expression.Operator.of(comparison.relational.getText()), operands.get(0));
        } else if (test instanceof SqlParser.InContext in && in.subquery() == null) {
            noteRepeats(left, operands.size(), repeatedBefore);
            return row.in(operands);
        } else if (test instanceof SqlParser.InContext in) {
            Query rows = new QueryBuilder(this).query(in.subquery());
            noteRepeats(left.getParent(), RowComparison.COPIES_FOR_A_SUBQUERY, repeatedBefore);
            return row.in(rows);
        }
        throw SyntaxErrors.at(test.getStart(), "a row of values takes only = != < <= > >= and IN");
    }

    private void noteRepeats(ParserRuleContext part, int times, long repeatedBefore) {
        repeatedTokens += times * (part.getSourceInterval().length() + repeatedTokens - repeatedBefore);
        if (repeatedTokens > MAX_REPEATED_TOKENS) {
            throw SyntaxErrors.at(
                    part.getStart(), "the rows of values are too many or too long; join with a table of them");
        }
    }

    private Expression testValue(Expression value, SqlParser.TestContext test) {
        List<Expression> operands = all(test.getRuleContexts(SqlParser.OperationContext.class));
        Expression plain;
        if (test instanceof SqlParser.ComparisonContext comparison) {
            plain = new Expression.Comparison(
                    value, Expression.Operator.of(comparison.relational.getText()), operands.get(0));
        } else if (test instanceof SqlParser.IsContext is) {
            plain = is.NULL() != null ? new Expression.IsNull(value) : new Expression.IsBool(value, is.TRUE() != null);
        } else if (test instanceof SqlParser.InContext in) {
            plain = in.subquery() == null
                    ? new Expression.In(value, operands)
                    : new Expression.InQuery(value, new QueryBuilder(this).query(in.subquery()));
        } else if (test instanceof SqlParser.MatchesContext matches) {
            plain = match(value, matches.kind, operands.get(0));
        } else if (test instanceof SqlParser.BetweenContext) {
            plain = new Expression.Between(value, operands.get(0), operands.get(1));
        } else if (test instanceof SqlParser.LikeContext like) {
            Expression pattern = like.STRING() == null
                    ? operands.get(0)
                    : backslashed(operands.get(0), like.STRING().getSymbol());
            plain = like.ILIKE() == null
                    ? new Expression.Like(value, pattern)
                    : new Expression.Like(
                            new Expression.Call("lower", List.of(value)),
                            new Expression.Call("lower", List.of(pattern)));
        } else if (test instanceof SqlParser.MemberOfContext) {
            plain = new Expression.Call("member_of", List.of(value, operands.get(0)));
        } else {
            plain = new Expression.Call("regexp_like", List.of(value, operands.get(0)));
        }
        return plain;
    }

    private static Expression match(Expression value, Token operator, Expression words) {
        if (!(value instanceof Expression.ColumnName column)) {
            throw SyntaxErrors.at(operator, operator.getText() + " needs a column on its left");
        }
        return new Expression.Match(
                List.of(column.name()),
                words,
                switch (operator.getType()) {
                    case SqlParser.MATCH_ALL -> Expression.Match.Mode.ALL;
                    case SqlParser.MATCH_PHRASE -> Expression.Match.Mode.PHRASE;
                    default -> Expression.Match.Mode.ANY;
                });
    }

    /** The same pattern, with a backslash as its escape character. */
    private static Expression backslashed(Expression pattern, Token clause) {
        String escape = Tokens.string(clause);
        if (escape.equals("\\")) {
            return pattern;
        }
        if (escape.length() != 1 || !(pattern instanceof Expression.Text text)) {
            throw SyntaxErrors.at(clause, "ESCAPE takes one character, and a quoted pattern before it");
        }
        StringBuilder out = new StringBuilder();
        String typed = text.value();
        for (int i = 0; i < typed.length(); i++) {
            boolean escapes = typed.charAt(i) == escape.charAt(0) && i + 1 < typed.length();
            out.append(escapes || typed.charAt(i) == '\\' ? "\\" : "").append(typed.charAt(escapes ? ++i : i));
        }
        return new Expression.Text(out.toString());
    }

    private Expression subscripted(Expression container, List<SqlParser.SubscriptContext> subscripts) {
        Expression value = container;
        int steps = 0;
        for (SqlParser.SubscriptContext subscript : subscripts) {
            steps += 1 + subscript.identifier().size();
            if (steps > MAX_OPERATORS) {
                throw SyntaxErrors.at(
                        subscript.getStart(), "more than " + MAX_OPERATORS + " subscripts and members in a row");
            }
            if (subscript.arrow == null) {
                value = new Expression.Call("element_at", List.of(value, visit(subscript.expression())));
            } else {
                Expression path = new Expression.Text(Tokens.string(subscript.STRING()));
                value = new Expression.Call("json_extract", List.of(value, path));
                if (subscript.arrow.getText().equals("->>")) {
                    value = new Expression.Call("json_unquote", List.of(value));
                }
            }
            for (SqlParser.IdentifierContext member : subscript.identifier()) {
                value = new Expression.Call(
                        "struct_element", List.of(value, new Expression.Text(Tokens.identifier(member))));
            }
        }
        return value;
    }

    /** Splits at the operators of one level of precedence, and joins the parts from left to right. */
    private static Expression chain(List<Expression> operands, List<Token> operators, int level) {
        if (operators.isEmpty()) {
            return operands.get(0);
        }
        int[] splits = IntStream.rangeClosed(0, operators.size())
                .filter(i -> i == operators.size() || PRECEDENCE.get(level).contains(symbol(operators.get(i))))
                .toArray();
        if (splits.length - 1 > MAX_OPERATORS) {
            throw SyntaxErrors.at(
                    operators.get(splits[MAX_OPERATORS]),
                    "more than " + MAX_OPERATORS + " arithmetic operators in a row");
        }
        Expression result = chain(operands.subList(0, splits[0] + 1), operators.subList(0, splits[0]), level + 1);
        for (int i = 1; i < splits.length; i++) {
            int from = splits[i - 1] + 1;
            result = apply(
                    result,
                    symbol(operators.get(from - 1)),
                    chain(operands.subList(from, splits[i] + 1), operators.subList(from, splits[i]), level + 1));
        }
        return result;
    }

    private static Expression apply(Expression left, String operator, Expression right) {
        return switch (operator) {
            case "+", "-", "*", "/", "%" -> new Expression.Arithmetic(left, operator.charAt(0), right);
            case "mod" -> new Expression.Arithmetic(left, '%', right);
            default -> new Expression.Call(operator, List.of(left, right));
        };
    }

    private static List<Token> symbols(List<SqlParser.OperatorContext> operators) {
        return operators.stream().map(ParserRuleContext::getStart).toList();
    }

    private static String symbol(Token operator) {
        return operator.getText().toLowerCase(Locale.ROOT);
    }

    List<Expression> all(List<? extends ParserRuleContext> contexts) {
        return contexts.stream().map(this::visit).toList();
    }
}
