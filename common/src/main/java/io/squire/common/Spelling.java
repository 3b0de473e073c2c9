package io.squire.common;

import com.google.common.base.Ascii;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;

/** Finds what a misspelt word was meant to be. */
public final class Spelling {
    private static final int LONGEST_COMPARED = 128;

    private Spelling() {}

    /** Text to append to an "unknown x" message; empty if no known word is close. */
    public static String suggestion(String typed, Collection<String> known) {
        String word = Ascii.truncate(typed.toLowerCase(Locale.ROOT), LONGEST_COMPARED, "");
        return known.stream()
                .min(Comparator.comparingInt(candidate -> distance(word, candidate)))
                .filter(nearest -> distance(word, nearest) <= Math.max(2, nearest.length() / 2))
                // Words without a letter in common are no misspellings of each other.
                .filter(nearest -> distance(word, nearest) < Math.max(word.length(), nearest.length()))
                .map(nearest -> "; did you mean '" + nearest + "'?")
                .orElse("");
    }

    private static int distance(String word, String candidate) {
        String other = candidate.toLowerCase(Locale.ROOT);
        int[] row = IntStream.rangeClosed(0, other.length()).toArray();
        for (int i = 1; i <= word.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= other.length(); j++) {
                int replace = diagonal + (word.charAt(i - 1) == other.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[other.length()];
    }

    /** A name in backticks, as SQL takes any. */
    public static String quoted(String name) {
        return "`" + name.replace("`", "``") + "`";
    }
}
