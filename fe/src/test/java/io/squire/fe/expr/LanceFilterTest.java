package io.squire.fe.expr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import io.squire.common.Spelling;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.SqlText;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LanceFilterTest {
    private static final ImmutableList<TField> FIELDS = ImmutableList.of(
            field("Id", TTypeKind.BIGINT, "int<64>"),
            field("t8", TTypeKind.TINYINT, "int<8>"),
            field("s", TTypeKind.TEXT, "utf8"),
            field("ok", TTypeKind.BOOLEAN, "bool"),
            field("twin", TTypeKind.DOUBLE, "float64"),
            field("TWIN", TTypeKind.DOUBLE, "float64"),
            field("cost", TTypeKind.DECIMAL, "decimal<128>(5,2)")
                    .setPrecision(5)
                    .setScale(2),
            field("at", TTypeKind.TIMESTAMPTZ, "timestamp<sec,tz=\"Asia/Tokyo\">"),
            field("meta", TTypeKind.STRUCT, "struct").setChildren(List.of(field("In ner", TTypeKind.INT, "int<32>"))));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            1 + 1 < ID                      | `Id` > 2
            t.meta.`in NER` = '7'           | `meta`.`In ner` = arrow_cast(7, 'Int32')
            TWIN = 1                        | `TWIN` = 1.0
            id > 1.5                        | `Id` > 1
            id >= -1.5                      | `Id` >= -1
            id = 1.5                        | false
            t8 < 1000                       | `t8` IS NOT NULL
            NOT t8 < 1000                   | false
            t8 IN (1, 1000, NULL, 1.0)      | `t8` IN (1)
            t8 NOT IN (1, NULL)             | false
            NOT (id = 1 OR s IS NULL)       | (`Id` != 1 AND `s` IS NOT NULL)
            id NOT BETWEEN 1 AND 2          | (`Id` < 1 OR `Id` > 2)
            ok = 1 AND NOT ok               | (`ok` = true AND (NOT `ok`))
            cost < 1.005                    | `cost` < arrow_cast('1.01', 'Decimal128(5, 2)')
            at >= '1970-01-01 01:00:00.5'   | `at` >= arrow_cast(1, 'Timestamp(Second, Some("Asia/Tokyo"))')
            s NOT LIKE '_a\\\\b\\%'         | `s` NOT LIKE '_ab\\%'
            s LIKE '%ab_cde%'              | (contains(`s`, 'cde') AND `s` LIKE '%ab_cde%')
            """)
    void aFilterIsSpeltInTheColumnsOwnTerms(String typed, String rendered) {
        assertThat(render(typed, FIELDS)).isEqualTo(rendered);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            kost = 1           | did you mean 'cost'?
            other.id = 1       | Unknown column 'other.id'
            Twin = 1           | ambiguous
            s = 5              | put it in quotes
            id = 'five'        | 'five' is not a number
            at > '2024-13-01'  | is not a date
            meta = 1           | only IS NULL
            id = s             | Cannot compare
            id LIKE '1%'       | LIKE does not apply
            id                 | needs a condition
            pg_sleep(id) = 1   | not supported in a filter
            """)
    void whatLanceWouldMisreadIsRefused(String typed, String message) {
        assertThatThrownBy(() -> render(typed, FIELDS))
                .isInstanceOf(SqlException.class)
                .hasMessageContaining(message);
    }

    @Test
    void lanceIsNeverGivenADeepOrEndlessFilter() {
        assertThat(LanceSql.depth(render("id = 1" + " OR id = 1".repeat(LanceFilter.MAX_TESTS - 1), FIELDS)))
                .isEqualTo(4);
        assertThatThrownBy(() -> render("id = 1" + " OR id = 1".repeat(LanceFilter.MAX_TESTS), FIELDS))
                .hasMessageContaining("use IN");
        assertThatThrownBy(() -> render("(ok OR ".repeat(21) + "ok" + ")".repeat(21), FIELDS))
                .hasMessageContaining("nests deeper");
    }

    @Test
    void usersTextStaysText() {
        List<String> pieces = List.of(
                "'", "''", "\"", "`", "\\", "\\'", ")", "(", " OR 1=1", "--", "/*", ";", "%", "\n", "\0", "é", "😀",
                "a");
        Random random = new Random(3);
        Supplier<String> hostile = () -> random.ints(1 + random.nextInt(6), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(Collectors.joining());
        // Lance's lexical rules: a quote ends its token unless it is doubled, and a backslash means nothing.
        Pattern shape =
                Pattern.compile("`((?:[^`]|``)*+)` = (?:'((?:[^']|'')*+)'|CAST\\(X'(\\p{XDigit}+)' AS STRING\\))");
        for (int i = 0; i < 2000; i++) {
            String name = hostile.get();
            String text = hostile.get();
            String rendered = render(
                    Spelling.quoted(name) + " = " + SqlText.quoteString(text),
                    List.of(field(name, TTypeKind.TEXT, "utf8")));
            Matcher parts = shape.matcher(rendered);
            assertThat(parts.matches()).as(rendered).isTrue();
            assertThat(parts.group(1).replace("``", "`")).isEqualTo(name);
            assertThat(
                            parts.group(2) == null
                                    ? new String(HexFormat.of().parseHex(parts.group(3)), StandardCharsets.UTF_8)
                                    : parts.group(2).replace("''", "'"))
                    .isEqualTo(text);
        }
    }

    private static String render(String filter, List<TField> fields) {
        return new LanceFilter(new TableScope(fields, List.of("c", "d", "t")), new FixedEnvironment())
                .render(SqlText.expression(filter));
    }

    private static TField field(String name, TTypeKind kind, String nativeType) {
        return new TField(0, name, true, kind, kind.name().toLowerCase(Locale.ROOT), nativeType);
    }
}
