package io.squire.fe.query;

import io.squire.common.index.FieldPath;
import io.squire.fe.sql.SqlText;
import java.util.stream.Collectors;

/** The quoting of Lance's SQL dialect, in which a backslash is an ordinary character. */
final class LanceSql {
    private LanceSql() {}

    static String string(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    static String column(FieldPath path) {
        return path.names().stream().map(SqlText::quoteName).collect(Collectors.joining("."));
    }

    /** How deep the parentheses outside quotes go. */
    static int depth(String sql) {
        int deepest = 0;
        int depth = 0;
        char quote = 0;
        for (int i = 0; i < sql.length(); i++) {
            char next = sql.charAt(i);
            if (quote != 0) {
                quote = next == quote ? 0 : quote;
            } else if (next == '\'' || next == '`') {
                quote = next;
            } else if (next == '(') {
                deepest = Math.max(deepest, ++depth);
            } else if (next == ')') {
                depth--;
            }
        }
        return deepest;
    }
}
