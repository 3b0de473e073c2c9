package io.squire.fe.engine;

import com.google.common.collect.Sets;
import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Expressions;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Name;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A FROM clause or a part of one.
 *
 * @param columns what {@code *} and a name without a table see
 * @param filterable the inputs that no outer join pads with NULL, so that filtering them filters this
 */
record From(String sql, List<Table> tables, List<Slot> columns, List<Feed> filterable) {
    static final From NOTHING = new From("", List.of(), List.of(), List.of());

    /** Any tail of the qualifier may stand before a column. */
    record Table(List<String> qualifier, List<Slot> columns) {
        boolean answersTo(List<String> parts) {
            int start = qualifier.size() - parts.size();
            return start >= 0
                    && IntStream.range(0, parts.size())
                            .allMatch(i -> parts.get(i).equalsIgnoreCase(qualifier.get(start + i)));
        }
    }

    /** A column, and the names of the struct members to follow from it. */
    record Match(Slot slot, List<String> members) {}

    Optional<Match> find(Name name) {
        List<String> parts = name.parts();
        for (int skipped = Math.min(parts.size() - 1, 3); skipped >= 0; skipped--) {
            List<Slot> found =
                    Slot.named(parts.get(skipped), skipped == 0 ? columns : columnsOf(parts.subList(0, skipped)));
            if (found.size() > 1) {
                throw SqlException.generic(
                        "Column '" + name + "' is ambiguous; put its table before it, or give it an alias of its own");
            }
            if (!found.isEmpty()) {
                return Optional.of(new Match(found.get(0), parts.subList(skipped + 1, parts.size())));
            }
        }
        return Optional.empty();
    }

    List<Slot> columnsOf(List<String> qualifier) {
        return tables.stream()
                .filter(table -> table.answersTo(qualifier))
                .flatMap(table -> table.columns().stream())
                .toList();
    }

    /** Hands Lance each part of an AND that concerns one of the inputs alone, and returns the other parts. */
    List<Expression> push(Expression condition, List<Feed> inputs) {
        List<Expression> rest = new ArrayList<>(Expressions.conjuncts(condition));
        Map<Optional<Feed>, List<Expression>> byInput = rest.stream().collect(Collectors.groupingBy(this::onlyInput));
        Set<Expression> pushed = Sets.newIdentityHashSet();
        inputs.forEach(feed -> pushed.addAll(feed.push(byInput.getOrDefault(Optional.of(feed), List.of()))));
        rest.removeIf(pushed::contains);
        rest.forEach(part -> onlyInput(part)
                .filter(inputs::contains)
                .ifPresent(feed -> matches(part)
                        .forEach(match ->
                                feed.filteredLater(match.orElseThrow().slot().name()))));
        return rest;
    }

    /** The same tables, seen from beyond a query that passes their values on. */
    From through(String name, UnaryOperator<Typed> query) {
        IdentityHashMap<Slot, Slot> moved = new IdentityHashMap<>();
        UnaryOperator<List<Slot>> move = slots -> slots.stream()
                .map(slot -> moved.computeIfAbsent(slot, own -> own.through(query)))
                .toList();
        return new From(
                name,
                tables.stream()
                        .map(table -> new Table(table.qualifier(), move.apply(table.columns())))
                        .toList(),
                move.apply(columns),
                filterable);
    }

    private Optional<Feed> onlyInput(Expression condition) {
        List<Optional<Feed>> feeds = matches(condition)
                .map(found -> found.flatMap(match -> match.slot().feed()))
                .distinct()
                .toList();
        return feeds.size() == 1 ? feeds.get(0) : Optional.empty();
    }

    private Stream<Optional<Match>> matches(Expression condition) {
        return Expressions.flatten(condition).stream()
                .filter(Expression.ColumnName.class::isInstance)
                .map(column -> find(((Expression.ColumnName) column).name()));
    }
}
