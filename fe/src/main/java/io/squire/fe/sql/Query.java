package io.squire.fe.sql;

import com.google.common.collect.Lists;
import io.squire.common.Spelling;
import io.squire.fe.error.SqlException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A SELECT. UNION and its kin are a SELECT of all columns from a {@link Combination}. */
public record Query(
        List<Named> with,
        boolean distinct,
        List<Item> items,
        Optional<Source> source,
        Grouping grouping,
        Selection selection) {

    public Query(List<Item> items, Optional<Source> source, Selection selection) {
        this(List.of(), false, items, source, Grouping.NONE, selection);
    }

    public static Query all(Source source) {
        return new Query(List.of(Star.ALL), Optional.of(source), Selection.ALL);
    }

    public Query selecting(Selection rows) {
        return new Query(with, distinct, items, source, grouping, rows);
    }

    /** Whether it has no clause but a select list, one table or none, WHERE, ORDER BY and LIMIT. */
    public boolean isPlain() {
        return with.isEmpty()
                && !distinct
                && grouping.equals(Grouping.NONE)
                && source.map(from -> from instanceof Table || from instanceof TableFunction)
                        .orElse(true);
    }

    /** An entry of WITH. Without {@code columns}, the query's labels name them. */
    public record Named(String name, List<String> columns, Query query) {}

    /** GROUP BY and HAVING. */
    public record Grouping(List<Expression> keys, boolean rollup, Optional<Expression> having) {
        public static final Grouping NONE = new Grouping(List.of(), false, Optional.empty());
    }

    /** One entry of the select list. */
    public sealed interface Item {}

    /** {@code *} or {@code t.*}, without the columns after EXCEPT. */
    public record Star(Optional<Name> qualifier, List<String> except) implements Item {
        public static final Star ALL = new Star(Optional.empty(), List.of());

        /** Those of the columns that it stands for. */
        public <T> List<T> among(List<T> columns, Function<T, String> name) {
            List<String> names = Lists.transform(columns, name::apply);
            for (String left : except) {
                if (names.stream().noneMatch(left::equalsIgnoreCase)) {
                    throw SqlException.generic(
                            "Unknown column '" + left + "' after EXCEPT" + Spelling.suggestion(left, names));
                }
            }
            List<T> kept = columns.stream()
                    .filter(column -> except.stream()
                            .noneMatch(left -> names.contains(left)
                                    ? left.equals(name.apply(column))
                                    : left.equalsIgnoreCase(name.apply(column))))
                    .toList();
            if (kept.isEmpty() && !except.isEmpty()) {
                throw SqlException.generic("EXCEPT leaves no column; keep at least one");
            }
            return kept;
        }
    }

    /** The label is the alias, or else the text as typed. */
    public record Value(Expression expression, String label) implements Item {}

    /** What follows FROM. */
    public sealed interface Source {
        default boolean isSearch() {
            return this instanceof TableFunction call && call.function().endsWith("_search");
        }

        default Optional<String> alias() {
            return Optional.empty();
        }
    }

    /** The keys of {@code travel} are those of the search functions: version, timestamp, tag and branch. */
    public record Table(Name name, List<Property> travel, Optional<String> alias) implements Source {}

    /** The function's name is in lower case. */
    public record TableFunction(String function, List<Argument> arguments, Optional<String> alias) implements Source {
        /** The rows of a table that the engine finds to pass "filter", in their stored types. No typed name has capitals. */
        public static final String FILTERED = "Scan";
    }

    /** One {@code "key" = value} of a table function. */
    public record Argument(String key, Expression value) {
        public static Argument of(String key, Object text) {
            return new Argument(key, new Expression.Text(text.toString()));
        }
    }

    /** A query in parentheses. */
    public record Derived(Query query, Optional<String> alias, List<String> columns) implements Source {}

    /** A query in parentheses that sees the tables on its left. */
    public record Lateral(Derived derived) implements Source {}

    /** The elements of an array, and with {@code ordinality} their positions from 1. It sees the tables on its left. */
    public record Unnest(Expression array, boolean ordinality, Optional<String> alias, List<String> columns)
            implements Source {}

    /** A comma and CROSS JOIN are inner joins without a condition. */
    public record Join(
            Source left, Join.Kind kind, Source right, Optional<Expression> on, List<String> using, boolean natural)
            implements Source {
        /** Which sides keep their rows that have no partner. */
        public enum Kind {
            INNER,
            LEFT,
            RIGHT,
            FULL
        }
    }

    /** Set operations, applied from left to right. */
    public record Combination(Query first, List<Step> steps) implements Source {
        /** The spelling is SQL's. */
        public enum Kind {
            UNION,
            EXCEPT,
            INTERSECT
        }

        /** With {@code all}, duplicates stay. */
        public record Step(Combination.Kind kind, boolean all, Query query) {}
    }
}
