package io.squire.fe.sql;

import com.google.common.base.Ascii;
import io.squire.fe.sql.grammar.SqlParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.misc.Interval;
import org.jspecify.annotations.Nullable;

/** Turns the parse tree of a SELECT, or of the tail of a SHOW, into records. */
final class QueryBuilder {
    private static final int MAX_LABEL_CHARS = 256;
    private static final int MAX_ENTRIES = 1024;

    private static final int MAX_OPERANDS = 256;

    private final ExpressionBuilder expressions;

    QueryBuilder() {
        this(new ExpressionBuilder());
    }

    QueryBuilder(ExpressionBuilder expressions) {
        this.expressions = expressions;
    }

    Query query(SqlParser.QueryContext context) {
        return query(
                context.with(), operand(context.operand()), context.combination(), context.orderBy(), context.limit());
    }

    Query query(SqlParser.SubqueryContext context) {
        return query(
                context.with(),
                select(context.selectCore()),
                context.combination(),
                context.orderBy(),
                context.limit());
    }

    List<Selection.SortKey> order(SqlParser.@Nullable OrderByContext order) {
        return order == null
                ? List.of()
                : bounded(order.sortKey()).stream().map(this::sortKey).toList();
    }

    RowFilter filter(SqlParser.@Nullable RowFilterContext context) {
        return context == null
                ? RowFilter.NONE
                : new RowFilter(
                        Optional.ofNullable(context.STRING()).map(Tokens::string),
                        selection(context.expression(), null, null));
    }

    RowFilter filter(
            SqlParser.@Nullable ExpressionContext where,
            SqlParser.@Nullable OrderByContext order,
            SqlParser.@Nullable LimitContext limit) {
        return new RowFilter(Optional.empty(), selection(where, order, limit));
    }

    Selection selection(
            SqlParser.@Nullable ExpressionContext where,
            SqlParser.@Nullable OrderByContext order,
            SqlParser.@Nullable LimitContext limit) {
        return new Selection(
                Optional.ofNullable(where).map(expressions::visit),
                order(order),
                limit == null || limit.offset == null ? 0 : Tokens.integer(limit.offset),
                limit == null ? OptionalLong.empty() : OptionalLong.of(Tokens.integer(limit.count)));
    }

    private Query query(
            SqlParser.@Nullable WithContext with,
            Query first,
            List<SqlParser.CombinationContext> rest,
            SqlParser.@Nullable OrderByContext order,
            SqlParser.@Nullable LimitContext limit) {
        Query body = rest.isEmpty() ? first : combine(first, rest);
        Selection tail = selection(null, order, limit);
        return new Query(
                with == null ? List.of() : named(with),
                body.distinct(),
                body.items(),
                body.source(),
                body.grouping(),
                new Selection(body.selection().where(), tail.order(), tail.offset(), tail.limit()));
    }

    private List<Query.Named> named(SqlParser.WithContext with) {
        if (with.RECURSIVE() != null) {
            throw SyntaxErrors.at(with.RECURSIVE().getSymbol(), "WITH RECURSIVE is not supported");
        }
        return with.namedQuery().stream()
                .map(entry -> new Query.Named(
                        Tokens.identifier(entry.identifier()),
                        SourceBuilder.columns(entry.columnList()),
                        query(entry.query())))
                .toList();
    }

    /** INTERSECT binds tighter than UNION and EXCEPT. */
    private Query combine(Query first, List<SqlParser.CombinationContext> rest) {
        if (rest.size() >= MAX_OPERANDS) {
            throw SyntaxErrors.at(
                    rest.get(MAX_OPERANDS - 1).getStart(), "more than " + MAX_OPERANDS + " queries are combined");
        }
        List<Query.Combination.Step> steps = rest.stream()
                .map(step -> new Query.Combination.Step(
                        Query.Combination.Kind.valueOf(step.kind.getText().toUpperCase(Locale.ROOT)),
                        step.ALL() != null,
                        operand(step.operand())))
                .toList();
        List<Query.Combination.Step> loose = new ArrayList<>();
        int end = steps.size();
        for (int i = end - 1; i >= 0; i--) {
            Query.Combination.Step step = steps.get(i);
            if (step.kind() != Query.Combination.Kind.INTERSECT) {
                loose.add(
                        0,
                        new Query.Combination.Step(
                                step.kind(), step.all(), chain(step.query(), steps.subList(i + 1, end))));
                end = i;
            }
        }
        return chain(chain(first, steps.subList(0, end)), loose);
    }

    private static Query chain(Query first, List<Query.Combination.Step> steps) {
        return steps.isEmpty() ? first : Query.all(new Query.Combination(first, List.copyOf(steps)));
    }

    private Query operand(SqlParser.OperandContext context) {
        return context.query() == null
                ? select(context.selectCore())
                : Query.all(new Query.Derived(query(context.query()), Optional.empty(), List.of()));
    }

    private Query select(SqlParser.SelectCoreContext context) {
        return new Query(
                List.of(),
                context.DISTINCT() != null,
                bounded(context.selectItem()).stream().map(this::item).toList(),
                new SourceBuilder(this, expressions).from(context.joined()),
                new Query.Grouping(
                        bounded(context.groups).stream().map(expressions::visit).toList(),
                        context.ROLLUP() != null,
                        Optional.ofNullable(context.having).map(expressions::visit)),
                selection(context.where, null, null));
    }

    private Selection.SortKey sortKey(SqlParser.SortKeyContext context) {
        boolean ascending = context.DESC() == null;
        return new Selection.SortKey(
                expressions.visit(context.expression()),
                ascending,
                context.NULLS() == null ? ascending : context.FIRST() != null);
    }

    private Query.Item item(SqlParser.SelectItemContext context) {
        if (context.expression() == null) {
            return new Query.Star(
                    Optional.ofNullable(context.name()).map(Tokens::name), SourceBuilder.columns(context.columnList()));
        }
        Expression value = expressions.visit(context.expression());
        if (context.word() != null) {
            return new Query.Value(value, Tokens.word(context.word()));
        }
        String label;
        if (value instanceof Expression.ColumnName column) {
            label = column.name().last();
        } else if (value instanceof Expression.Text text) {
            label = text.value();
        } else {
            label = context.getStart()
                    .getInputStream()
                    .getText(Interval.of(
                            context.getStart().getStartIndex(),
                            context.getStop().getStopIndex()));
        }
        return new Query.Value(value, Ascii.truncate(label, MAX_LABEL_CHARS, ""));
    }

    private static <T extends ParserRuleContext> List<T> bounded(List<T> entries) {
        if (entries.size() > MAX_ENTRIES) {
            throw SyntaxErrors.at(
                    entries.get(MAX_ENTRIES).getStart(), "the list has more than " + MAX_ENTRIES + " entries");
        }
        return entries;
    }
}
