package io.squire.fe.expr;

import io.squire.common.Spelling;
import io.squire.common.index.FieldPath;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The quoting of Lance's SQL dialect, in which a backslash is an ordinary character. */
final class LanceSql {
    private static final Pattern TOKEN =
            Pattern.compile("'[^']*+'|`[^`]*+`|[,(] ?-|\\dE-|(\\b(?:AND|OR|NOT)\\b|[-+*/%]|\\|\\||::)");

    private LanceSql() {}

    /** Lance refuses a filter with NUL or a character beyond 16 bits, because JNI spells those its own way. */
    static String string(String text) {
        return text.chars().anyMatch(unit -> unit == 0 || Character.isSurrogate((char) unit))
                ? "CAST(" + bytes(text.getBytes(StandardCharsets.UTF_8)) + " AS STRING)"
                : "'" + text.replace("'", "''") + "'";
    }

    static String column(FieldPath path) {
        return path.names().stream().map(Spelling::quoted).collect(Collectors.joining("."));
    }

    static String bytes(byte[] bytes) {
        return "X'" + HexFormat.of().formatHex(bytes) + "'";
    }

    /** Lance reads a bare number beyond 63 bits as a float. */
    static String integer(BigInteger number) {
        return number.abs().bitLength() < Long.SIZE
                ? number.toString()
                : "CAST('" + number + (number.signum() < 0 ? "' AS BIGINT)" : "' AS BIGINT UNSIGNED)");
    }

    static String cast(String sql, String arrowType) {
        return "arrow_cast(" + sql + ", " + string(arrowType) + ")";
    }

    static String floorDiv(String bigint, long divisor) {
        return "(%1$s / %2$s - (%1$s %% %2$s < 0)::BIGINT)".formatted(bigint, divisor);
    }

    /** A double with one zero and one NaN, the highest value, so that Lance's order by bits is the engine's. */
    static String canonical(String sql) {
        return "nanvl(" + sql + " + 0.0, 'NaN'::DOUBLE)";
    }

    /** How many operators stand outside quotes, at most. A backend limits them. */
    static long operators(String sql) {
        return TOKEN.matcher(sql)
                .results()
                .filter(token -> token.group(1) != null)
                .count();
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
