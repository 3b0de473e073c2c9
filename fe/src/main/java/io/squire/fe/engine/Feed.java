package io.squire.fe.engine;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.common.ValueText;
import io.squire.common.plan.Filter;
import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Expressions;
import io.squire.fe.expr.Highlight;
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
import java.util.stream.Collectors;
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
    private final Optional<FeedMatches> matches;
    private Optional<Filter> filter = Optional.empty();
    private Optional<LateralSearch> lateral = Optional.empty();
    private boolean aggregated;

    /** @param stored whether the engine must keep the rows, since it may read them more than once */
    Feed(String name, Input input, boolean stored) {
        this.name = name;
        this.input = input;
        this.stored = stored;
        this.matches =
                input instanceof Input.Scanned scanned ? Optional.of(new FeedMatches(scanned)) : Optional.empty();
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

    /** Makes its search run for each row of a join's left side. */
    void searchFor(LateralSearch rows) {
        lateral = Optional.of(rows);
    }

    void markAggregated() {
        aggregated = true;
    }

    /** NULL in a row that does not match. */
    Typed score(Expression.Match match) {
        return Typed.column(name + "." + matches.orElseThrow().score(match), SqlType.FLOAT, Collation.BYTES);
    }

    Typed excerpt(Highlight call) {
        return Typed.column(name + "." + matches.orElseThrow().excerpt(call), SqlType.TEXT, Collation.BYTES);
    }

    /** Hands the backend those conditions that it can apply while it reads, and returns them. */
    List<Expression> push(List<Expression> offered) {
        if (!(input instanceof Input.Scanned scanned) || lateral.isPresent()) {
            return List.of();
        }
        List<Expression> taken = new ArrayList<>(pushToLance(offered, scanned));
        for (Expression condition : offered) {
            if (Expressions.asMatch(condition)
                    .filter(matches.orElseThrow()::require)
                    .isPresent()) {
                taken.add(condition);
            }
        }
        return taken;
    }

    private List<Expression> pushToLance(List<Expression> offered, Input.Scanned scanned) {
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

    /**
     * Adds the input to the request, and returns the entries of WITH that give it its name and types.
     *
     * @param runs false if the request only tells the result's columns
     */
    List<String> define(TEngineRequest request, boolean runs) {
        String stream = input instanceof Input.Scanned ? nextScan(request) : "rows_" + request.getTablesSize();
        List<String> columns = new ArrayList<>();
        used.forEach((position, type) ->
                columns.add("CAST(" + stream + ".c" + columns.size() + " AS " + type.sql() + ") AS f" + position));
        List<String> entries = new ArrayList<>();
        String joins = "";
        if (input instanceof Input.Scanned scanned) {
            TScanRequest scan = scanned.request(used.keySet().stream()
                    .map(i -> new TColumnRef(List.of(scanned.fields().get(i).getName())))
                    .collect(Collectors.toCollection(ArrayList::new)));
            filter.ifPresent(pushed -> scan.setFilter(pushed.sql()).setPredicate(pushed.wirePredicate()));
            if (aggregated && scanned.isSearch()) {
                scan.setAggregated(true);
            }
            add(scan, scanned.title(), request);
            lateral.ifPresent(rows -> {
                entries.add(rows.entry(nextScan(request), stored));
                scan.setFor_each(rows.request());
            });
            joins = matches.orElseThrow()
                    .define(scan, stream, columns, other -> add(other, "MATCH on " + scanned.title(), request));
            if (runs) {
                Highlight.complete(scan, matches.get().searches());
            }
        } else {
            request.addToTables(inline(((Input.Inline) input).listing()));
        }
        entries.add(Compilation.entry(
                name,
                stored,
                "SELECT " + (columns.isEmpty() ? "1" : String.join(", ", columns)) + " FROM " + stream + joins));
        return entries;
    }

    @CanIgnoreReturnValue
    private static String add(TScanRequest scan, String title, TEngineRequest request) {
        String stream = nextScan(request);
        request.addToScans(scan);
        request.addToExplain(title);
        return stream;
    }

    /** The left side of a join counts as an input too. */
    private static String nextScan(TEngineRequest request) {
        return "scan_"
                + request.getScans().stream()
                        .mapToInt(scan -> scan.isSetFor_each() ? 2 : 1)
                        .sum();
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
