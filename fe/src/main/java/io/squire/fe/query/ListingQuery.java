package io.squire.fe.query;

import com.google.common.collect.Lists;
import io.squire.common.Spelling;
import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Environment;
import io.squire.fe.expr.Evaluator;
import io.squire.fe.expr.Expressions;
import io.squire.fe.expr.LikePattern;
import io.squire.fe.expr.TableScope;
import io.squire.fe.result.Column;
import io.squire.fe.result.Listing;
import io.squire.fe.result.ResultColumns;
import io.squire.fe.result.Value;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Query;
import io.squire.fe.sql.RowFilter;
import io.squire.fe.sql.Selection;
import io.squire.fe.time.Budget;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Filters, sorts and projects a {@link Listing}. */
public final class ListingQuery {
    private static final long MAX_CELLS = 5_000_000;

    private final Listing listing;
    private final TableScope scope;
    private final Environment environment;
    private final Budget budget;

    private record Output(String label, Expression expression) {}

    private record SortedRow(List<Value> keys, List<Value> values) {}

    private ListingQuery(Listing listing, List<String> qualifier, Environment environment, Budget budget) {
        this.listing = listing;
        this.scope = new TableScope(List.of(), qualifier);
        this.environment = environment;
        this.budget = budget;
    }

    /** The pattern applies to the first column. */
    public static Listing filter(Listing listing, RowFilter filter, Environment environment, Budget budget) {
        Listing matching = filter.like()
                .map(LikePattern::new)
                .map(like -> new Listing(
                        listing.columns(),
                        listing.rows().stream()
                                .filter(row ->
                                        like.matchesIgnoringCase(row.get(0).text()))
                                .toList()))
                .orElse(listing);
        return filter.selection().equals(Selection.ALL)
                ? matching
                : select(
                        matching,
                        new Query(List.of(Query.Star.ALL), Optional.empty(), filter.selection()),
                        environment,
                        budget);
    }

    /** Whether a plain query needs nothing that only the engine has. */
    static boolean accepts(Query query) {
        return Expressions.outputs(query, Expressions::isEvaluable)
                && query.selection().where().map(Expressions::isEvaluable).orElse(true);
    }

    static Listing select(Listing listing, Query query, Environment environment, Budget budget) {
        return new ListingQuery(
                        listing, query.source().map(ListingQuery::qualifier).orElse(List.of()), environment, budget)
                .run(query);
    }

    /** The alias, or else the name as typed; any tail of it may stand before a column. */
    static List<String> qualifier(Query.Source source) {
        return source.alias()
                .map(List::of)
                .orElse(source instanceof Query.Table table ? table.name().parts() : List.of());
    }

    private Listing run(Query query) {
        Selection selection = query.selection();
        List<Output> outputs = query.items().stream().flatMap(this::outputs).toList();
        // A misspelt name must fail even when there are no rows.
        List<Value> blank = Collections.nCopies(listing.columns().size(), Value.none());
        selection.where().ifPresent(where -> on(blank).evaluate(where));
        List<List<Value>> kept = listing.rows().stream()
                .filter(row -> selection
                        .where()
                        .map(where -> on(row).evaluate(where).asNumber().isTrue())
                        .orElse(true))
                .toList();
        Stream<List<Value>> rows;
        if (Expressions.counts(query)) {
            rows = Stream.of(outputs.stream()
                    .map(output -> output.expression() instanceof Expression.CountAll
                            ? Value.of(kept.size())
                            : on(blank).evaluate(output.expression()))
                    .toList());
        } else {
            if ((long) kept.size() * (outputs.size() + selection.order().size()) > MAX_CELLS) {
                throw SqlException.generic("The result has more than " + MAX_CELLS + " values; narrow it with WHERE");
            }
            project(blank, outputs, selection.order());
            rows = kept.stream()
                    .map(row -> project(row, outputs, selection.order()))
                    .sorted(order(selection.order()))
                    .map(SortedRow::values);
        }
        List<List<Value>> result = rows.skip(selection.offset())
                .limit(selection.limit().orElse(Long.MAX_VALUE))
                .toList();
        return new Listing(
                IntStream.range(0, outputs.size())
                        .mapToObj(i -> column(outputs.get(i), result, i))
                        .toList(),
                result);
    }

    private Stream<Output> outputs(Query.Item item) {
        if (item instanceof Query.Value value) {
            return Stream.of(new Output(value.label(), value.expression()));
        }
        if (listing.columns().isEmpty()) {
            throw SqlException.generic("SELECT * needs a FROM");
        }
        List<String> qualifier =
                ((Query.Star) item).qualifier().map(Name::parts).orElse(List.of());
        return ((Query.Star) item)
                .among(listing.columns(), Column::name).stream()
                        .map(column -> new Output(
                                column.name(),
                                new Expression.ColumnName(
                                        new Name(Stream.concat(qualifier.stream(), Stream.of(column.name()))
                                                .toList()))));
    }

    private SortedRow project(List<Value> row, List<Output> outputs, List<Selection.SortKey> order) {
        Evaluator evaluator = on(row);
        List<Value> values = outputs.stream()
                .map(output -> evaluator.evaluate(output.expression()))
                .toList();
        List<String> labels = Lists.transform(outputs, Output::label);
        List<Value> keys = new ArrayList<>();
        for (Selection.SortKey key : order) {
            OptionalInt selected = Expressions.selected(key.value(), labels);
            keys.add(selected.isPresent() ? values.get(selected.getAsInt()) : evaluator.evaluate(key.value()));
        }
        return new SortedRow(keys, values);
    }

    private static Comparator<SortedRow> order(List<Selection.SortKey> keys) {
        return (first, second) -> {
            for (int i = 0; i < keys.size(); i++) {
                Value left = first.keys().get(i);
                Value right = second.keys().get(i);
                int order = left.isNull() || right.isNull()
                        ? Boolean.compare(left.isNull(), right.isNull())
                                * (keys.get(i).nullsFirst() ? -1 : 1)
                        : Evaluator.compare(left, right) * (keys.get(i).ascending() ? 1 : -1);
                if (order != 0) {
                    return order;
                }
            }
            return 0;
        };
    }

    private Column column(Output output, List<List<Value>> rows, int index) {
        return output.expression() instanceof Expression.ColumnName column
                ? listing.columns().get(position(column.name())).named(output.label())
                : ResultColumns.computed(output.label(), Lists.transform(rows, row -> row.get(index)));
    }

    private Evaluator on(List<Value> row) {
        budget.check();
        return new Evaluator(environment, name -> row.get(position(name)));
    }

    private int position(Name name) {
        List<String> names = Lists.transform(listing.columns(), Column::name);
        boolean ours = scope.isQualifier(name.parts().subList(0, name.size() - 1));
        return IntStream.range(0, names.size())
                .filter(i -> ours && names.get(i).equalsIgnoreCase(name.last()))
                .findFirst()
                .orElseThrow(() -> SqlException.generic(
                        "Unknown column '" + name + "'" + Spelling.suggestion(name.last(), names)));
    }
}
