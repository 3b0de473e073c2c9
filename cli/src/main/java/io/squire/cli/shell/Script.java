package io.squire.cli.shell;

import com.google.common.base.CharMatcher;
import java.util.ArrayList;
import java.util.List;

/**
 * Text cut into statements, at each {@code ;} or {@code \G} outside quotes and comments.
 *
 * @param finished whether nothing follows the last terminator
 */
public record Script(List<Entry> entries, boolean finished) {
    private static final CharMatcher BLANK = CharMatcher.whitespace().or(CharMatcher.is('\uFEFF'));

    /**
     * One statement, without its terminator.
     *
     * @param line where it starts, from 1
     * @param vertical whether it ended with {@code \G}
     */
    public record Entry(String sql, int line, boolean vertical) {}

    public static Script of(String source) {
        String text = source.replace("\r\n", "\n").replace('\r', '\n');
        List<Entry> entries = new ArrayList<>();
        StringBuilder sql = new StringBuilder();
        int line = 1;
        int startLine = 1;
        for (int at = 0; at < text.length(); ) {
            int commentEnd = commentEnd(text, at);
            boolean vertical = text.startsWith("\\G", at);
            int end = commentEnd > at ? commentEnd : vertical ? at + 2 : tokenEnd(text, at);
            String piece = text.substring(at, end);
            if (vertical || piece.equals(";")) {
                add(entries, sql, startLine, vertical);
            } else if (commentEnd == at && !BLANK.matchesAllOf(piece)) {
                startLine = sql.isEmpty() ? line : startLine;
                sql.append(piece);
            } else if (!sql.isEmpty()) {
                // Blanked rather than cut, so that the server's lines and columns stay true.
                sql.append(CharMatcher.isNot('\n').replaceFrom(piece, ' '));
            }
            line += CharMatcher.is('\n').countIn(piece);
            at = end;
        }
        boolean finished = sql.isEmpty();
        add(entries, sql, startLine, false);
        return new Script(entries, finished);
    }

    private static void add(List<Entry> entries, StringBuilder sql, int line, boolean vertical) {
        if (!sql.isEmpty()) {
            entries.add(new Entry(sql.toString().stripTrailing(), line, vertical));
        }
        sql.setLength(0);
    }

    /** The end of the comment that starts here; {@code at} if none does, or if it is never closed. */
    private static int commentEnd(String text, int at) {
        if (text.startsWith("/*", at)) {
            int close = text.indexOf("*/", at + 2);
            // The server executes what stands in an executable comment.
            return close < 0 || text.startsWith("/*!", at) ? at : close + 2;
        }
        // After a value, "--" without a space is two minus signs.
        boolean dashes = text.startsWith("--", at)
                && (at + 2 == text.length() || BLANK.matches(text.charAt(at + 2)) || opensLine(text, at));
        if (!dashes && text.charAt(at) != '#') {
            return at;
        }
        int newline = text.indexOf('\n', at);
        return newline < 0 ? text.length() : newline;
    }

    private static boolean opensLine(String text, int at) {
        int before = at - 1;
        while (before >= 0 && text.charAt(before) != '\n' && BLANK.matches(text.charAt(before))) {
            before--;
        }
        return before < 0 || text.charAt(before) == '\n' || text.charAt(before) == ';';
    }

    /** Quoted text is one token, as is anything left open; all else goes a character at a time. */
    private static int tokenEnd(String text, int at) {
        char quote = text.charAt(at);
        if (text.startsWith("/*", at)) {
            int close = text.indexOf("*/", at + 2);
            return close < 0 ? text.length() : close + 2;
        }
        if (quote != '\'' && quote != '"' && quote != '`') {
            return at + 1;
        }
        for (int i = at + 1; i < text.length(); i++) {
            if (text.charAt(i) == quote) {
                return i + 1;
            }
            i += text.charAt(i) == '\\' && quote != '`' ? 1 : 0;
        }
        return text.length();
    }
}
