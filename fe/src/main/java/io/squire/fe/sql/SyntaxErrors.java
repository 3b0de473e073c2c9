package io.squire.fe.sql;

import com.google.common.base.Ascii;
import io.squire.common.Spelling;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.grammar.SqlParser;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.antlr.v4.runtime.Token;

/** Words the parser's refusals. The content of a string is never quoted, since it may be a secret. */
final class SyntaxErrors {
    private static final int MAX_QUOTED_CHARS = 40;

    private SyntaxErrors() {}

    static SqlException at(Token token, String problem) {
        return SqlException.generic(where(token) + problem);
    }

    static SqlException explain(List<Token> tokens, Expectations.Mismatch mismatch) {
        Token found = tokens.get(mismatch.index());
        // A name or a condition that is parsed by itself is no statement.
        boolean hasStart = mismatch.index() > 0 || mismatch.expected().contains(SqlParser.SELECT);
        Optional<String> advice = SyntaxHints.advice(tokens.subList(0, mismatch.index() + 1));
        if (hasStart && advice.isPresent()) {
            return SqlException.generic(advice.get());
        }
        List<String> choices = choices(mismatch.expected());
        String expected =
                hasStart && mismatch.index() == 0 ? "a statement such as SELECT, SHOW or CREATE INDEX" : list(choices);
        String message = where(found) + "expected " + expected + ", but found " + describe(found)
                + hint(tokens, mismatch, choices);
        // The mysql shell probes for dollar quoting with "select $$", and needs MySQL's own number in reply.
        return new SqlException(found.getText().equals("$") ? ErrorCode.PARSE_ERROR : ErrorCode.GENERIC, message);
    }

    private static String where(Token token) {
        return "Syntax error at line " + token.getLine() + ", column " + (token.getCharPositionInLine() + 1) + ": ";
    }

    private static List<String> choices(Set<Integer> expected) {
        boolean anyName = expected.contains(SqlParser.IDENTIFIER);
        if (anyName && expected.contains(SqlParser.NULL) && expected.contains(SqlParser.INTEGER)) {
            return List.of("an expression");
        }
        Set<String> choices = new LinkedHashSet<>();
        for (int type : expected) {
            if (type != SqlParser.SEMICOLON && type != Token.EOF && !(anyName && isNonReserved(type))) {
                choices.add(display(type));
            }
        }
        if (expected.contains(Token.EOF)) {
            choices.add(display(Token.EOF));
        }
        return List.copyOf(choices);
    }

    private static String hint(List<Token> tokens, Expectations.Mismatch mismatch, List<String> choices) {
        Token found = tokens.get(mismatch.index());
        if (mismatch.index() > 0 && tokens.get(mismatch.index() - 1).getType() == SqlParser.SEMICOLON) {
            return "; send one statement at a time";
        }
        if (mismatch.expected().contains(SqlParser.IDENTIFIER) && isKeyword(display(found.getType()))) {
            return "; put a name that is a reserved word in backticks";
        }
        return found.getType() == SqlParser.IDENTIFIER
                ? Spelling.suggestion(
                        found.getText(),
                        choices.stream().filter(SyntaxErrors::isKeyword).toList())
                : "";
    }

    private static boolean isKeyword(String display) {
        return display.matches("[A-Z_]+");
    }

    private static boolean isNonReserved(int type) {
        return type != SqlParser.IDENTIFIER
                && type != SqlParser.BACKTICKED
                && SqlParser._ATN
                        .nextTokens(SqlParser._ATN.ruleToStartState[SqlParser.RULE_identifier])
                        .contains(type);
    }

    private static String list(List<String> choices) {
        int last = choices.size() - 1;
        return last <= 0
                ? String.join("", choices)
                : String.join(", ", choices.subList(0, last)) + " or " + choices.get(last);
    }

    private static String describe(Token token) {
        return token.getType() == Token.EOF || token.getType() == SqlParser.STRING
                ? display(token.getType())
                : "'" + Ascii.truncate(token.getText(), MAX_QUOTED_CHARS, "...") + "'";
    }

    private static String display(int type) {
        return switch (type) {
            case Token.EOF -> "the end";
            case SqlParser.IDENTIFIER, SqlParser.BACKTICKED -> "a name";
            case SqlParser.STRING -> "a quoted string";
            case SqlParser.INTEGER, SqlParser.DECIMAL -> "a number";
            default -> SqlParser.VOCABULARY.getDisplayName(type).replaceAll("^'([A-Z_]+)'$", "$1");
        };
    }
}
