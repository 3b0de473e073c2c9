package io.squire.fe.engine;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A column that a query can name.
 *
 * @param value asking for it makes the query read the column
 * @param feed the input whose column it is, unchanged
 */
record Slot(String name, Supplier<Typed> value, Optional<Feed> feed) {
    /** Ignores case, unless that leaves several and some are spelt exactly so. */
    static List<Slot> named(String name, List<Slot> slots) {
        List<Slot> found =
                slots.stream().filter(slot -> slot.name.equalsIgnoreCase(name)).toList();
        boolean oneTable = found.stream().map(Slot::feed).distinct().count() == 1;
        List<Slot> exact = found.stream().filter(slot -> slot.name.equals(name)).toList();
        return oneTable && !exact.isEmpty() ? exact : found;
    }
}
