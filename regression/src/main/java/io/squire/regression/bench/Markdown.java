package io.squire.regression.bench;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;

/** A table under a heading; nothing at all if it has no rows. */
final class Markdown {
    private final String head;
    private final StringBuilder rows = new StringBuilder();

    Markdown(String heading, String... columns) {
        this.head =
                "## %s\n\n| %s |\n|%s\n".formatted(heading, String.join(" | ", columns), "---|".repeat(columns.length));
    }

    @FormatMethod
    void row(String cells, Object... values) {
        rows.append("| ").append(String.format(Locale.ROOT, cells, values)).append(" |\n");
    }

    @Override
    public String toString() {
        return rows.isEmpty() ? "" : head + rows + "\n";
    }
}
