package io.squire.regression.cluster;

import static java.util.Objects.requireNonNull;

import java.util.Map;

/** One result row as text, by column label. SQL NULL is the text {@code NULL}. */
public record Row(Map<String, String> cells) {
    public String get(String column) {
        return requireNonNull(cells.get(column), () -> "no column " + column + " in " + cells);
    }

    public long number(String column) {
        return Long.parseLong(get(column));
    }
}
