package io.squire.fe.sql;

import io.squire.fe.sql.grammar.SqlBaseVisitor;
import io.squire.fe.sql.grammar.SqlParser;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Turns the parse tree of an expression into an {@link Expression}. */
final class ExpressionBuilder extends SqlBaseVisitor<Expression> {
    /** Each operator deepens the tree, without a parenthesis to show for it. */
    private static final int MAX_OPERATORS = 16;

    @Override
    public Expression visitExpression(SqlParser.ExpressionContext context) {
        List<Expression> parts = all(context.conjunction());
        return parts.size() == 1 ? parts.get(0) : new Expression.Or(parts);
    }

    @Override
    public Expression visitConjunction(SqlParser.ConjunctionContext context) {
        List<Expression> parts = all(context.negation());
        return parts.size() == 1 ? parts.get(0) : new Expression.And(parts);
    }

    @Override
    public Expression visitNegation(SqlParser.NegationContext context) {
        Expression value = visit(context.sum());
        Expression tested = context.test() == null ? value : test(value, context.test());
        int nots = context.NOT().size();
        if (nots == 0) {
            return tested;
        }
        return new Expression.Not(nots % 2 == 1 ? tested : new Expression.Not(tested));
    }

    @Override
    public Expression visitSum(SqlParser.SumContext context) {
        return chain(context.product(), context.operators);
    }

    @Override
    public Expression visitProduct(SqlParser.ProductContext context) {
        return chain(context.signed(), context.operators);
    }

    @Override
    public Expression visitSigned(SqlParser.SignedContext context) {
        Expression value = visit(context.primary());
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
        String function = Tokens.identifier(context.identifier()).toLowerCase(Locale.ROOT);
        List<Expression> arguments = all(context.expression());
        boolean star = arguments.isEmpty() && context.getChild(2).getText().equals("*");
        if (function.equals("count")
                && (star || (arguments.size() == 1 && arguments.get(0) instanceof Expression.Numeral))) {
            return new Expression.CountAll();
        }
        if (star) {
            throw SyntaxErrors.at(context.getStart(), "only count takes *");
        }
        return new Expression.Call(function, arguments);
    }

    @Override
    public Expression visitColumn(SqlParser.ColumnContext context) {
        return new Expression.ColumnName(Tokens.name(context.name()));
    }

    @Override
    public Expression visitParenthesized(SqlParser.ParenthesizedContext context) {
        return visit(context.expression());
    }

    static boolean isGlobal(SqlParser.@Nullable ScopeContext scope) {
        return scope != null && scope.GLOBAL() != null;
    }

    private Expression test(Expression value, SqlParser.TestContext test) {
        List<Expression> operands = all(test.getRuleContexts(SqlParser.SumContext.class));
        Expression plain;
        if (test instanceof SqlParser.ComparisonContext comparison) {
            plain = new Expression.Comparison(
                    value, Expression.Operator.of(comparison.operator.getText()), operands.get(0));
        } else if (test instanceof SqlParser.IsContext is) {
            plain = is.NULL() != null ? new Expression.IsNull(value) : new Expression.IsBool(value, is.TRUE() != null);
        } else if (test instanceof SqlParser.InContext) {
            plain = new Expression.In(value, operands);
        } else if (test instanceof SqlParser.BetweenContext) {
            plain = new Expression.Between(value, operands.get(0), operands.get(1));
        } else {
            plain = new Expression.Like(value, operands.get(0));
        }
        return test.getToken(SqlParser.NOT, 0) == null ? plain : new Expression.Not(plain);
    }

    private Expression chain(List<? extends ParserRuleContext> operands, List<Token> operators) {
        if (operators.size() > MAX_OPERATORS) {
            throw SyntaxErrors.at(
                    operators.get(MAX_OPERATORS), "more than " + MAX_OPERATORS + " arithmetic operators in a row");
        }
        Expression result = visit(operands.get(0));
        for (int i = 0; i < operators.size(); i++) {
            result =
                    new Expression.Arithmetic(result, operators.get(i).getText().charAt(0), visit(operands.get(i + 1)));
        }
        return result;
    }

    private List<Expression> all(List<? extends ParserRuleContext> contexts) {
        return contexts.stream().map(this::visit).toList();
    }
}
