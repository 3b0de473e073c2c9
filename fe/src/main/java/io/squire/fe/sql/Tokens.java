package io.squire.fe.sql;

import com.google.common.primitives.Longs;
import io.squire.fe.sql.grammar.SqlParser;
import java.math.BigDecimal;
import java.util.List;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/** The values of names and literals. */
final class Tokens {

    private Tokens() {}

    static String identifier(SqlParser.IdentifierContext context) {
        String text = context.getText();
        return context.BACKTICKED() == null
                ? text
                : text.substring(1, text.length() - 1).replace("``", "`");
    }

    static Name name(SqlParser.NameContext context) {
        return new Name(context.identifier().stream().map(Tokens::identifier).toList());
    }

    static String word(SqlParser.WordContext context) {
        return context.STRING() == null ? identifier(context.identifier()) : string(context.STRING());
    }

    static String string(TerminalNode node) {
        return string(node.getSymbol());
    }

    static String string(Token token) {
        String text = token.getText();
        if (text.indexOf('\\') < 0 && text.indexOf(text.charAt(0), 1) == text.length() - 1) {
            return text.substring(1, text.length() - 1);
        }
        StringBuilder out = new StringBuilder(text.length());
        for (int i = 1; i < text.length() - 1; i++) {
            char next = text.charAt(i);
            if (next == '\\') {
                out.append(unescape(text.charAt(++i)));
            } else {
                out.append(next);
                i += next == text.charAt(0) ? 1 : 0;
            }
        }
        return out.toString();
    }

    static long integer(Token token) {
        Long value = Longs.tryParse(token.getText());
        if (value == null) {
            throw SyntaxErrors.at(token, "the number is larger than " + Long.MAX_VALUE);
        }
        return value;
    }

    static BigDecimal number(Token token) {
        return Numbers.parse(token.getText())
                .orElseThrow(() -> SyntaxErrors.at(
                        token,
                        "a number may have at most " + Numbers.MAX_DIGITS + " digits on each side of the point"));
    }

    static List<Property> properties(SqlParser.@Nullable PropertiesContext context) {
        return context == null
                ? List.of()
                : context.property().stream().map(Tokens::property).toList();
    }

    static Property property(SqlParser.PropertyContext context) {
        SqlParser.PropertyValueContext value = context.propertyValue();
        return new Property(
                context.STRING() == null ? identifier(context.identifier()) : string(context.STRING()),
                value.STRING() == null ? value.getText() : string(value.STRING()));
    }

    private static String unescape(char escaped) {
        return switch (escaped) {
            case '0' -> "\0";
            case 'b' -> "\b";
            case 'n' -> "\n";
            case 'r' -> "\r";
            case 't' -> "\t";
            case 'Z' -> "\u001a";
            // These keep their backslash, which LIKE needs.
            case '%', '_' -> "\\" + escaped;
            default -> String.valueOf(escaped);
        };
    }
}
