package io.squire.fe.sql;

import com.google.common.collect.ImmutableSet;
import io.squire.fe.sql.grammar.SqlLexer;
import io.squire.fe.sql.grammar.SqlParser;
import java.util.ArrayDeque;
import java.util.Deque;
import org.antlr.v4.runtime.Token;

/** Bounds how deep parentheses, brackets and CASE nest, and with them every recursion of the grammar. */
final class Nesting {
    static final int MAX_DEPTH = 24;

    private static final ImmutableSet<Integer> LAST_OF_A_VALUE = ImmutableSet.of(
            SqlLexer.CLOSE,
            SqlLexer.CLOSE_BRACKET,
            SqlLexer.STRING,
            SqlLexer.INTEGER,
            SqlLexer.DECIMAL,
            SqlLexer.NULL,
            SqlLexer.TRUE,
            SqlLexer.FALSE);

    private final Deque<Integer> open = new ArrayDeque<>();
    private int previous = Token.INVALID_TYPE;

    void accept(Token token) {
        switch (token.getType()) {
            case SqlLexer.OPEN, SqlLexer.OPEN_BRACKET, SqlLexer.CASE -> enter(token);
            case SqlLexer.CLOSE -> leave(SqlLexer.OPEN);
            case SqlLexer.CLOSE_BRACKET -> leave(SqlLexer.OPEN_BRACKET);
            case SqlLexer.END -> {
                // Anywhere else, END is the name of a column.
                if (LAST_OF_A_VALUE.contains(previous) || isName(previous)) {
                    leave(SqlLexer.CASE);
                }
            }
            default -> {}
        }
        previous = token.getType();
    }

    private void enter(Token token) {
        open.push(token.getType());
        if (open.size() > MAX_DEPTH) {
            throw SyntaxErrors.at(token, "parentheses, brackets and CASE nest deeper than the limit of " + MAX_DEPTH);
        }
    }

    private void leave(int opener) {
        if (!open.isEmpty() && open.peek() == opener) {
            open.pop();
        }
    }

    private static boolean isName(int type) {
        return SqlParser._ATN
                .nextTokens(SqlParser._ATN.ruleToStartState[SqlParser.RULE_identifier])
                .contains(type);
    }
}
