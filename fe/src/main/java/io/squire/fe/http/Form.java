package io.squire.fe.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import com.google.common.primitives.Longs;
import io.squire.common.Spelling;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.SqlText;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a page of the console has sent. Each method gives a piece of SQL in which the user's text stays text. */
record Form(JsonNode fields) {
    private static final ImmutableList<String> PATH = ImmutableList.of("catalog", "database", "table");
    private static final ImmutableList<String> SCOPES = ImmutableList.of("CATALOG", "DATABASE", "TABLE");

    /** As it was typed, and so not yet fit for a statement. Empty if it is missing. */
    String typed(String field) {
        return fields.path(field).asText("");
    }

    boolean has(String field) {
        return !typed(field).isEmpty();
    }

    String text(String field) {
        return SqlText.quoteString(typed(field));
    }

    String name(String field) {
        return Spelling.quoted(typed(field));
    }

    List<String> names(String field) {
        return Streams.stream(fields.path(field))
                .map(name -> Spelling.quoted(name.asText()))
                .toList();
    }

    long number(String field) {
        return Optional.ofNullable(Longs.tryParse(typed(field)))
                .filter(number -> number >= 0)
                .orElseThrow(() -> SqlException.generic("Give the " + field + " as a whole number"));
    }

    String table() {
        return PATH.stream().map(this::name).collect(Collectors.joining("."));
    }

    /** The narrowest that is given of a catalog, a database and a table, after its keyword. */
    String scope() {
        List<String> path = PATH.stream().takeWhile(this::has).map(this::name).toList();
        if (path.isEmpty()) {
            throw SqlException.generic("Choose a catalog");
        }
        return SCOPES.get(path.size() - 1) + " " + String.join(".", path);
    }

    /** The members of an object, each as {@code 'key'='value'}. */
    List<String> properties(String field) {
        return fields.path(field).properties().stream()
                .map(property -> SqlText.quoteString(property.getKey()) + "="
                        + SqlText.quoteString(property.getValue().asText()))
                .toList();
    }

    /** A condition on the three columns that name a table. */
    String isTable(String catalog, String database, String table) {
        return "%s = %s AND %s = %s AND %s = %s"
                .formatted(catalog, text("catalog"), database, text("database"), table, text("table"));
    }

    /** What is in the page's filter box, in lower case. */
    String filter() {
        return typed("filter").strip().toLowerCase(Locale.ROOT);
    }

    /** Conditions, one for each expression, that hold if it contains the filter's text. */
    Stream<String> filterIn(String... expressions) {
        String pattern = SqlText.quoteString("%" + typed("filter").strip().replaceAll("[\\\\%_]", "\\\\$0") + "%");
        return Stream.of(expressions).map(expression -> expression + " LIKE " + pattern);
    }

    /** The column that the user has chosen, if any, and then the page's own order. */
    String order(String otherwise) {
        return has("sort") ? name("sort") + (has("ascending") ? " ASC, " : " DESC, ") + otherwise : otherwise;
    }

    static String anyOf(Stream<String> conditions) {
        return conditions.collect(Collectors.joining(" OR ", "(", ")"));
    }
}
