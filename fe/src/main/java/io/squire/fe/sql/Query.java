package io.squire.fe.sql;

import java.util.List;
import java.util.Optional;

/** A SELECT. */
public record Query(List<Item> items, Optional<Source> source, Selection selection) {
    /** One entry of the select list. */
    public sealed interface Item {}

    /** {@code *} or {@code t.*}. */
    public record Star(Optional<Name> qualifier) implements Item {}

    /** The label is the alias, or else the text as typed. */
    public record Value(Expression expression, String label) implements Item {}

    /** What follows FROM. */
    public sealed interface Source {
        Optional<String> alias();
    }

    /** The keys of {@code travel} are those of the search functions: version, timestamp, tag and branch. */
    public record Table(Name name, List<Property> travel, Optional<String> alias) implements Source {}

    /** The function's name is in lower case. */
    public record TableFunction(String function, List<Property> arguments, Optional<String> alias) implements Source {}
}
