package io.squire.fe.expr;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Renders LIKE so that Lance's indexes serve it where they can, and never get it where they would fail. */
final class LanceLike {
    private LanceLike() {}

    static String render(String text, LikePattern pattern, boolean wanted) {
        String prefix = pattern.prefix();
        // Lance hands a LIKE with a fixed start to any index on the column, and a BITMAP then fails the query.
        String subject = prefix.isEmpty() ? text : "(" + text + " || '')";
        String like = subject + (wanted ? " LIKE " : " NOT LIKE ") + LanceSql.string(pattern.canonical());
        if (!wanted) {
            return like;
        }
        List<String> tests = new ArrayList<>();
        if (prefix.isEmpty()) {
            pattern.innerWord().ifPresent(word -> tests.add("contains(" + text + ", " + LanceSql.string(word) + ")"));
        } else {
            tests.add(text + " >= " + LanceSql.string(prefix));
            after(prefix).ifPresent(end -> tests.add(text + " < " + LanceSql.string(end)));
        }
        return tests.isEmpty() ? like : "(" + String.join(" AND ", tests) + " AND " + like + ")";
    }

    /** A text above all that start with the prefix. UTF-8 sorts by code point. */
    private static Optional<String> after(String prefix) {
        int last = prefix.codePointBefore(prefix.length());
        int next = last + 1 == Character.MIN_SURROGATE ? Character.MAX_SURROGATE + 1 : last + 1;
        return Character.isValidCodePoint(next)
                ? Optional.of(
                        prefix.substring(0, prefix.length() - Character.charCount(last)) + Character.toString(next))
                : Optional.empty();
    }
}
