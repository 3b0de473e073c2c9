package io.squire.be.filter;

import static java.util.Objects.requireNonNull;

import io.squire.be.exec.QueryContext;
import io.squire.be.lance.Snapshot;
import io.squire.be.resident.SortedColumn;
import io.squire.common.index.FieldPath;
import io.squire.common.plan.Predicate;
import io.squire.thrift.TField;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;

/** Evaluates a predicate on resident columns, without Lance. */
public final class ResidentFilter {
    private final Predicate predicate;
    private final Snapshot snapshot;
    private final QueryContext context;
    private final Map<String, Map<Integer, SortedColumn>> columns;

    private ResidentFilter(
            Predicate predicate,
            Snapshot snapshot,
            QueryContext context,
            Map<String, Map<Integer, SortedColumn>> columns) {
        this.predicate = predicate;
        this.snapshot = snapshot;
        this.context = context;
        this.columns = columns;
    }

    /** Empty unless all its tests are typed, and their columns are resident in every fragment. It counts as a search of each. */
    public static Optional<ResidentFilter> of(Predicate predicate, Snapshot snapshot, QueryContext context)
            throws IOException {
        if (!predicate.tests().allMatch(Predicate.ColumnTest.class::isInstance)) {
            return Optional.empty();
        }
        Map<String, Map<Integer, SortedColumn>> columns = new HashMap<>();
        List<List<String>> paths = predicate.paths();
        for (TField field : snapshot.schema()) {
            if (paths.contains(List.of(field.getName()))) {
                columns.put(field.getName(), context.resident().sorted(snapshot, new FieldPath(List.of(field))));
            }
        }
        int fragments = snapshot.layout().fragments().size();
        return fragments > 0 && columns.values().stream().allMatch(held -> held.size() == fragments)
                ? Optional.of(new ResidentFilter(predicate, snapshot, context, columns))
                : Optional.empty();
    }

    /** The live rows that pass. */
    public RowMask rows() throws IOException {
        RowMask live = new MaskCache(snapshot, Optional.empty(), context).get();
        Map<Integer, BitSet> offsets = new HashMap<>();
        IntFunction<BitSet> passing = compile(predicate);
        for (int fragment : snapshot.layout().fragmentIds()) {
            context.check();
            BitSet rows = passing.apply(fragment);
            Optional.ofNullable(live.in(fragment)).ifPresent(rows::and);
            offsets.put(fragment, rows);
        }
        return RowMask.of(offsets);
    }

    /** Gives the passing rows of a fragment. */
    private IntFunction<BitSet> compile(Predicate part) {
        if (part instanceof Predicate.ColumnTest test) {
            Map<Integer, SortedColumn> column = requireNonNull(columns.get(test.column()));
            return fragment -> requireNonNull(column.get(fragment)).passing(test);
        }
        boolean any = part instanceof Predicate.Any;
        List<IntFunction<BitSet>> parts = (any ? part.parts() : withRangesMerged(part.parts()))
                .stream().map(this::compile).toList();
        return fragment -> {
            BitSet rows = parts.get(0).apply(fragment);
            for (IntFunction<BitSet> other : parts.subList(1, parts.size())) {
                if (any) {
                    rows.or(other.apply(fragment));
                } else if (!rows.isEmpty()) {
                    rows.and(other.apply(fragment));
                }
            }
            return rows;
        };
    }

    /** So that the two bounds of a column make one range. */
    private static List<Predicate> withRangesMerged(List<Predicate> all) {
        Map<String, Predicate.IntegerRange> ranges = new LinkedHashMap<>();
        List<Predicate> others = new ArrayList<>();
        for (Predicate part : all) {
            if (part instanceof Predicate.IntegerRange range) {
                ranges.merge(
                        range.column(),
                        range,
                        (one, other) -> new Predicate.IntegerRange(
                                range.column(),
                                Math.max(one.least(), other.least()),
                                Math.min(one.most(), other.most())));
            } else {
                others.add(part);
            }
        }
        others.addAll(0, ranges.values());
        return others;
    }
}
