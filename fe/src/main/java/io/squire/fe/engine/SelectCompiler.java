package io.squire.fe.engine;

import com.google.common.collect.Lists;
import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Expressions;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Query;
import io.squire.fe.sql.Selection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Compiles one SELECT. */
final class SelectCompiler {
    private static final int MAX_COLUMNS = 16_384;

    private final Compilation compilation;
    private final Query query;
    private final SelectScope scope;
    private final Operators operators;
    /** The inputs that its FROM reads, directly or not. */
    private final List<Feed> read;

    private final List<Entry> entries = new ArrayList<>();
    private final List<String> labels = Lists.transform(entries, Entry::label);

    /** The entries that are compiled already, by position. */
    private final Map<Integer, Typed> values = new HashMap<>();

    /** An entry of the select list, with {@code *} spelt out. */
    private record Entry(String label, Function<ExpressionCompiler, Typed> value) {}

    SelectCompiler(Compilation compilation, Query query, Surroundings surroundings) {
        this.compilation = compilation;
        this.query = query;
        this.operators = new Operators(compilation.casts());
        Optional<Expression> hint = query.selection().where().filter(where -> !Expressions.hasSubquery(where));
        int before = compilation.reads().size();
        this.scope = new SelectScope(
                query.source()
                        .map(source -> new FromCompiler(compilation, surroundings).of(source, hint))
                        .orElse(From.NOTHING),
                surroundings);
        this.read = List.copyOf(
                compilation.reads().subList(before, compilation.reads().size()));
    }

    Relation relation() {
        query.items().forEach(this::addEntries);
        List<Typed> where = new ArrayList<>();
        ExpressionCompiler filter = ExpressionCompiler.ofRows(compilation, scope, "WHERE");
        query.selection()
                .where()
                .ifPresent(condition -> scope.from()
                        .push(condition, scope.from().filterable())
                        .forEach(rest -> where.add(filter.of(rest))));
        List<Typed> keys = query.grouping().keys().stream().map(this::groupKey).toList();
        scope.groupBy(keys);

        ExpressionCompiler select = ExpressionCompiler.ofResults(compilation, scope, name -> Optional.empty());
        List<Typed> columns = new ArrayList<>();
        IntStream.range(0, entries.size()).forEach(i -> columns.add(scope.inGroup(value(i, select))));
        List<Relation.Output> outputs = IntStream.range(0, entries.size())
                .mapToObj(i -> new Relation.Output(
                        labels.get(i), columns.get(i).type(), columns.get(i).collation()))
                .toList();
        Optional<Typed> having = query.grouping()
                .having()
                .map(condition -> operators.truth(
                        ExpressionCompiler.ofResults(compilation, scope, name -> havingAlias(name, select))
                                .of(condition)));
        List<Integer> order = query.selection().order().stream()
                .map(key -> sortColumn(key.value(), columns, select))
                .toList();
        scope.checkGrouping();
        if (scope.isAggregated()) {
            read.forEach(Feed::markAggregated);
        }

        // Without groups, HAVING is a WHERE that sees aliases.
        having.filter(condition -> !scope.isAggregated()).ifPresent(where::add);
        String sql = "SELECT "
                + (query.distinct()
                        ? "DISTINCT " + Relation.selectList(Lists.transform(columns, Json::canonical))
                        : Relation.selectList(columns))
                + (scope.from().sql().isEmpty() ? "" : " FROM " + scope.from().sql())
                + (where.isEmpty()
                        ? ""
                        : " WHERE " + operators.junction("AND", where).sql())
                + (keys.isEmpty()
                        ? ""
                        : (query.grouping().rollup() ? " GROUP BY ROLLUP (%s)" : " GROUP BY %s")
                                .formatted(Typed.join(", ", Lists.transform(keys, Json::canonical))))
                + having.filter(condition -> scope.isAggregated())
                        .map(condition -> " HAVING " + condition.sql())
                        .orElse("");
        return new Relation((order.isEmpty() ? sql : sorted(sql, columns, order)) + limits(), outputs);
    }

    private void addEntries(Query.Item item) {
        if (item instanceof Query.Value value) {
            entries.add(new Entry(value.label(), compiler -> compiler.of(value.expression())));
        } else {
            Optional<Name> table = ((Query.Star) item).qualifier();
            List<Slot> slots = table.map(name -> scope.from().columnsOf(name.parts()))
                    .orElse(scope.from().columns());
            if (slots.isEmpty()) {
                throw SqlException.generic(table.map(name -> "Unknown table '" + name + "' in the select list")
                        .orElse("SELECT * needs a FROM"));
            }
            ((Query.Star) item)
                    .among(slots, Slot::name)
                    .forEach(slot -> entries.add(new Entry(slot.name(), compiler -> scope.read(slot))));
        }
        if (entries.size() > MAX_COLUMNS) {
            throw SqlException.generic("The result has more than " + MAX_COLUMNS + " columns; select fewer");
        }
    }

    private Typed value(int position, ExpressionCompiler compiler) {
        return values.computeIfAbsent(position, i -> entries.get(i).value().apply(compiler));
    }

    private Typed groupKey(Expression key) {
        ExpressionCompiler plain = ExpressionCompiler.ofRows(compilation, scope, "GROUP BY");
        return key instanceof Expression.Numeral
                ? value(Expressions.selected(key, labels).orElseThrow(), plain)
                : plain.seeing(name -> aliasUnlessColumn(name, plain)).of(key);
    }

    /** An alias hides a column of its name, unless the query is grouped by that column. */
    private Optional<Typed> havingAlias(Name name, ExpressionCompiler select) {
        return alias(name, select)
                .filter(value -> Slot.named(name.last(), scope.from().columns()).stream()
                        .noneMatch(slot -> scope.isGroupKey(slot.value().get())));
    }

    private Optional<Typed> aliasUnlessColumn(Name name, ExpressionCompiler compiler) {
        return Slot.named(name.last(), scope.from().columns()).size() == 1 ? Optional.empty() : alias(name, compiler);
    }

    private Optional<Typed> alias(Name name, ExpressionCompiler compiler) {
        return Expressions.selected(new Expression.ColumnName(name), labels).stream()
                .mapToObj(i -> value(i, compiler))
                .findFirst();
    }

    /** The position of the key among the columns, to which it is added if need be. */
    private int sortColumn(Expression key, List<Typed> columns, ExpressionCompiler select) {
        OptionalInt selected = Expressions.selected(key, labels);
        if (selected.isPresent()) {
            return selected.getAsInt();
        }
        Typed value = select.seeing(name -> aliasUnlessColumn(name, select)).of(key);
        if (!columns.contains(value)) {
            if (query.distinct()) {
                throw SqlException.generic("With DISTINCT, every key of ORDER BY must be in the select list");
            }
            columns.add(value);
        }
        return columns.indexOf(value);
    }

    private String sorted(String sql, List<Typed> columns, List<Integer> order) {
        String alias = compilation.newName();
        List<Typed> outer = IntStream.range(0, columns.size())
                .mapToObj(i -> Typed.column(
                        alias + ".o" + i, columns.get(i).type(), columns.get(i).collation()))
                .toList();
        return "SELECT " + Relation.selectList(outer.subList(0, entries.size())) + " FROM (" + sql + ") " + alias
                + ExpressionCompiler.orderBy(
                        query.selection().order(),
                        order.stream().map(outer::get).toList())
                + (isPagedByDistance() ? tieBreakers(outer.subList(0, entries.size())) : "");
    }

    private boolean isPagedByDistance() {
        return query.selection().limit().isPresent()
                && Stream.concat(
                                query.selection().order().stream().map(Selection.SortKey::value),
                                query.items().stream()
                                        .filter(Query.Value.class::isInstance)
                                        .map(item -> ((Query.Value) item).expression()))
                        .flatMap(value -> Expressions.flatten(value).stream())
                        .anyMatch(DistanceFunctions::isDistance);
    }

    /** DuckDB keeps other rows of a tie for each LIMIT, so pages would repeat some. Lists are too costly to compare. */
    private static String tieBreakers(List<Typed> columns) {
        return columns.stream()
                .filter(column -> column.type().members().isEmpty())
                .map(column -> ", " + column.sql())
                .collect(Collectors.joining());
    }

    private String limits() {
        // DuckDB refuses numbers from 2^62 on, and no table has that many rows.
        long most = Long.MAX_VALUE >> 2;
        Selection rows = query.selection();
        return (rows.limit().orElse(most) >= most
                        ? ""
                        : " LIMIT " + rows.limit().getAsLong())
                + (rows.offset() == 0 ? "" : " OFFSET " + Math.min(rows.offset(), most));
    }
}
