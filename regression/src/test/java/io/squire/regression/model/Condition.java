package io.squire.regression.model;

import java.util.Collection;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A condition in both dialects, and its value in SQL's logic, where null is unknown. */
record Condition(String squire, String lanceDb, Function<Item, @Nullable Boolean> value) {
    static final Condition ALL = new Condition("", "", item -> true);

    static Condition ids(Collection<Long> ids) {
        String text = ids.stream().map(String::valueOf).collect(Collectors.joining(", ", "id IN (", ")"));
        return new Condition(text, text, item -> ids.contains(item.id()));
    }

    static Condition idsFrom(long first) {
        return new Condition("id >= " + first, "id >= " + first, item -> item.id() >= first);
    }

    static Condition number(String column, String comparison, Predicate<Integer> test) {
        String text = column + " " + comparison;
        return new Condition(text, text, item -> item.number(column) == null ? null : test.test(item.number(column)));
    }

    static Condition text(String squire, String lanceDb, Predicate<String> test) {
        return new Condition(squire, lanceDb, item -> item.text("s") == null ? null : test.test(item.text("s")));
    }

    static Condition tagged(String tag) {
        return new Condition(
                "array_contains(tags, '" + tag + "')",
                "array_has_any(tags, ['" + tag + "'])",
                item -> item.tags() == null ? null : (Boolean) item.tags().contains(tag));
    }

    static Condition isNull(String column) {
        return new Condition(
                column + " IS NULL", column + " IS NULL", item -> item.cells().get(column) == null);
    }

    boolean holds(Item item) {
        return Boolean.TRUE.equals(value.apply(item));
    }

    Condition not() {
        return new Condition(
                "NOT (" + squire + ")", "NOT (" + lanceDb + ")", value.andThen(v -> v == null ? null : !v));
    }

    Condition and(Condition other) {
        return join("AND", other, false);
    }

    Condition or(Condition other) {
        return join("OR", other, true);
    }

    private Condition join(String operator, Condition other, Boolean decisive) {
        String form = "(%s) " + operator + " (%s)";
        return new Condition(form.formatted(squire, other.squire), form.formatted(lanceDb, other.lanceDb), item -> {
            Boolean left = value.apply(item);
            Boolean right = other.value.apply(item);
            if (decisive.equals(left) || decisive.equals(right)) {
                return decisive;
            }
            return left == null ? null : right;
        });
    }

    @Override
    public String toString() {
        return squire;
    }
}
