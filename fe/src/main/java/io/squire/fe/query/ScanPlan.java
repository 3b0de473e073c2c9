package io.squire.fe.query;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.squire.common.index.FieldPath;
import io.squire.common.plan.Filter;
import io.squire.common.plan.QueryBatch;
import io.squire.common.plan.RowColumn;
import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Environment;
import io.squire.fe.expr.Evaluator;
import io.squire.fe.expr.Expressions;
import io.squire.fe.expr.Highlight;
import io.squire.fe.expr.LanceFilter;
import io.squire.fe.expr.StoredTerms;
import io.squire.fe.expr.TableScope;
import io.squire.fe.result.Column;
import io.squire.fe.result.ResultColumns;
import io.squire.fe.result.Value;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Query;
import io.squire.fe.sql.Selection;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TField;
import io.squire.thrift.TOrdering;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TTextClause;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * A query on one table, checked against one schema.
 *
 * @param request lacks what names the scan and its dataset
 * @param outputs the select list
 */
record ScanPlan(TScanRequest request, List<Output> outputs) {
    private static final int MAX_COLUMNS = 16_384;

    /** A column of the result: a column of the backend's pages, or a constant. */
    sealed interface Output {
        Column column();
    }

    record Scanned(Column column, int index) implements Output {}

    record Constant(Column column, Value value) implements Output {}

    /** Whether a plain query may be answered by one scan. The types of its columns can still rule that out. */
    static boolean accepts(Query query) {
        return Expressions.outputs(
                        query,
                        value -> value instanceof Expression.ColumnName
                                || Expressions.isConstant(value)
                                || Highlight.of(value).isPresent())
                && query.selection().order().stream()
                        .allMatch(key -> Highlight.of(key.value()).isEmpty())
                && Where.of(query).rest().map(LanceFilter::mayRender).orElse(true);
    }

    /** The condition of a query, cut into a text search that a scan of a table can make, and the rest. */
    record Where(Optional<Expression.Match> match, Optional<Expression> rest) {
        private static Where of(Query query) {
            Optional<Expression> whole = query.selection().where();
            return query.source().orElse(null) instanceof Query.Table
                            && query.selection().order().isEmpty()
                    ? split(whole)
                    : new Where(Optional.empty(), whole);
        }

        static Where split(Optional<Expression> whole) {
            List<Expression> parts =
                    new ArrayList<>(whole.map(Expressions::conjuncts).orElse(List.of()));
            int at = Iterables.indexOf(parts, part -> Expressions.asMatch(part).isPresent());
            return at < 0
                    ? new Where(Optional.empty(), whole)
                    : new Where(
                            Expressions.asMatch(parts.remove(at)),
                            parts.isEmpty() ? Optional.empty() : Optional.of(new Expression.And(parts)));
        }
    }

    /** Takes a query that it {@link #accepts}. Empty if its filter or its order needs the engine. */
    static Optional<ScanPlan> of(Query query, TableScope scope, Environment environment) {
        TScanRequest request = new TScanRequest()
                .setColumns(new ArrayList<>())
                .setTime_zone(environment.zone().getId());
        Selection selection = query.selection();
        List<Output> outputs = new ArrayList<>();
        for (Query.Item item : query.items()) {
            if (outputs.size() >= MAX_COLUMNS) {
                throw SqlException.generic("The result has more than " + MAX_COLUMNS + " columns; select fewer");
            }
            if (item instanceof Query.Value value) {
                outputs.add(output(value, scope, request, environment));
            } else if (item instanceof Query.Star star) {
                star.qualifier()
                        .filter(name -> !scope.isQualifier(name.parts()))
                        .ifPresent(name -> {
                            throw SqlException.generic("Unknown table '" + name + "' in the select list");
                        });
                star.among(scope.fields(), TField::getName)
                        .forEach(
                                field -> outputs.add(scanned(field.getName(), new FieldPath(List.of(field)), request)));
            }
        }
        Where where = Where.of(query);
        where.match().ifPresent(match -> request.setText_search(TextConditions.search(match, scope, environment)));
        Optional<Filter> filter = where.rest().flatMap(rest -> LanceFilter.exact(rest, scope, environment));
        if (where.rest().isPresent() && filter.isEmpty()) {
            return Optional.empty();
        }
        filter.ifPresent(pushed -> request.setFilter(pushed.sql()).setPredicate(pushed.wirePredicate()));
        if (Expressions.counts(query)) {
            return Optional.of(new ScanPlan(request.setCount_only(true).setAggregated(true), outputs));
        }
        for (int i = 0; i < selection.order().size(); i++) {
            Selection.SortKey key = selection.order().get(i);
            boolean last = i == selection.order().size() - 1;
            if (isHighlight(key.value(), outputs, request)) {
                return Optional.empty();
            }
            Optional<TColumnRef> column = sortColumn(key.value(), outputs, scope, request);
            if (column.isPresent() && !lanceCanSort(column.get(), scope, last)) {
                return Optional.empty();
            }
            column.ifPresent(found -> request.addToOrder_by(new TOrdering(found, key.ascending(), key.nullsFirst())));
        }
        if (request.getColumns().isEmpty()) {
            // Constants still need rows to stand in.
            request.addToColumns(new TColumnRef(List.of(scope.fields().get(0).getName())));
        }
        if (selection.offset() > 0) {
            request.setOffset(selection.offset());
        }
        selection.limit().ifPresent(request::setLimit);
        return Optional.of(new ScanPlan(request, outputs));
    }

    /** Row ids are added after Lance's sort. A search's own columns hold no NaN, so they sort as in the engine. */
    private static boolean lanceCanSort(TColumnRef column, TableScope scope, boolean lastKey) {
        TField field = new TableScope(scope.fields(), List.of())
                .resolve(new Name(column.getPath()))
                .leaf();
        return RowColumn.named(field.getName()).isEmpty()
                && (ScanSource.isAdded(field) || StoredTerms.sortsAlike(field, lastKey));
    }

    private static Output output(Query.Value item, TableScope scope, TScanRequest request, Environment environment) {
        Expression expression = item.expression();
        if (expression instanceof Expression.CountAll) {
            return new Scanned(Column.bigint(item.label()), 0);
        }
        if (expression instanceof Expression.ColumnName column) {
            return scanned(item.label(), scope.resolve(column.name()), request);
        }

        Optional<Highlight> highlight = Highlight.of(expression);
        if (highlight.isPresent()) {
            int position = request.getColumnsSize();
            request.addToColumns(highlight.get().resolve(scope));
            request.putToHighlights(
                    position,
                    highlight
                            .get()
                            .words()
                            .map(words -> TextConditions.search(words, scope, environment)
                                    .getClause())
                            .orElseGet(TTextClause::new));
            return new Scanned(ResultColumns.of(item.label(), QueryBatch.textColumn()), position);
        }
        Value value = Evaluator.constant(expression, environment);
        return new Constant(ResultColumns.computed(item.label(), List.of(value)), value);
    }

    private static Output scanned(String label, FieldPath path, TScanRequest request) {
        TColumnRef column = new TColumnRef(path.names());
        int position = IntStream.range(0, request.getColumnsSize())
                .filter(i -> request.getColumns().get(i).equals(column) && !isHighlight(i, request))
                .findFirst()
                .orElse(request.getColumnsSize());
        if (position == request.getColumnsSize()) {
            request.addToColumns(column);
        }
        // A member is NULL wherever its struct is.
        TField field = path.leaf().deepCopy().setNullable(path.fields().stream().anyMatch(TField::isNullable));
        return new Scanned(ResultColumns.of(label, field), position);
    }

    private static boolean isHighlight(int position, TScanRequest request) {
        return request.isSetHighlights() && request.getHighlights().containsKey(position);
    }

    private static boolean isHighlight(Expression key, List<Output> outputs, TScanRequest request) {
        return Expressions.selected(
                        key, Lists.transform(outputs, output -> output.column().name()))
                .stream()
                .anyMatch(i -> outputs.get(i) instanceof Scanned scanned && isHighlight(scanned.index(), request));
    }

    private static Optional<TColumnRef> sortColumn(
            Expression key, List<Output> outputs, TableScope scope, TScanRequest request) {
        OptionalInt selected = Expressions.selected(
                key, Lists.transform(outputs, output -> output.column().name()));
        if (selected.isPresent()) {
            return outputs.get(selected.getAsInt()) instanceof Scanned scanned
                    ? Optional.of(request.getColumns().get(scanned.index()))
                    : Optional.empty();
        }
        if (key instanceof Expression.ColumnName column) {
            return Optional.of(new TColumnRef(scope.resolve(column.name()).names()));
        }
        // A constant orders nothing.
        return Optional.empty();
    }
}
