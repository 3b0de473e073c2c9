package io.squire.fe.engine;

import com.google.common.collect.Lists;
import io.squire.common.ValueText;
import io.squire.common.plan.Filter;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Column;
import io.squire.fe.result.Listing;
import io.squire.fe.sql.Expression;
import io.squire.thrift.TColumnData;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TEngineRequest;
import io.squire.thrift.TField;
import io.squire.thrift.TInlineTable;
import io.squire.thrift.TScanRequest;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One input of the engine. It collects the columns and conditions that the query turns out to need of it. */
final class Feed {
    private static final int MAX_INLINE_BYTES = 32 << 20;

    private final String name;
    private final Input input;
    private final boolean stored;
    private final Map<Integer, SqlType> used = new LinkedHashMap<>();
    private final List<Expression> conditions = new ArrayList<>();
    private Optional<Filter> filter = Optional.empty();

    /** @param stored whether the engine must keep the rows, since it may read them more than once */
    Feed(String name, Input input, boolean stored) {
        this.name = name;
        this.input = input;
        this.stored = stored;
    }

    Input input() {
        return input;
    }

    String name() {
        return name;
    }

    List<Slot> slots() {
        List<String> names = input instanceof Input.Scanned scanned
                ? Lists.transform(scanned.fields(), TField::getName)
                : Lists.transform(((Input.Inline) input).listing().columns(), Column::name);
        return IntStream.range(0, names.size())
                .mapToObj(i -> new Slot(names.get(i), () -> use(i), Optional.of(this)))
                .toList();
    }

    /** Hands Lance those conditions that it can apply, and returns them. */
    List<Expression> push(List<Expression> offered) {
        if (!(input instanceof Input.Scanned scanned)) {
            return List.of();
        }
        List<Expression> taken = offered.stream()
                .filter(condition -> scanned.filter(condition).isPresent())
                .toList();
        if (taken.isEmpty()) {
            return taken;
        }
        Optional<Filter> together = scanned.filter(new Expression.And(
                Stream.concat(conditions.stream(), taken.stream()).toList()));
        if (together.isEmpty()) {
            return List.of();
        }
        conditions.addAll(taken);
        filter = together;
        return taken;
    }

    void filteredLater(String column) {
        if (input instanceof Input.Scanned scanned) {
            scanned.filteredLater(column);
        }
    }

    /** Adds the input to the request, and returns the entry of WITH that gives it its name and types. */
    String define(TEngineRequest request) {
        String stream;
        if (input instanceof Input.Scanned scanned) {
            stream = "scan_" + request.getScansSize();
            TScanRequest scan = scanned.request(used.keySet().stream()
                    .map(i -> new TColumnRef(List.of(scanned.fields().get(i).getName())))
                    .toList());
            filter.ifPresent(pushed -> scan.setFilter(pushed.sql()).setPredicate(pushed.wirePredicate()));
            request.addToScans(scan);
            request.addToExplain(scanned.title());
        } else {
            stream = "rows_" + request.getTablesSize();
            request.addToTables(inline(((Input.Inline) input).listing()));
        }
        List<String> columns = new ArrayList<>();
        used.forEach((position, type) ->
                columns.add("CAST(" + stream + ".c" + columns.size() + " AS " + type.sql() + ") AS f" + position));
        return Compilation.entry(
                name, stored, "SELECT " + (columns.isEmpty() ? "1" : String.join(", ", columns)) + " FROM " + stream);
    }

    private Typed use(int position) {
        SqlType type = used.computeIfAbsent(
                position,
                i -> input instanceof Input.Scanned scanned
                        ? SqlType.of(scanned.fields().get(i))
                        : SqlType.of(((Input.Inline) input).listing().columns().get(i)));
        return Typed.column(
                name + ".f" + position, type, input instanceof Input.Scanned ? Collation.BYTES : Collation.CASELESS);
    }

    private TInlineTable inline(Listing listing) {
        TInlineTable table = new TInlineTable(listing.rows().size(), new ArrayList<>());
        long bytes = 0;
        for (int position : used.keySet()) {
            TColumnData column = ValueText.column(
                    Lists.transform(listing.rows(), row -> row.get(position).toWire()));
            bytes += column.getValues().stream()
                    .mapToLong(value -> Integer.BYTES + (long) value.remaining())
                    .sum();
            if (bytes > MAX_INLINE_BYTES) {
                throw SqlException.generic("A listing has more than " + (MAX_INLINE_BYTES >> 20)
                        + " MiB for the engine; narrow it with WHERE");
            }
            table.addToColumns(column);
        }
        return table;
    }
}
