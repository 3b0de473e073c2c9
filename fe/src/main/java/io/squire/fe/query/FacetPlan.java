package io.squire.fe.query;

import io.squire.common.index.FieldPath;
import io.squire.common.plan.QueryBatch;
import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Environment;
import io.squire.fe.expr.Expressions;
import io.squire.fe.expr.TableScope;
import io.squire.fe.result.Column;
import io.squire.fe.result.ResultColumns;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Query;
import io.squire.fe.sql.Selection;
import io.squire.thrift.TFacet;
import io.squire.thrift.TFacetKey;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.ToIntFunction;

/**
 * Plans {@code SELECT c, count(*) FROM t WHERE MATCH ... GROUP BY c} for a column of text, or the same over UNNEST of a
 * list of texts, as one scan. Starting the engine would take several times as long as finding the rows.
 */
final class FacetPlan {
    private static final int TEXT = 0;
    private static final int COUNT = 1;

    private FacetPlan() {}

    /** The table, if the query's clauses may be those of a facet. */
    static Optional<Query.Table> table(Query query) {
        Query.Source source = query.source().orElse(null);
        if (source instanceof Query.Join join
                && join.right() instanceof Query.Unnest unnest
                && join.equals(
                        new Query.Join(join.left(), Query.Join.Kind.INNER, unnest, Optional.empty(), List.of(), false))
                && !unnest.ordinality()
                && unnest.columns().size() <= 1) {
            source = join.left();
        }
        Query.Grouping grouping = query.grouping();
        return source instanceof Query.Table table
                        && query.with().isEmpty()
                        && !query.distinct()
                        && grouping.keys().size() == 1
                        && !grouping.rollup()
                        && grouping.having().isEmpty()
                        && query.items().stream().allMatch(Query.Value.class::isInstance)
                        && ScanPlan.Where.split(query.selection().where())
                                .match()
                                .isPresent()
                ? Optional.of(table)
                : Optional.empty();
    }

    /** For a query that has a {@link #table}. Empty if it needs the engine after all. */
    static Optional<ScanPlan> of(Query query, Query.Table table, TableScope scope, Environment environment) {
        List<Query.Value> items =
                query.items().stream().map(Query.Value.class::cast).toList();
        Expression written = query.grouping().keys().get(0);
        Expression key = written instanceof Expression.Numeral ? Expressions.selectedValue(query, written) : written;
        ToIntFunction<Expression> place =
                value -> value.equals(key) ? TEXT : value instanceof Expression.CountAll ? COUNT : -1;
        List<Selection.SortKey> order = query.selection().order();
        Optional<Expression> column =
                key instanceof Expression.ColumnName name ? counted(query, name, scope) : Optional.empty();
        if (column.isEmpty()
                || items.stream().anyMatch(item -> place.applyAsInt(item.expression()) < 0)
                || order.stream()
                        .anyMatch(sort -> place.applyAsInt(Expressions.selectedValue(query, sort.value())) < 0)) {
            return Optional.empty();
        }
        TFacet facet = new TFacet(
                order.stream()
                        .map(sort -> new TFacetKey(
                                place.applyAsInt(Expressions.selectedValue(query, sort.value())) == COUNT,
                                sort.ascending(),
                                sort.nullsFirst()))
                        .toList(),
                query.selection().offset(),
                query.selection().limit().orElse(Long.MAX_VALUE));
        List<ScanPlan.Output> outputs = items.stream()
                .<ScanPlan.Output>map(item -> place.applyAsInt(item.expression()) == TEXT
                        ? new ScanPlan.Scanned(ResultColumns.of(item.label(), QueryBatch.textColumn()), TEXT)
                        : new ScanPlan.Scanned(Column.bigint(item.label()), COUNT))
                .toList();
        Query rows = new Query(
                List.of(new Query.Value(column.get(), "")),
                Optional.of(table),
                new Selection(query.selection().where(), List.of(), 0, OptionalLong.empty()));
        return Optional.of(rows)
                .filter(ScanPlan::accepts)
                .flatMap(plain -> ScanPlan.of(plain, scope, environment))
                .map(plan -> new ScanPlan(plan.request().setFacet(facet), outputs));
    }

    /** The table's column whose texts are the groups. */
    private static Optional<Expression> counted(Query query, Expression.ColumnName key, TableScope scope) {
        if (!(query.source().orElseThrow() instanceof Query.Join join)) {
            return Optional.<Expression>of(key)
                    .filter(column ->
                            field(key, scope).filter(FacetPlan::isPlainText).isPresent());
        }
        Query.Unnest unnest = (Query.Unnest) join.right();
        Optional<String> element = unnest.columns().stream().findFirst().or(unnest::alias);
        return unnest.array() instanceof Expression.ColumnName list
                        && element.map(Name::of).equals(Optional.of(key.name()))
                        && FieldPath.matching(scope.fields(), key.name().parts())
                                .isEmpty()
                        && field(list, scope)
                                .filter(found -> found.getKind() == TTypeKind.ARRAY
                                        && isPlainText(found.getChildren().get(0)))
                                .isPresent()
                ? Optional.of(list)
                : Optional.empty();
    }

    private static Optional<TField> field(Expression.ColumnName column, TableScope scope) {
        try {
            return Optional.of(scope.resolve(column.name()).leaf());
        } catch (SqlException noColumn) {
            // It may be an alias, and otherwise the engine's planner says what is wrong.
            return Optional.empty();
        }
    }

    private static boolean isPlainText(TField field) {
        return field.getKind() == TTypeKind.TEXT && !field.getNative_type().equals("dictionary");
    }
}
