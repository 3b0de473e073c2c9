package io.squire.fe.engine;

import com.google.common.collect.Lists;
import io.squire.common.Spelling;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.Name;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The names that one SELECT sees, and what it has done with them so far. */
final class SelectScope {
    private final From from;
    private final Surroundings surroundings;
    private final Set<String> groupKeys = new HashSet<>();

    /** The columns used outside every aggregate and group key. */
    private final List<String> loose = new ArrayList<>();

    private boolean aggregated;

    SelectScope(From from, Surroundings surroundings) {
        this.from = from;
        this.surroundings = surroundings;
    }

    From from() {
        return from;
    }

    /** Those of a subquery in an expression of this SELECT. */
    Surroundings inside() {
        return surroundings.within(Optional.of(this));
    }

    Typed column(Name name) {
        return find(name).orElseThrow(() -> {
            String suggestion = Spelling.suggestion(name.last(), Lists.transform(from.columns(), Slot::name));
            boolean misplaced = !Slot.named(name.last(), from.columns()).isEmpty();
            return SqlException.generic("Unknown column '" + name + "'"
                    + (misplaced
                            ? "; check the table before it"
                            : from.tables().isEmpty()
                                    ? "; there is no table here, and text needs quotes"
                                    : suggestion.isEmpty() ? "; DESC lists the columns" : suggestion));
        });
    }

    Typed read(Slot slot) {
        Typed value = slot.value().get();
        if (!isGroupKey(value)) {
            loose.add(slot.name());
        }
        return inGroup(value);
    }

    /** A value that the backend computes from columns of one table while it reads that table. */
    Typed ofTable(String function, List<Name> columns, Function<Feed, Typed> value) {
        List<Slot> slots = new ArrayList<>();
        for (Name name : columns) {
            Optional<Slot> slot = from.find(name).map(From.Match::slot);
            if (slot.isEmpty()) {
                column(name);
            }
            slots.add(slot.filter(found -> found.feed()
                            .filter(feed -> feed.input() instanceof Input.Scanned)
                            .isPresent())
                    .orElseThrow(() ->
                            SqlException.generic(function + " needs a column of a Lance table in its own FROM, which '"
                                    + name + "' is not; move it into the query that reads the table")));
        }
        Slot first = slots.get(0);
        if (slots.stream().anyMatch(slot -> !slot.feed().equals(first.feed()))) {
            throw SqlException.generic(
                    "The columns of " + function + " must be of one table; write one for each table");
        }
        return read(new Slot(
                first.name(),
                () -> first.exposed().apply(value.apply(first.feed().orElseThrow())),
                Optional.empty()));
    }

    /** A group's key stands for all equal values, which JSON can spell in several ways. */
    Typed inGroup(Typed value) {
        return isGroupKey(value) ? Json.canonical(value) : value;
    }

    void groupBy(List<Typed> keys) {
        keys.forEach(key -> groupKeys.add(key.sql()));
        aggregated = !keys.isEmpty();
        loose.clear();
    }

    boolean isGroupKey(Typed value) {
        return !groupKeys.isEmpty() && groupKeys.contains(value.sql());
    }

    /** To pass to {@link #settle} or {@link #aggregate} once an expression is bound. */
    int mark() {
        return loose.size();
    }

    /** The columns used since the mark have one value in a group. */
    void settle(int mark) {
        loose.subList(mark, loose.size()).clear();
    }

    void aggregate(int mark) {
        aggregated = true;
        settle(mark);
    }

    boolean isAggregated() {
        return aggregated;
    }

    void checkGrouping() {
        if (aggregated && !loose.isEmpty()) {
            throw SqlException.generic("Column '" + loose.get(0)
                    + "' can differ within a group; add it to GROUP BY, or put it in an aggregate such as any_value");
        }
    }

    private Optional<Typed> find(Name name) {
        Optional<From.Match> match = from.find(name);
        if (match.isEmpty()) {
            return surroundings.outer().flatMap(outer -> outer.find(name));
        }
        int mark = mark();
        Typed value = read(match.get().slot());
        for (String member : match.get().members()) {
            value = NestedFunctions.member(value, member);
            if (isGroupKey(value)) {
                settle(mark);
            }
        }
        return Optional.of(inGroup(value));
    }
}
