package io.squire.regression.model;

import java.util.List;
import java.util.Objects;

/** Random conditions around the values that a row has, or once had. */
final class Conditions {
    private final Values values;

    Conditions(Values values) {
        this.values = values;
    }

    /** True for few rows. */
    Condition point(String column, Item row) {
        if (column.equals("id")) {
            return Condition.ids(List.of(row.id()));
        }
        if (row.cells().get(column) == null) {
            return Condition.isNull(column);
        }
        if (column.equals("tags")) {
            return Condition.tagged(row.tags().isEmpty() ? Values.ABSENT_WORD : (String) values.anyOf(row.tags()));
        }
        if (column.equals("s")) {
            String text = row.text("s");
            return values.oneIn(2)
                    ? containing(text.substring(1))
                    : Condition.text("s = '" + text + "'", "s = '" + text + "'", text::equals);
        }
        int number = row.number(column);
        return Condition.number(column, "= " + number, n -> n == number);
    }

    /** Of any width, at times negated or joined with the column that never has an index. */
    Condition any(String column, Item row) {
        Condition plain = values.oneIn(2) ? point(column, row) : wide(column, row);
        Condition signed = values.oneIn(3) ? plain.not() : plain;
        return switch (values.below(6)) {
            case 0, 1 -> signed.and(unindexed());
            case 2 -> signed.or(unindexed());
            default -> signed;
        };
    }

    Condition unindexed() {
        int f = values.below(3);
        return Condition.number("f", "= " + f, n -> n == f);
    }

    Condition wide(String column, Item row) {
        if (column.equals("id")) {
            return Condition.idsFrom(row.id());
        }
        if (column.equals("tags")) {
            return Condition.tagged(values.anyOf(Values.WORDS)).or(point(column, row));
        }
        if (column.equals("s")) {
            String start = Objects.requireNonNullElse(row.text("s"), "copper").substring(0, 2 + values.below(3));
            String like = "s LIKE '" + start + "%'";
            return values.oneIn(2) ? containing(start) : Condition.text(like, like, s -> s.startsWith(start));
        }
        int at = Objects.requireNonNullElse(row.number(column), 200);
        return switch (values.below(6)) {
            case 0 -> Condition.number(column, "<= " + at, n -> n <= at);
            case 1 -> Condition.number(column, ">= " + at, n -> n >= at);
            case 2 -> Condition.number(column, "!= " + at, n -> n != at);
            case 3 -> Condition.number(column, "IN (3, 310, " + at + ")", n -> n == 3 || n == 310 || n == at);
            case 4 -> Condition.isNull(column).not();
            default ->
                Condition.number(column, "BETWEEN " + (at - 40) + " AND " + (at + 40), n -> Math.abs(n - at) <= 40);
        };
    }

    private static Condition containing(String part) {
        return Condition.text("s LIKE '%" + part + "%'", "contains(s, '" + part + "')", s -> s.contains(part));
    }
}
