package io.squire.fe.catalog;

import io.squire.fe.state.Catalog;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Maps namespaces to database names, as Doris does: levels joined by dots, with backslash escapes. */
public final class DatabaseNames {
    private DatabaseNames() {}

    /** Empty for a namespace outside the catalog's parent. */
    public static Optional<String> name(Catalog catalog, List<String> levels) {
        List<String> parent = catalog.parent();
        if (levels.size() < parent.size() || !levels.subList(0, parent.size()).equals(parent)) {
            return Optional.empty();
        }
        if (levels.size() == parent.size()) {
            return Optional.of(catalog.rootDatabase());
        }
        String name = levels.stream()
                .skip(parent.size())
                .map(level -> level.replace("\\", "\\\\").replace(".", "\\."))
                .collect(Collectors.joining("."));
        return Optional.of(name.equals(catalog.rootDatabase()) ? "\\" + name : name);
    }

    /** Empty for text that {@link #name} never gives, so that no namespace has two names. */
    public static Optional<List<String>> levels(Catalog catalog, String database) {
        List<String> levels = new ArrayList<>(catalog.parent());
        if (database.equals(catalog.rootDatabase())) {
            return Optional.of(levels);
        }
        StringBuilder level = new StringBuilder();
        for (int i = 0; i < database.length(); i++) {
            char c = database.charAt(i);
            if (c == '.') {
                levels.add(level.toString());
                level.setLength(0);
            } else {
                level.append(c == '\\' && i + 1 < database.length() ? database.charAt(++i) : c);
            }
        }
        levels.add(level.toString());
        return Optional.of(levels)
                .filter(all -> !all.contains("") && name(catalog, all).equals(Optional.of(database)));
    }
}
