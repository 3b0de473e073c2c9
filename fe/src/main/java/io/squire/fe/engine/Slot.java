package io.squire.fe.engine;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * A column that a query can name.
 *
 * @param value asking for it makes the query read the column
 * @param feed the input whose column it is, unchanged
 * @param exposed makes another value of that input's rows visible where this column is
 */
record Slot(String name, Supplier<Typed> value, Optional<Feed> feed, UnaryOperator<Typed> exposed) {
    Slot(String name, Supplier<Typed> value, Optional<Feed> feed) {
        this(name, value, feed, UnaryOperator.identity());
    }

    /** The same column, seen from beyond a query that passes values on. */
    Slot through(UnaryOperator<Typed> query) {
        return new Slot(name, () -> query.apply(value.get()), feed, own -> query.apply(exposed.apply(own)));
    }
    /** Ignores case, unless that leaves several and some are spelt exactly so. */
    static List<Slot> named(String name, List<Slot> slots) {
        List<Slot> found =
                slots.stream().filter(slot -> slot.name.equalsIgnoreCase(name)).toList();
        boolean oneTable = found.stream().map(Slot::feed).distinct().count() == 1;
        List<Slot> exact = found.stream().filter(slot -> slot.name.equals(name)).toList();
        return oneTable && !exact.isEmpty() ? exact : found;
    }
}
