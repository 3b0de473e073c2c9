package io.squire.be.plan;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.io.Closer;
import io.squire.be.arrow.Rows;
import io.squire.be.error.BackendException;
import io.squire.be.lance.Batches;
import io.squire.be.lance.FilterLimits;
import io.squire.be.lance.LanceScan;
import io.squire.be.lance.Snapshot;
import io.squire.be.lance.WithRowColumns;
import io.squire.common.index.FieldPath;
import io.squire.common.plan.Filter;
import io.squire.common.plan.RowColumn;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TField;
import io.squire.thrift.TOrdering;
import io.squire.thrift.TRowIds;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TTextClause;
import io.squire.thrift.TTypeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;

/**
 * What a request asks of one table or of one search's hits, with its names resolved.
 *
 * @param added the names of the columns that the table itself lacks
 * @param columns all that must be read for the outputs
 * @param limit the greatest long if there is none
 */
record ScanSpec(
        List<String> added,
        Columns columns,
        List<Columns.Output> outputs,
        Optional<Filter> filter,
        List<LanceScan.SortKey> order,
        long offset,
        long limit,
        TRowIds rowIds,
        boolean countOnly,
        boolean aggregated,
        Map<Integer, TTextClause> highlights) {

    /** @param ranks the columns of the request's search; the first orders its hits */
    static ScanSpec of(TScanRequest request, List<TField> schema, List<String> ranks) {
        if (request.getOffset() < 0 || request.getLimit() < 0) {
            throw BackendException.invalid("LIMIT and OFFSET cannot be negative");
        }
        List<String> added = new ArrayList<>();
        for (RowColumn kind : RowColumn.values()) {
            if (kind == RowColumn.ID ? request.isSetRow_ids() : isAdded(kind.column(), request, schema)) {
                added.add(kind.column());
            }
        }
        added.addAll(ranks);
        Columns columns = new Columns(schema, added);
        Optional<Filter> filter = Filter.fromWire(request.getFilter(), request.getPredicate(), columns.available());
        filter.map(Filter::sql).ifPresent(FilterLimits::check);
        if (request.isCount_only()) {
            return new ScanSpec(
                    added,
                    columns,
                    List.of(),
                    filter,
                    List.of(),
                    0,
                    Long.MAX_VALUE,
                    TRowIds.LANCE,
                    true,
                    request.isAggregated(),
                    Map.of());
        }
        List<Columns.Output> outputs =
                request.getColumns().stream().map(columns::read).toList();
        // So that the hits have a column even if only their ids are wanted.
        ranks.stream().limit(1).forEach(rank -> columns.read(new TColumnRef(List.of(rank))));
        return new ScanSpec(
                added,
                columns,
                outputs,
                filter,
                Stream.ofNullable(request.getOrder_by())
                        .flatMap(List::stream)
                        .map(key -> sortKey(key, columns))
                        .toList(),
                request.getOffset(),
                request.isSetLimit() ? request.getLimit() : Long.MAX_VALUE,
                Objects.requireNonNullElse(request.getRow_ids(), TRowIds.LANCE),
                false,
                request.isAggregated(),
                Objects.requireNonNullElse(request.getHighlights(), Map.of()));
    }

    boolean hasWindow() {
        return offset > 0 || limit < Long.MAX_VALUE;
    }

    List<FieldPath> sortColumns() {
        return Lists.transform(order, LanceScan.SortKey::column);
    }

    /** What the columns that number the rows hold, by their positions. */
    SortedMap<Integer, RowColumn> rowColumns() {
        return Maps.transformValues(
                columns.rowColumns(),
                kind -> kind == RowColumn.ID && rowIds == TRowIds.ADDRESSES ? RowColumn.ADDRESS : kind);
    }

    /** Puts those among the columns of a read, if they are asked for. */
    Rows withRowColumns(Snapshot snapshot, Batches read, Closer resources) {
        resources.register(read);
        return columns.needsAddresses() ? resources.register(new WithRowColumns(snapshot, read, rowColumns())) : read;
    }

    /** Whether the request names a column that the table lacks. */
    static boolean isAdded(String name, TScanRequest request, List<TField> schema) {
        return request.isSetColumns()
                && request.getColumns().contains(new TColumnRef(List.of(name)))
                && schema.stream().noneMatch(field -> field.getName().equals(name));
    }

    private static LanceScan.SortKey sortKey(TOrdering asked, Columns columns) {
        FieldPath column = columns.resolve(asked.getColumn());
        if (column.leaf().isSetChildren() || column.leaf().getKind() == TTypeKind.JSON) {
            throw BackendException.invalid("Cannot order by %s, which is of type %s; choose a column of single values"
                    .formatted(column.dotted(), column.leaf().getSql_type()));
        }
        return new LanceScan.SortKey(column, asked.isAscending(), asked.isNulls_first());
    }
}
