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

    private final ExpressionBuilder expressions = new ExpressionBuilder();

    Query query(SqlParser.QueryContext context) {
        return new Query(
                bounded(context.selectItem()).stream().map(this::item).toList(),
                Optional.ofNullable(context.source()).map(QueryBuilder::source),
                selection(context.expression(), context.orderBy(), context.limit()));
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

    private Selection selection(
            SqlParser.@Nullable ExpressionContext where,
            SqlParser.@Nullable OrderByContext order,
            SqlParser.@Nullable LimitContext limit) {
        return new Selection(
                Optional.ofNullable(where).map(expressions::visit),
                order == null
                        ? List.of()
                        : bounded(order.sortKey()).stream().map(this::sortKey).toList(),
                limit == null || limit.offset == null ? 0 : Tokens.integer(limit.offset),
                limit == null ? OptionalLong.empty() : OptionalLong.of(Tokens.integer(limit.count)));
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
            return new Query.Star(Optional.ofNullable(context.name()).map(Tokens::name));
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

    private static Query.Source source(SqlParser.SourceContext context) {
        Optional<String> alias = Optional.ofNullable(context.alias).map(Tokens::identifier);
        return context.table() == null
                ? new Query.TableFunction(
                        Tokens.identifier(context.function).toLowerCase(Locale.ROOT),
                        Tokens.properties(context.properties()),
                        alias)
                : new Query.Table(Tokens.name(context.table().name()), travel(context.table()), alias);
    }

    private static List<Property> travel(SqlParser.TableContext context) {
        List<Property> travel = new ArrayList<>();
        if (context.reference != null) {
            String kind = Tokens.identifier(context.reference).toLowerCase(Locale.ROOT);
            if (!kind.equals("tag") && !kind.equals("branch")) {
                throw SyntaxErrors.at(context.reference.getStart(), "expected tag or branch after @");
            }
            if (context.key != null && !Tokens.word(context.key).equalsIgnoreCase("name")) {
                throw SyntaxErrors.at(context.key.getStart(), "the only key of @" + kind + " is 'name'");
            }
            travel.add(new Property(kind, Tokens.word(context.value)));
        }
        if (context.version != null) {
            String version = context.version.getType() == SqlParser.STRING
                    ? Tokens.string(context.version)
                    : context.version.getText();
            travel.add(new Property(version.matches("-?[0-9]+") ? "version" : "tag", version));
        }
        if (context.time != null) {
            travel.add(new Property("timestamp", Tokens.string(context.time)));
        }
        return travel;
    }

    private static <T extends ParserRuleContext> List<T> bounded(List<T> entries) {
        if (entries.size() > MAX_ENTRIES) {
            throw SyntaxErrors.at(
                    entries.get(MAX_ENTRIES).getStart(), "the list has more than " + MAX_ENTRIES + " entries");
        }
        return entries;
    }
}
