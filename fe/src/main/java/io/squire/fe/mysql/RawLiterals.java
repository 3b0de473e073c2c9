package io.squire.fe.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.squire.fe.sql.SqlText;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * PyMySQL and mysqldump send bytes as they are, between quotes, so that a statement is no longer UTF-8. This spells such a
 * literal in hexadecimal. It does so only where the literal is marked as _binary, or in an insert, whose text columns refuse it.
 */
final class RawLiterals {
    private static final Pattern INSERT = Pattern.compile("(?i)\\s*+(INSERT|REPLACE)\\b");

    /** The tokens within which a quote opens nothing. Each character here stands for one byte. */
    private static final Pattern QUOTED = Pattern.compile(
            "(?s)(?:(?<![\\w$\\x80-\\xff])(?i:(_binary))\\s*+)?'((?:[^'\\\\]++|\\\\.|'')*+)(?:'|\\\\?\\z)"
                    + "|\"(?:[^\"\\\\]++|\\\\.)*+\"?|`[^`]*+`?|(?:#|--(?=[ \\t\\r\\n]))[^\\r\\n]*+|/\\*.*?(?:\\*/|\\z)");

    private RawLiterals() {}

    static ByteBuf spelledOut(ByteBuf statement) {
        if (ByteBufUtil.isText(statement, UTF_8)) {
            return statement;
        }
        String bytes = statement.toString(ISO_8859_1);
        boolean inserts = INSERT.matcher(bytes).lookingAt();
        return Unpooled.copiedBuffer(
                QUOTED.matcher(bytes).replaceAll(token -> {
                    String content = token.group(2);
                    boolean raw = content != null
                            && token.end() == token.end(2) + 1
                            && token.group().endsWith("'")
                            && (inserts || token.group(1) != null)
                            && !Utf8.isWellFormed(content.getBytes(ISO_8859_1));
                    return raw
                            ? " x'"
                                    + HexFormat.of()
                                            .formatHex(SqlText.unquoteString("'" + content + "'")
                                                    .getBytes(ISO_8859_1))
                                    + "'"
                            : Matcher.quoteReplacement(token.group());
                }),
                ISO_8859_1);
    }
}
