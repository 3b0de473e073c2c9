package io.squire.be.search;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlainFilterTest {
    private static final ImmutableList<TField> SCHEMA = ImmutableList.of(
            new TField(0, "n", true, TTypeKind.INT, "int", "int<32>"),
            new TField(1, "s", true, TTypeKind.TEXT, "text", "utf8"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
        ((`n` >= arrow_cast(-5, 'Int32') AND `n` < 9) AND `s` IN ('a', 'b'' AND `n` = 1')) | 3
        `n` != 1                                  | 1
        (`n` = 1 AND (`n` = 2 OR `n` = 3))        | 0
        (`n` = 1 AND (NOT `n` = 2))               | 0
        ((`n` = 1) IS NOT TRUE)                   | 0
        `n` = 1.5                                 | 0
        `n` = (1 + `n`)                           | 0
        `n` IN (1, `n`)                           | 0
        `n` = 1234567890123456789                 | 0
        `s` < 'a'                                 | 0
        `s` = 1                                   | 0
        """)
    void onlyAPlainConjunctionIsTaken(String filter, int tests) {
        assertThat(PlainFilter.of(filter, SCHEMA)
                        .map(plain -> plain.tests().size())
                        .orElse(0))
                .isEqualTo(tests);
    }
}
