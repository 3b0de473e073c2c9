package io.squire.fe.sql;

import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Bytes;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.grammar.DataFusionLexer;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A Jazzer target: any text gives an expression or a {@link SqlException}. */
public final class DataFusionFuzzer {
    private static final ImmutableList<String> WORDS = Stream.concat(
                    IntStream.rangeClosed(1, DataFusionLexer.VOCABULARY.getMaxTokenType())
                            .mapToObj(DataFusionLexer.VOCABULARY::getLiteralName)
                            .filter(Objects::nonNull)
                            .map(quoted -> quoted.substring(1, quoted.length() - 1)),
                    Stream.of(
                            "a",
                            "`b`",
                            "'c'",
                            "'1 day'",
                            "X'0f'",
                            "1",
                            "2.5",
                            "1e400",
                            "99999999999999999999",
                            "int",
                            "decimal",
                            "lower",
                            "contains"))
            .collect(ImmutableList.toImmutableList());

    private DataFusionFuzzer() {}

    /** Once as text, and once with a token for each byte, which reaches deeper into the grammar. */
    public static void fuzzerTestOneInput(byte[] input) {
        parses(new String(input, StandardCharsets.UTF_8));
        parses(tokens(input));
    }

    static String tokens(byte[] input) {
        return Bytes.asList(input).stream()
                .map(code -> WORDS.get(Byte.toUnsignedInt(code) % WORDS.size()))
                .collect(Collectors.joining(" "));
    }

    @CanIgnoreReturnValue
    static boolean parses(String text) {
        try {
            return DataFusionText.column(text) != null && DataFusionText.expression(text) != null;
        } catch (SqlException refused) {
            return false;
        }
    }
}
