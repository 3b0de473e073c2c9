package io.squire.fe.expr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import io.squire.common.Spelling;
import io.squire.common.plan.Filter;
import io.squire.common.plan.Predicate;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.SqlText;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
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

    @Test
    void comparisonsOfIntegersAndTextsAreTyped() {
        assertThat(filter("NOT (id <= 5 OR t8 = 3) AND (s IN ('a', 'é') OR 7 > t8) AND meta.`In ner` = 1", FIELDS)
                        .predicate()
                        .tests())
                .containsExactly(
                        new Predicate.IntegerRange("Id", 6, Long.MAX_VALUE),
                        new Predicate.IntegerIn("t8", List.of(3L), true),
                        new Predicate.TextIn("s", List.of("a", "é"), false),
                        new Predicate.IntegerRange("t8", Long.MIN_VALUE, 6),
                        new Predicate.Opaque(List.of(List.of("meta", "In ner")), false));
    }

    /** Whether an index is safe goes by the predicate, so that must tell all that Lance's text holds. */
    @Test
    void thePredicateHasEveryColumnAndNegationOfTheText() {
        List<String> tests =
                new ArrayList<>(List.of("ok", "true", "false", "s LIKE 'a%'", "s LIKE '%abc%'", "s LIKE NULL"));
        for (String operator : List.of("=", "!=", "<", "<=", ">", ">=")) {
            for (String sides : List.of(
                    "id % 1",
                    "id % 1.5",
                    "id % 1e30",
                    "id % NULL",
                    "id % 9223372036854775807",
                    "t8 % 1000",
                    "t8 % -1000",
                    "t8 % id",
                    "t8 + 1 % 2",
                    "s % 'a'",
                    "lower(s) % s",
                    "ok % 0",
                    "ok % 1",
                    "ok % 2",
                    "TWIN % 0",
                    "TWIN % 1.5",
                    "TWIN % id",
                    "cost % 1.005",
                    "at % '2020-01-01'",
                    "meta.`In ner` % 1")) {
                tests.add(sides.replace("%", operator));
            }
        }
        for (String column : List.of("id", "t8", "ok", "TWIN", "cost")) {
            List.of(" IN (0)", " IN (1, 1000)", " IN (1, NULL)", " IN (0.001)", " BETWEEN 0 AND 1", " IS NULL")
                    .forEach(test -> tests.add(column + test));
        }
        Pattern negation = Pattern.compile("\\b(NOT|false)\\b|!=");
        for (String test : tests) {
            for (String form :
                    List.of("%", "NOT (%)", "(%) IS NOT TRUE", "(%) IS FALSE", "id > -5 AND %", "s = 'b' OR %")) {
                Filter filter = filter(form.replace("%", test), FIELDS);
                assertThat(filter.predicate().negated())
                        .as(filter.sql())
                        .isEqualTo(negation.matcher(filter.sql()).find());
                assertThat(FIELDS.stream()
                                .map(TField::getName)
                                .filter(name -> filter.sql().contains("`" + name + "`")))
                        .as(filter.sql())
                        .allMatch(name -> filter.reads(List.of(name)));
                assertThat(Filter.fromWire(filter.sql(), filter.wirePredicate(), List.of()))
                        .contains(filter);
            }
        }
    }

    private static String render(String filter, List<TField> fields) {
        return filter(filter, fields).sql();
    }

    private static Filter filter(String filter, List<TField> fields) {
        return new LanceFilter(new TableScope(fields, List.of("c", "d", "t")), new FixedEnvironment())
                .render(SqlText.expression(filter));
    }

    private static TField field(String name, TTypeKind kind, String nativeType) {
        return new TField(0, name, true, kind, kind.name().toLowerCase(Locale.ROOT), nativeType);
    }
}
