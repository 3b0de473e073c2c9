package io.squire.fe.sql;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableSet;
import io.squire.fe.sql.grammar.SqlLexer;
import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;

/** Puts one literal token in the place of each {@code ?}. Nothing is lexed again, so a value can only be a value. */
final class Parameters {
    /** What comes before a place that takes only a whole number. */
    private static final ImmutableSet<Integer> BEFORE_COUNT = ImmutableSet.of(
            SqlLexer.LIMIT, SqlLexer.OFFSET, SqlLexer.JOB, SqlLexer.KILL, SqlLexer.QUERY, SqlLexer.CONNECTION);

    private Parameters() {}

    static int count(List<Token> tokens) {
        return (int) tokens.stream()
                .filter(token -> token.getType() == SqlLexer.PARAMETER)
                .count();
    }

    static List<Token> bind(List<Token> tokens, List<Parameter> values) {
        List<Token> bound = new ArrayList<>(tokens);
        int next = 0;
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.get(i).getType() == SqlLexer.PARAMETER) {
                if (next == values.size()) {
                    throw SyntaxErrors.at(tokens.get(i), "? stands only in a prepared statement");
                }
                bound.set(i, literal(tokens.get(i), values.get(next++), takesCount(tokens, i)));
            }
        }
        return bound;
    }

    private static boolean takesCount(List<Token> tokens, int at) {
        return (at > 0 && BEFORE_COUNT.contains(tokens.get(at - 1).getType()))
                || (at > 2
                        && tokens.get(at - 1).getType() == SqlLexer.COMMA
                        && tokens.get(at - 3).getType() == SqlLexer.LIMIT);
    }

    private static Token literal(Token marker, Parameter value, boolean count) {
        if (value instanceof Parameter.Numeral number) {
            String digits = number.value().toPlainString();
            return token(marker, isCount(digits) ? SqlLexer.INTEGER : SqlLexer.DECIMAL, digits);
        }
        if (value instanceof Parameter.Text text) {
            return count && isCount(text.value())
                    ? token(marker, SqlLexer.INTEGER, text.value())
                    : token(marker, SqlLexer.STRING, SqlText.quoteString(text.value()));
        }
        return value instanceof Parameter.Bytes bytes
                ? token(marker, SqlLexer.BYTES, Spellings.hex(bytes.value().array()))
                : token(marker, SqlLexer.NULL, "NULL");
    }

    private static boolean isCount(String text) {
        return !text.isEmpty() && CharMatcher.inRange('0', '9').matchesAllOf(text);
    }

    private static Token token(Token marker, int type, String text) {
        CommonToken token = new CommonToken(marker);
        token.setType(type);
        token.setText(text);
        return token;
    }
}
