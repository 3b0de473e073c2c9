package io.squire.fe.engine;

import com.google.common.collect.Iterables;
import io.squire.common.plan.QueryBatch;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Query;
import io.squire.thrift.TTypeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Compiles the FROM clause of one SELECT. */
final class FromCompiler {
    private final Compilation compilation;
    private final Surroundings surroundings;
    private final Operators operators;

    FromCompiler(Compilation compilation, Surroundings surroundings) {
        this.compilation = compilation;
        this.surroundings = surroundings;
        this.operators = new Operators(compilation.casts());
    }

    From of(Query.Source source, Optional<Expression> where) {
        // In an expression, a subquery may be rendered or planned more than once.
        boolean repeated = surroundings.outer().isPresent();
        Optional<Compilation.Shared> named = surroundings.find(source);
        if (named.isPresent()) {
            String name = source.alias().orElse(((Query.Table) source).name().last());
            return table(compilation.read(named.get(), repeated), named.get().relation(), Optional.of(name));
        } else if (source instanceof Query.Join join) {
            return compilation.nested(() -> join(join));
        } else if (source instanceof Query.Derived derived) {
            Relation relation =
                    compilation.relation(derived.query(), surroundings).labelled(derived.columns());
            return table("(" + relation.sql() + ")", relation, derived.alias());
        } else if (source instanceof Query.Combination combination) {
            Relation relation = combine(combination);
            return table("(" + relation.sql() + ")", relation, Optional.empty());
        }
        if (source instanceof Query.Unnest || source instanceof Query.Lateral) {
            return seeing(From.NOTHING, source);
        }
        Feed feed = compilation.feed(withStandaloneSubqueries(source), where.filter(condition -> !repeated), repeated);
        return read(feed, feed.slots());
    }

    private static From read(Feed feed, List<Slot> slots) {
        return new From(feed.name(), List.of(new From.Table(feed.input().qualifier(), slots)), slots, List.of(feed));
    }

    /** A subquery that is a search's argument runs before the statement, and must still see the entries of WITH. */
    private Query.Source withStandaloneSubqueries(Query.Source source) {
        if (surroundings.definitions().isEmpty() || !(source instanceof Query.TableFunction call)) {
            return source;
        }
        return new Query.TableFunction(
                call.function(),
                call.arguments().stream()
                        .map(given -> given.value() instanceof Expression.Subquery subquery
                                ? new Query.Argument(
                                        given.key(), new Expression.Subquery(surroundings.standalone(subquery.query())))
                                : given)
                        .toList(),
                call.alias());
    }

    /** UNNEST or a LATERAL subquery, which may name the columns on its left. */
    private From seeing(From left, Query.Source source) {
        SelectScope scope = new SelectScope(left, surroundings);
        if (source instanceof Query.Lateral lateral) {
            return new FromCompiler(compilation, scope.inside()).of(lateral.derived(), Optional.empty());
        }
        Query.Unnest unnest = (Query.Unnest) source;
        Typed array = ExpressionCompiler.ofRows(compilation, scope, "UNNEST").of(unnest.array());
        if (!array.type().is(TTypeKind.ARRAY)) {
            throw SqlException.generic("UNNEST takes an array, not " + array.type());
        }
        List<Relation.Output> outputs = new ArrayList<>(List.of(new Relation.Output(
                unnest.alias().orElse("unnest"), array.type().member(0), array.collation())));
        String sql = "SELECT unnest(" + array.sql() + ") AS o0";
        if (unnest.ordinality()) {
            outputs.add(new Relation.Output("ordinality", SqlType.BIGINT, Collation.BYTES));
            sql += ", generate_subscripts(" + array.sql() + ", 1) AS o1";
        }
        return table("(" + sql + ")", new Relation(sql, outputs).labelled(unnest.columns()), unnest.alias());
    }

    private From table(String sql, Relation relation, Optional<String> name) {
        String alias = compilation.newName();
        List<Typed> columns = relation.columns(alias);
        List<Slot> slots = IntStream.range(0, columns.size())
                .mapToObj(i -> new Slot(relation.outputs().get(i).label(), () -> columns.get(i), Optional.empty()))
                .toList();
        return new From(sql + " " + alias, List.of(new From.Table(name.stream().toList(), slots)), slots, List.of());
    }

    private Relation combine(Query.Combination combination) {
        List<Relation> parts = Stream.concat(
                        Stream.of(combination.first()),
                        combination.steps().stream().map(Query.Combination.Step::query))
                .map(query -> compilation.relation(query, surroundings))
                .toList();
        List<Relation.Output> first = parts.get(0).outputs();
        if (parts.stream().anyMatch(part -> part.outputs().size() != first.size())) {
            throw SqlException.generic(
                    "The queries of a UNION, EXCEPT or INTERSECT must have the same number of columns");
        }
        String alias = compilation.newName();
        List<List<Typed>> columns =
                parts.stream().map(part -> part.columns(alias)).toList();
        List<Relation.Output> outputs = IntStream.range(0, first.size())
                .mapToObj(i -> {
                    List<Typed> column =
                            columns.stream().map(values -> values.get(i)).toList();
                    return new Relation.Output(first.get(i).label(), Casts.common(column), Collation.of(column));
                })
                .toList();
        boolean comparesRows = combination.steps().stream()
                .anyMatch(step -> !step.all() || step.kind() != Query.Combination.Kind.UNION);
        StringBuilder sql = new StringBuilder();
        for (int part = 0; part < parts.size(); part++) {
            if (part > 0) {
                Query.Combination.Step step = combination.steps().get(part - 1);
                sql.append(' ').append(step.kind()).append(step.all() ? " ALL " : " ");
            }
            List<Typed> values = columns.get(part);
            sql.append(parts.get(part)
                    .project(
                            IntStream.range(0, values.size())
                                    .mapToObj(i -> compilation
                                            .casts()
                                            .to(values.get(i), outputs.get(i).type()))
                                    .map(value -> comparesRows ? Json.canonical(value) : value)
                                    .toList(),
                            alias));
            Typed.checkLength(sql.length());
        }
        return new Relation(sql.toString(), outputs);
    }

    private From join(Query.Join join) {
        boolean searches = LateralSearch.takes(join.right());
        boolean correlated = join.right() instanceof Query.Unnest || join.right() instanceof Query.Lateral;
        if ((searches || correlated) && (join.kind() == Query.Join.Kind.RIGHT || join.kind() == Query.Join.Kind.FULL)) {
            throw SqlException.generic("A table that names the columns on its left cannot follow " + join.kind()
                    + " JOIN; use JOIN or LEFT JOIN");
        }
        if (!searches) {
            From left = of(join.left(), Optional.empty());
            return join(
                    join,
                    left,
                    correlated ? seeing(left, join.right()) : of(join.right(), Optional.empty()),
                    Typed.bool(true),
                    correlated);
        }
        LateralSearch rows =
                new LateralSearch(compilation, surroundings, join.left(), (Query.TableFunction) join.right());
        Feed hits = compilation.feed(
                withStandaloneSubqueries(rows.search()),
                Optional.empty(),
                surroundings.outer().isPresent());
        hits.searchFor(rows);
        List<Slot> slots = new ArrayList<>(hits.slots());
        Slot number = slots.remove(Iterables.indexOf(slots, slot -> slot.name().equals(QueryBatch.INDEX_COLUMN)));
        return join(
                join,
                rows.from(),
                read(hits, slots),
                rows.condition(number.value().get()),
                false);
    }

    private From join(Query.Join join, From left, From right, Typed paired, boolean correlated) {
        checkNamesDiffer(left, right);
        boolean padsLeft = join.kind() == Query.Join.Kind.RIGHT || join.kind() == Query.Join.Kind.FULL;
        boolean padsRight = join.kind() == Query.Join.Kind.LEFT || join.kind() == Query.Join.Kind.FULL;

        List<Typed> conditions = new ArrayList<>(List.of(paired));
        List<Slot> merged = new ArrayList<>();
        List<Slot> others = new ArrayList<>(
                padsLeft && !padsRight && !sharedNames(join, left, right).isEmpty()
                        ? both(right.columns(), left.columns())
                        : both(left.columns(), right.columns()));
        for (String name : sharedNames(join, left, right)) {
            Slot first = shared(name, left);
            Slot second = shared(name, right);
            conditions.add(operators.compare(
                    first.value().get(),
                    Expression.Operator.EQUAL,
                    second.value().get()));
            merged.add(!padsLeft ? first : !padsRight ? second : either(first, second));
            others.removeAll(List.of(first, second));
        }
        From rows = new From("", both(left.tables(), right.tables()), both(merged, others), List.of());
        join.on().ifPresent(on -> {
            // ON filters a side only if that side's rows are dropped when they have no partner.
            List<Feed> dropped =
                    both(padsRight ? List.of() : left.filterable(), padsLeft ? List.of() : right.filterable());
            ExpressionCompiler compiler =
                    ExpressionCompiler.ofRows(compilation, new SelectScope(rows, surroundings), "ON");
            rows.push(on, dropped).forEach(condition -> conditions.add(compiler.of(condition)));
        });
        String condition = operators.junction("AND", conditions).sql();
        String partner = right.sql() + " ON " + condition;
        if (correlated) {
            // DuckDB takes few conditions after a lateral outer join, and any inside it.
            String alias = right.sql().substring(right.sql().lastIndexOf(' '));
            partner = "LATERAL "
                    + (padsRight
                            ? "(SELECT * FROM " + right.sql() + " WHERE " + condition + ")" + alias + " ON true"
                            : partner);
        }
        return new From(
                "(" + left.sql() + " " + join.kind() + " JOIN " + partner + ")",
                rows.tables(),
                rows.columns(),
                both(padsLeft ? List.of() : left.filterable(), padsRight ? List.of() : right.filterable()));
    }

    private static List<String> sharedNames(Query.Join join, From left, From right) {
        return join.natural()
                ? left.columns().stream()
                        .map(Slot::name)
                        .filter(name -> !Slot.named(name, right.columns()).isEmpty())
                        .toList()
                : join.using();
    }

    private static Slot shared(String name, From side) {
        return side.find(Name.of(name))
                .orElseThrow(
                        () -> SqlException.generic("Column '" + name + "' of USING must be on both sides of the join"))
                .slot();
    }

    private Slot either(Slot first, Slot second) {
        List<Typed> values = compilation
                .casts()
                .unified(List.of(first.value().get(), second.value().get()));
        Typed value = Typed.of(values.get(0).type(), "coalesce($*)", values);
        return new Slot(first.name(), () -> value, Optional.empty());
    }

    private static void checkNamesDiffer(From left, From right) {
        for (From.Table table : right.tables()) {
            if (!table.qualifier().isEmpty()
                    && left.tables().stream()
                            .anyMatch(other -> other.qualifier().equals(table.qualifier()))) {
                throw SqlException.generic("FROM names '" + String.join(".", table.qualifier())
                        + "' twice; give each an alias of its own");
            }
        }
    }

    private static <T> List<T> both(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
