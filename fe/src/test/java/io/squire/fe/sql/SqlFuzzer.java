package io.squire.fe.sql;

import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Bytes;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.grammar.SqlLexer;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A Jazzer target: any text gives a statement or a {@link SqlException}. */
public final class SqlFuzzer {
    private static final ImmutableList<String> WORDS = Stream.concat(
                    IntStream.rangeClosed(1, SqlLexer.VOCABULARY.getMaxTokenType())
                            .mapToObj(SqlLexer.VOCABULARY::getLiteralName)
                            .filter(Objects::nonNull)
                            .map(quoted -> quoted.substring(1, quoted.length() - 1)),
                    Stream.of("a", "`b`", "'c'", "'%'", "1", "2.5", "1e400", "99999999999999999999", "count", "tag"))
            .collect(ImmutableList.toImmutableList());

    private SqlFuzzer() {}

    /** Once as text, and once with a token for each byte, which reaches deeper into the grammar. */
    public static void fuzzerTestOneInput(byte[] input) {
        parses(new String(input, StandardCharsets.UTF_8));
        String tokens = Bytes.asList(input).stream()
                .map(code -> WORDS.get(Byte.toUnsignedInt(code) % WORDS.size()))
                .collect(Collectors.joining(" "));
        parses(tokens);
        parses("SELECT " + tokens);
    }

    @CanIgnoreReturnValue
    static boolean parses(String sql) {
        try {
            return SqlText.statement(sql, Collections.nCopies(SqlText.prepare(sql), new Parameter.Text("1"))) != null;
        } catch (SqlException refused) {
            return false;
        }
    }
}
