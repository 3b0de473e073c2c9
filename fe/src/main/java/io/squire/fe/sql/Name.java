package io.squire.fe.sql;

import java.util.List;

/** A dotted name, without its quotes. */
public record Name(List<String> parts) {
    public Name {
        parts = List.copyOf(parts);
    }

    public static Name of(String... parts) {
        return new Name(List.of(parts));
    }

    public int size() {
        return parts.size();
    }

    public String last() {
        return parts.get(parts.size() - 1);
    }

    @Override
    public String toString() {
        return String.join(".", parts);
    }
}
