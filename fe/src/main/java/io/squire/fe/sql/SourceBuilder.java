package io.squire.fe.sql;

import io.squire.fe.sql.grammar.SqlParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Turns the parse tree of one FROM clause into a {@link Query.Source}. */
final class SourceBuilder {
    /** Each join deepens the tree, without a parenthesis to show for it. */
    private static final int MAX_JOINS = 63;

    private final QueryBuilder queries;
    private final ExpressionBuilder expressions;
    private int relations;

    SourceBuilder(QueryBuilder queries, ExpressionBuilder expressions) {
        this.queries = queries;
        this.expressions = expressions;
    }

    static List<String> columns(SqlParser.@Nullable ColumnListContext context) {
        return context == null
                ? List.of()
                : context.identifier().stream().map(Tokens::identifier).toList();
    }

    Optional<Query.Source> from(List<SqlParser.JoinedContext> list) {
        return list.stream()
                .map(joined -> joins(relation(joined.relation()), joined.join()))
                .reduce((left, right) ->
                        new Query.Join(left, Query.Join.Kind.INNER, right, Optional.empty(), List.of(), false));
    }

    private Query.Source joins(Query.Source first, List<SqlParser.JoinContext> joins) {
        Query.Source result = first;
        for (SqlParser.JoinContext join : joins) {
            boolean natural = join.NATURAL() != null;
            boolean conditional = join.ON() != null || join.USING() != null;
            if (natural && conditional) {
                throw SyntaxErrors.at(join.getStart(), "a natural join takes neither ON nor USING");
            }
            if (join.side != null && !natural && !conditional) {
                throw SyntaxErrors.at(join.getStart(), "an outer join needs ON or USING");
            }
            result = new Query.Join(
                    result,
                    join.side == null
                            ? Query.Join.Kind.INNER
                            : Query.Join.Kind.valueOf(join.side.getText().toUpperCase(Locale.ROOT)),
                    relation(join.relation()),
                    Optional.ofNullable(join.expression()).map(expressions::visit),
                    columns(join.columnList()),
                    natural);
        }
        return result;
    }

    private Query.Source relation(SqlParser.RelationContext context) {
        if (context.unnest() != null) {
            return unnest(context.unnest());
        }
        if (context.query() == null) {
            return context.source() == null ? nested(context.nestedJoin()) : source(context.source());
        }
        count(context.getStart());
        Query.Derived derived = new Query.Derived(
                queries.query(context.query()),
                Optional.of(Tokens.identifier(context.alias)),
                columns(context.columnList()));
        return context.LATERAL() == null ? derived : new Query.Lateral(derived);
    }

    private Query.Source unnest(SqlParser.UnnestContext context) {
        count(context.getStart());
        return new Query.Unnest(
                expressions.visit(context.expression()),
                context.ORDINALITY() != null,
                Optional.ofNullable(context.alias).map(Tokens::identifier),
                columns(context.columnList()));
    }

    private Query.Source nested(SqlParser.NestedJoinContext context) {
        return joins(
                context.source() == null ? nested(context.nestedJoin()) : source(context.source()), context.join());
    }

    private void count(Token relation) {
        if (relations++ > MAX_JOINS) {
            throw SyntaxErrors.at(relation, "FROM has more than " + MAX_JOINS + " joins");
        }
    }

    private Query.Source source(SqlParser.SourceContext context) {
        count(context.getStart());
        Optional<String> alias = Optional.ofNullable(context.alias).map(Tokens::identifier);
        return context.table() == null
                ? new Query.TableFunction(
                        Tokens.identifier(context.function).toLowerCase(Locale.ROOT),
                        context.argument().stream().map(this::argument).toList(),
                        alias)
                : new Query.Table(Tokens.name(context.table().name()), travel(context.table()), alias);
    }

    private Query.Argument argument(SqlParser.ArgumentContext context) {
        return new Query.Argument(
                context.STRING() == null ? Tokens.identifier(context.identifier()) : Tokens.string(context.STRING()),
                expressions.visit(context.expression()));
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
}
