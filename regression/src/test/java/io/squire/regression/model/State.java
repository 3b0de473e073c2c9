package io.squire.regression.model;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * What the table must hold after some step.
 *
 * @param columns all but {@code id}
 * @param indexes by column
 */
record State(SortedMap<Long, Item> rows, List<String> columns, Map<String, Index> indexes) {
    static final State EMPTY = new State(new TreeMap<>(), Values.COLUMNS, Map.of());

    List<Item> where(Predicate<Item> test) {
        return rows.values().stream().filter(test).toList();
    }

    List<String> numberColumns() {
        return columns.stream()
                .filter(column -> column.equals("x") || column.equals("extra"))
                .toList();
    }

    State merge(List<Item> changes) {
        SortedMap<Long, Item> changed = new TreeMap<>(rows);
        changes.forEach(change -> changed.merge(change.id(), change, Item::with));
        return new State(changed, columns, indexes);
    }

    State without(Predicate<Item> test) {
        SortedMap<Long, Item> left = new TreeMap<>(rows);
        left.values().removeIf(test);
        return new State(left, columns, indexes);
    }

    State withColumn(String column, UnaryOperator<Item> fill) {
        List<String> more = new ArrayList<>(columns);
        more.add(column);
        return new State(merge(rows.values().stream().map(fill).toList()).rows, more, indexes);
    }

    State withoutColumn(String column) {
        Map<String, Index> left = new HashMap<>(indexes);
        left.remove(column);
        return new State(rows, columns.stream().filter(c -> !c.equals(column)).toList(), left);
    }

    State with(Index index) {
        Map<String, Index> more = new HashMap<>(indexes);
        more.put(index.column(), index);
        return new State(rows, columns, more);
    }
}
