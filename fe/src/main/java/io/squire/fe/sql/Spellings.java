package io.squire.fe.sql;

import com.google.common.collect.ImmutableSet;
import io.squire.fe.sql.grammar.SqlLexer;
import io.squire.fe.sql.grammar.SqlParser;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;

/** MySQL's ways to spread one thing over several tokens, or to hide tokens in a comment. */
final class Spellings {
    /** That of the MySQL which clients are told. */
    private static final int VERSION = 80_033;

    private static final int MAX_TYPE_DEPTH = 8;
    private static final Pattern OPENING = Pattern.compile("/\\*!(\\d{5,6})?");

    /** In these statements, two strings in a row lack a comma or an equals sign. */
    private static final ImmutableSet<Integer> WITHOUT_EXPRESSIONS =
            ImmutableSet.of(SqlLexer.CREATE, SqlLexer.ALTER, SqlLexer.ADMIN, SqlLexer.OPTIMIZE, SqlLexer.VACUUM);

    private Spellings() {}

    /** The text with spaces for the marks of each executable comment, or for all of one that is meant for a later release. */
    static String uncommented(String sql, List<Token> tokens) {
        int[] text = sql.codePoints().toArray();
        for (Token token : tokens) {
            Matcher opening = OPENING.matcher(token.getText());
            if (token.getType() == SqlLexer.EXECUTABLE_COMMENT && opening.lookingAt()) {
                boolean later = opening.group(1) != null && Integer.parseInt(opening.group(1)) > VERSION;
                Arrays.fill(
                        text,
                        token.getStartIndex(),
                        later ? token.getStopIndex() : token.getStartIndex() + opening.end(),
                        ' ');
                Arrays.fill(text, token.getStopIndex() - 1, token.getStopIndex() + 1, ' ');
            }
        }
        return new String(text, 0, text.length);
    }

    /** Strings in a row are one, and a word such as _binary before them names their character set. */
    static List<Token> joined(List<Token> tokens) {
        // In SET PROPERTY, the first key follows the user's name directly.
        if (WITHOUT_EXPRESSIONS.contains(tokens.get(0).getType())
                || (tokens.get(0).getType() == SqlLexer.SET && tokens.get(1).getType() == SqlLexer.PROPERTY)) {
            return withNestedTypes(tokens);
        }
        List<Token> joined = new ArrayList<>(tokens.size());
        for (int first = 0, end; first < tokens.size(); first = end) {
            String word = tokens.get(first).getType() == SqlLexer.IDENTIFIER
                    ? tokens.get(first).getText()
                    : "";
            int start = word.startsWith("_") && word.matches("(?i)_(binary|utf8(mb[34])?)") ? first + 1 : first;
            end = start;
            while (tokens.get(end).getType() == SqlLexer.STRING) {
                end++;
            }
            if (end == start || end == first + 1) {
                joined.add(tokens.get(first));
                end = first + 1;
            } else {
                joined.add(literal(
                        tokens.subList(first, end),
                        tokens.subList(start, end).stream().map(Tokens::string).collect(Collectors.joining()),
                        word.equalsIgnoreCase("_binary")));
            }
        }
        return joined;
    }

    /** Marks the signs that open a type such as ARRAY&lt;INT&gt;, and splits one that closes two. Types come before any AS. */
    private static List<Token> withNestedTypes(List<Token> tokens) {
        List<Token> marked = new ArrayList<>(tokens.size());
        int depth = 0;
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            String text = token.getText();
            if (token.getType() == SqlLexer.AS) {
                marked.addAll(tokens.subList(i, tokens.size()));
                break;
            }
            if (text.equals("<") && tokens.get(i - 1).getText().matches("(?i)array|struct|map")) {
                if (++depth > MAX_TYPE_DEPTH) {
                    throw SyntaxErrors.at(token, "types nest deeper than the limit of " + MAX_TYPE_DEPTH);
                }
                marked.add(retyped(token, SqlParser.OPEN_TYPE, text));
            } else if (depth >= text.length() && text.matches(">>?")) {
                depth -= text.length();
                marked.addAll(Collections.nCopies(text.length(), retyped(token, SqlLexer.GREATER, ">")));
            } else {
                marked.add(token);
            }
        }
        return marked;
    }

    private static Token retyped(Token original, int type, String text) {
        CommonToken token = new CommonToken(original);
        token.setType(type);
        token.setText(text);
        return token;
    }

    static String hex(byte[] bytes) {
        return "x'" + HexFormat.of().formatHex(bytes) + "'";
    }

    private static Token literal(List<Token> parts, String value, boolean binary) {
        if (binary && value.contains("\uFFFD")) {
            throw SyntaxErrors.at(
                    parts.get(0), "a statement is UTF-8 text; write other bytes as x'00ff', or bind them");
        }
        CommonToken token = new CommonToken(parts.get(0));
        token.setType(binary ? SqlLexer.BYTES : SqlLexer.STRING);
        token.setText(binary ? hex(value.getBytes(StandardCharsets.UTF_8)) : SqlText.quoteString(value));
        token.setStopIndex(parts.get(parts.size() - 1).getStopIndex());
        return token;
    }
}
