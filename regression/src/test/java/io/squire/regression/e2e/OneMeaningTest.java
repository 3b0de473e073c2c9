package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.data.Column;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The right rows of conditions on which Lance and the engine would differ, in WHERE, in the engine and in a search. */
class OneMeaningTest extends SharedClusterTest {
    private static final double MINUS_NAN = Double.longBitsToDouble(0xfff8000000000000L);

    @Test
    void theZerosAreEqualAndAnyNanIsHighest() throws Exception {
        create(-2.5, -0.0, 0.0, 2.5, MINUS_NAN, Double.NaN, Double.NEGATIVE_INFINITY, null);
        Map<String, String> rows = Map.of(
                "x = 0", "1 2",
                "x IN (0, 2.5)", "1 2 3",
                "x < 0", "0 6",
                "x >= 0", "1 2 3 4 5",
                "x BETWEEN -1 AND 0", "1 2",
                "x > 1 AND id < 9 AND x < 3", "3");
        for (String index : List.of("BTREE", "ZONEMAP")) {
            sql.run("CREATE OR REPLACE INDEX i ON " + table + " (x) USING " + index);
            for (Map.Entry<String, String> entry : rows.entrySet()) {
                assertRows(entry.getKey(), entry.getValue());
                assertThat(plan(entry.getKey())).contains("index=i").doesNotContain("Engine");
            }
        }
        assertRows("x != 0", "0 3 4 5 6");
        assertRows("x = -x", "1 2 4 5");
        assertRows("1 / x IS NULL", "1 2 7");
        assertThat(sql.column("id", "SELECT id FROM " + table + " ORDER BY x, id DESC"))
                .containsExactly("7", "6", "0", "2", "1", "3", "5", "4");
    }

    @Test
    void anOverflowIsAnError() throws Exception {
        create(1L << 62, 1L, Long.MIN_VALUE);
        for (String condition : List.of("x * 2 < 0", "x + x < 0", "-x < id", "abs(x) < id")) {
            assertThat(sql.attempt("SELECT id FROM " + table + " WHERE " + condition)
                            .message())
                    .contains("Overflow");
            assertThat(sql.attempt("SELECT id FROM " + search(condition)).message())
                    .containsIgnoringCase("overflow")
                    .doesNotContain("Arrow");
        }
        assertThat(sql.attempt("SELECT 4611686018427387904 * 2").message()).contains("Overflow");
        assertRows("x * 2.0 < 0", "2");
        assertRows("x % (id - 3) = 0", "2");
    }

    @Test
    void numbersOfDifferentTypesMeetAsInTheEngine() throws Exception {
        create("18446744073709551615", "9223372036854775808", "16777217");
        Datasets.derive(
                dataset,
                Map.of(
                        "u", "arrow_cast(x, 'UInt64')",
                        "n", "id + 16777215",
                        "f", "arrow_cast(16777216.0 + id * 0.0, 'Float32')",
                        "cost", "arrow_cast(id + 1, 'Decimal128(5, 1)')"));
        assertRows("u % 2 = 1", "0 2");
        assertRows("u - 1 > n * 1.0", "0 1");
        assertRows("n = f", "1");
        assertRows("cost * 0.1 = 0.3", "2");
        assertRows("(cost * 0.5) % 1 = 0.5", "0 2");
        assertRows("f < 1e39 AND n > 1e-30", "0 1 2");
    }

    @Test
    void aDatetimeIsOnTheSessionsClock() throws Exception {
        create(0L, 3600L * 9, 3600L * -5);
        Datasets.derive(
                dataset,
                Map.of(
                        "wall", "arrow_cast(x, 'Timestamp(Second, None)')",
                        "moment", "arrow_cast(id * 0, 'Timestamp(Millisecond, Some(\"America/New_York\"))')"));
        assertRows("wall = moment", "0");
        sql.run("SET time_zone = '+09:00'");
        assertRows("wall = moment", "1");
        sql.run("SET time_zone = 'Asia/Tokyo'");
        assertThat(ids("wall = moment")).containsExactly("1");
        assertRows("wall = moment", "1");
    }

    @Test
    void aTimeIsWhatItShows() throws Exception {
        create(-1L, 0L, 999L, 1000L);
        Datasets.derive(
                dataset,
                Map.of("fine", "arrow_cast(x, 'Timestamp(Nanosecond, None)')", "day", "arrow_cast(x, 'Date64')"));
        sql.run("CREATE INDEX i ON " + table + " (fine) USING BTREE");
        String many = String.join(
                ", ",
                IntStream.rangeClosed(1, 30)
                        .mapToObj("'1970-01-01 00:00:00.%06d'"::formatted)
                        .toList());
        assertRows("fine = '1970-01-01'", "1 2");
        assertRows("fine IN ('1969-12-31 23:59:59.999999', " + many + ")", "0 3");
        assertRows("day = '1970-01-01'", "1 2 3");
        assertThat(plan("fine = '1970-01-01'")).contains("index=i");
        assertThat(plan("fine IN (" + many + ")")).contains("index=i");
    }

    @Test
    void columnsWithoutLiteralsOfTheirOwnCompare() throws Exception {
        create("1", "2", null);
        Datasets.derive(
                dataset,
                Map.of(
                        "coded", "arrow_cast(x, 'Dictionary(Int8, Utf8)')",
                        "half", "arrow_cast(arrow_cast(x, 'Float32'), 'Float16')",
                        "code", "arrow_cast(arrow_cast(x, 'Binary'), 'FixedSizeBinary(1)')",
                        "meta", "named_struct('n', arrow_cast(x, 'Int32'))"));
        for (String column : List.of("coded", "half", "code", "meta.n")) {
            assertRows(column + " = '2'", "1");
            assertRows(column + " IN ('1', '22')", "0");
            assertRows(column + " != '22'", "0 1");
            assertRows(column + " = '1' AND " + column + " IN ('1')", "0");
        }
    }

    @Test
    void caseIsMappedLetterByLetter() throws Exception {
        create("Straße", "STRASSE", "İSTANBUL", "ΟΔΟΣ", "ɤ");
        assertRows("upper(x) = 'STRASSE'", "0 1");
        assertRows("upper(x) = upper('Straße')", "0 1");
        assertRows("lower(x) IN ('istanbul', 'οδοσ')", "2 3");
        assertRows("lower(x) = lower('ΟΔΟΣ')", "3");
        assertRows("upper(x) = '\uA7CB'", "4");
        assertThat(sql.column("n", "SELECT upper(x), count(*) n FROM " + table + " GROUP BY upper(x) ORDER BY 2 DESC"))
                .containsExactly("2", "1", "1", "1");
    }

    @Test
    void anyCharacterCanBeSought() throws Exception {
        create("😀", "a\0b", "😀 and more");
        sql.run("CREATE INDEX i ON " + table + " (x) USING BTREE");
        assertRows("x IN ('😀', 'a\\0b')", "0 1");
        assertRows("x LIKE '😀%'", "0 2");
        assertThat(plan("x = '😀'")).contains("index=i");
    }

    /** No plane after the first two has letters with case. Fails when a library learns of new ones. */
    @Test
    void everyLetterHasTheSameCaseEverywhere() throws Exception {
        List<String> blocks = new ArrayList<>();
        for (int start = 0; start < 0x20000; start += 0x2000) {
            int[] letters = IntStream.range(start, start + 0x2000)
                    .filter(letter -> Character.isLetterOrDigit(letter) || letter > 0x7f)
                    .filter(letter -> Character.getType(letter) != Character.SURROGATE)
                    .toArray();
            blocks.add(new String(letters, 0, letters.length));
        }
        create(blocks.toArray());
        for (int id = 0; id < blocks.size(); id++) {
            assertRows("lower(x) = lower('%1$s') AND upper(x) = upper('%1$s')".formatted(blocks.get(id)), "" + id);
        }
    }

    @Test
    void aVectorThatIsNotWholeHasNoDistance() throws Exception {
        Table.of(
                        Column.bigint("id", row -> row),
                        new Column(
                                        Column.vector("v", 2).field(),
                                        row -> row == 1 ? null : new float[] {row == 0 ? 1 : 0, 0})
                                .nullable())
                .create(dataset, 3);
        Map<String, String> values = Map.of(
                "cosine_distance(v, [1, 0])", "0 NULL NULL",
                "cosine_similarity([1, 0], v)", "1 NULL NULL",
                "l2_distance(v, [1, 0])", "0 NULL 1",
                "inner_product(v, v)", "1 NULL 0",
                "l2_distance(v, [1, NULL])", "NULL NULL NULL");
        for (Map.Entry<String, String> entry : values.entrySet()) {
            assertThat(String.join(
                            " ",
                            sql.column("d", "SELECT concat(" + entry.getKey() + ") d FROM " + table + " ORDER BY id")))
                    .as(entry.getKey())
                    .isEqualTo(entry.getValue());
        }
        for (String operation : List.of("v <-> [1, 0]", "v <#> '[1, 0]'")) {
            assertThat(sql.column("id", "SELECT id FROM " + table + " ORDER BY " + operation + " LIMIT 3"))
                    .as(operation)
                    .containsExactly("0", "2");
        }
    }

    @Tag("clients")
    @Test
    void mysql2ReadsNanAndInfinityAsSuch() throws Exception {
        create(Double.NaN, MINUS_NAN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, 1.5);
        Datasets.derive(dataset, Map.of("f", "arrow_cast(x, 'Float32')"));
        String query = "SELECT x, f FROM " + table + " ORDER BY id";
        Process client = new ProcessBuilder("node", "clients/numbers.mjs", "" + cluster.port(), query)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String numbers = "NaN,NaN NaN,NaN Infinity,Infinity -Infinity,-Infinity 1.5,1.5";
        assertThat(client.inputReader(StandardCharsets.UTF_8).lines()).containsExactly(numbers, numbers);
        assertThat(client.waitFor()).isZero();
        assertThat(sql.column("x", query)).containsExactly("NaN", "NaN", "Infinity", "-Infinity", "1.5");
    }

    private void assertRows(String condition, String ids) throws SQLException {
        for (String source : List.of(
                table + " WHERE " + condition,
                "(SELECT * FROM " + table + ") t WHERE " + condition,
                search(condition))) {
            assertThat(String.join(" ", sql.column("id", "SELECT id FROM " + source + " ORDER BY id")))
                    .as("%.200s", source)
                    .isEqualTo(ids);
        }
    }

    private String search(String filter) {
        return "vector_search('table'='lance.default." + table
                + "', 'column'='v', 'query_vector'='[0, 0]', 'top_k'='99', 'filter'=\"" + filter + "\")";
    }

    private String plan(String condition) throws SQLException {
        return String.join(
                "\n", sql.column("Explain String", "EXPLAIN SELECT id FROM " + table + " WHERE " + condition));
    }

    /** A table with these values in x. */
    private void create(Object... values) throws IOException {
        List<Object> cells = Arrays.asList(values);
        Column.Values at = row -> cells.get((int) row);
        Column x = values[0] instanceof Double
                ? Column.real("x", at)
                : values[0] instanceof Long ? Column.bigint("x", at) : Column.text("x", at);
        Table.of(Column.bigint("id", row -> row), x.nullable(), Column.vector("v", 2))
                .create(dataset, values.length);
    }
}
