package io.squire.fe.state;

import io.squire.common.Spelling;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What a privilege applies to: everything, a catalog, a database or a table, by the length of the path. */
public record Scope(List<String> path) {
    public static final Scope GLOBAL = new Scope(List.of());
    private static final int TABLE_DEPTH = 3;

    public Scope {
        path = List.copyOf(path);
    }

    public static Scope of(String... path) {
        return new Scope(List.of(path));
    }

    public static Scope of(TableName table) {
        return of(table.catalog(), table.database(), table.table());
    }

    boolean contains(Scope other) {
        return other.path.size() >= path.size()
                && other.path.subList(0, path.size()).equals(path);
    }

    boolean isTable() {
        return path.size() == TABLE_DEPTH;
    }

    /** As GRANT takes it. */
    @Override
    public String toString() {
        return IntStream.range(0, TABLE_DEPTH)
                .mapToObj(i -> i < path.size() ? Spelling.quoted(path.get(i)) : "*")
                .collect(Collectors.joining("."));
    }
}
