package io.squire.fe.sql;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import io.squire.common.Messages;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.grammar.SqlLexer;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.antlr.v4.runtime.Token;

/** The text of a statement as a log may keep it: with {@code ?} for each value, and without comments. */
public final class Redaction {
    private static final int MAX_CHARS = 1000;
    private static final int MAX_OPTION_CHARS = 256;

    private static final ImmutableSet<String> KEYWORDS = ImmutableSet.copyOf(SqlText.keywords());

    private static final ImmutableSet<Integer> VALUES = ImmutableSet.of(
            SqlLexer.STRING,
            SqlLexer.BYTES,
            SqlLexer.INTEGER,
            SqlLexer.DECIMAL,
            SqlLexer.TRUE,
            SqlLexer.FALSE,
            SqlLexer.PARAMETER,
            SqlLexer.UNRECOGNIZED);

    private static final ImmutableSet<Integer> BEFORE_COUNT =
            ImmutableSet.of(SqlLexer.LIMIT, SqlLexer.OFFSET, SqlLexer.JOB);

    private static final ImmutableSet<Integer> BEFORE_OPTIONS =
            ImmutableSet.of(SqlLexer.PROPERTIES, SqlLexer.UPKEEP, SqlLexer.CONFIG, SqlLexer.WITH);

    /** These say how a search runs, and hold nothing of a user's data. */
    private static final ImmutableSet<String> SHOWN_OPTIONS = ImmutableSet.of(
            "table",
            "column",
            "vector_column",
            "text_column",
            "top_k",
            "offset",
            "prefilter",
            "metric",
            "use_index",
            "fast_search",
            "nprobes",
            "max_nprobes",
            "refine_factor",
            "ef",
            "query_type",
            "operator",
            "max_fuzzy_distance",
            "coverage_mode");

    private final List<Token> tokens;
    private final StringBuilder out = new StringBuilder();
    private int depth;

    /** The depth of the parentheses that hold "key"="value" pairs, or -1 outside them. */
    private int optionsDepth = -1;

    private Redaction(List<Token> tokens) {
        this.tokens = tokens;
    }

    /** Any word of such a statement may be a password that lacks its quotes, so only its first keywords are kept. */
    public static String ofUnparsed(String sql) {
        return Stream.concat(
                        Splitter.on(CharMatcher.whitespace())
                                .omitEmptyStrings()
                                .splitToStream(Ascii.truncate(sql, MAX_CHARS, ""))
                                .limit(2)
                                .map(word -> word.toUpperCase(Locale.ROOT))
                                .takeWhile(KEYWORDS::contains),
                        Stream.of("... (not parsed)"))
                .collect(Collectors.joining(" "));
    }

    /** For tokens that the parser has accepted. */
    static String of(List<Token> tokens) {
        return Messages.clean(Ascii.truncate(new Redaction(tokens).text(), MAX_CHARS, "..."));
    }

    private String text() {
        for (int i = 0; type(i) != Token.EOF && out.length() <= MAX_CHARS; i++) {
            if (i > 0 && tokens.get(i).getStartIndex() > tokens.get(i - 1).getStopIndex() + 1) {
                out.append(' ');
            }
            if (type(0) != SqlLexer.SELECT && type(i) == SqlLexer.VALUES && type(i + 1) == SqlLexer.OPEN) {
                return out + "VALUES ...";
            }
            track(i);
            if (!VALUES.contains(type(i)) || isCount(i) || isOptionKey(i)) {
                out.append(tokens.get(i).getText());
            } else if (isOptionKey(i - 2)) {
                out.append(optionValue(tokens.get(i - 2), tokens.get(i)));
            } else {
                int last = endOfList(i);
                out.append(last == i ? "?" : "?, ...");
                i = last;
            }
        }
        return out.toString();
    }

    private void track(int at) {
        if (type(at) == SqlLexer.OPEN) {
            depth++;
            if (BEFORE_OPTIONS.contains(type(at - 1)) || isSearch(at - 1)) {
                optionsDepth = depth;
            }
        } else if (type(at) == SqlLexer.CLOSE && depth-- == optionsDepth) {
            optionsDepth = -1;
        }
    }

    private boolean isSearch(int at) {
        return type(at) == SqlLexer.IDENTIFIER
                && Ascii.toLowerCase(tokens.get(at).getText()).endsWith("_search");
    }

    private boolean isCount(int at) {
        return type(at) == SqlLexer.INTEGER && BEFORE_COUNT.contains(type(at - 1));
    }

    private boolean isOptionKey(int at) {
        return depth == optionsDepth
                && (type(at) == SqlLexer.STRING || type(at) == SqlLexer.IDENTIFIER)
                && (type(at - 1) == SqlLexer.OPEN || type(at - 1) == SqlLexer.COMMA)
                && tokens.get(at + 1).getText().equals("=");
    }

    private static String optionValue(Token key, Token value) {
        String name = Ascii.toLowerCase(key.getType() == SqlLexer.STRING ? Tokens.string(key) : key.getText());
        if (value.getStopIndex() - value.getStartIndex() > MAX_OPTION_CHARS) {
            return "?";
        }
        if (name.equals("filter") && value.getType() == SqlLexer.STRING) {
            return filter(Tokens.string(value));
        }
        return SHOWN_OPTIONS.contains(name) ? value.getText() : "?";
    }

    /** A search's filter is SQL in a string, and often the reason why the search is slow. */
    private static String filter(String condition) {
        try {
            return SqlText.quoteString(of(SqlText.tokens(condition)));
        } catch (SqlException unreadable) {
            return "?";
        }
    }

    /** The last of the values that follow this one with only commas and signs between them. */
    private int endOfList(int first) {
        int last = first;
        while (type(last + 1) == SqlLexer.COMMA) {
            int next = VALUES.contains(type(last + 2))
                            || !tokens.get(last + 2).getText().equals("-")
                    ? last + 2
                    : last + 3;
            if (!VALUES.contains(type(next)) || isOptionKey(next)) {
                break;
            }
            last = next;
        }
        return last;
    }

    private int type(int at) {
        return at < 0 || at >= tokens.size() ? Token.EOF : tokens.get(at).getType();
    }
}
