package io.squire.be.resident;

import io.squire.common.plan.Predicate;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;

/** One fragment of a scalar column with the order of its rows, lent to one query. */
public final class SortedColumn {
    private final ColumnKeys keys;
    private final RowOrder order;

    SortedColumn(ResidentColumn values, RowOrder order) {
        this.keys = new ColumnKeys(values);
        this.order = order;
    }

    /** The rows that pass a test, with the deleted ones. */
    public BitSet passing(Predicate.ColumnTest test) {
        BitSet rows = new BitSet();
        if (test instanceof Predicate.IntegerRange range) {
            order.addRows(start(range.least()), end(range.most()), rows);
        } else if (test instanceof Predicate.TextRange range) {
            int border = range.above() == range.included() ? start(range.bound()) : end(range.bound());
            order.addRows(range.above() ? border : 0, range.above() ? order.size() : border, rows);
        } else if (test instanceof Predicate.IntegerIn in) {
            in.values().forEach(key -> order.addRows(start(key), end(key), rows));
        } else if (test instanceof Predicate.TextIn in) {
            in.values().forEach(text -> order.addRows(start(text), end(text), rows));
        } else if (!test.negated()) {
            rows.set(0, keys.column().rows());
            rows.andNot(present());
        }
        if (test.negated()) {
            rows.xor(present());
        }
        return rows;
    }

    private BitSet present() {
        BitSet rows = new BitSet();
        order.addRows(0, order.size(), rows);
        return rows;
    }

    private int start(long key) {
        return order.search(row -> keys.key(row) < key);
    }

    private int end(long key) {
        return order.search(row -> keys.key(row) <= key);
    }

    private int start(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        return order.search(row -> keys.compareText(row, bytes) < 0);
    }

    private int end(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        return order.search(row -> keys.compareText(row, bytes) <= 0);
    }
}
