package io.squire.regression.types;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.common.index.IndexKind;
import io.squire.regression.cluster.Answer;
import io.squire.regression.data.Column;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lance.Dataset;
import org.lance.schema.SqlExpressions;

/** Every scalar index, on every kind of column that it takes, is used and gives the rows that a scan gives. */
class ScalarTypesTest extends IndexTypeTest {
    private static final int ROWS = 600;
    private static final int CONDITIONS = Integer.getInteger("squire.conditions", 80);
    private static final List<String> WORDS =
            List.of("red fox", "Red Fox", "re", "foxtrot", "", "ünï cödé", "a_b%c", "ox", "42 boxes", "fo-x");

    /** A column made by a Lance SQL expression, and the literals to ask it about. */
    private record Subject(String name, String expression, IntFunction<String> literal) {}

    private static final List<Subject> SUBJECTS = List.of(
            new Subject("int64", "n", Integer::toString),
            new Subject("int8", "arrow_cast(n, 'Int8')", Integer::toString),
            new Subject("uint64", "arrow_cast(abs(n), 'UInt64')", Integer::toString),
            new Subject("float64", "f", Integer::toString),
            new Subject("float32", "arrow_cast(f, 'Float32')", Integer::toString),
            new Subject("exact", "arrow_cast(n, 'Decimal128(10, 2)')", Integer::toString),
            new Subject("flag", "n > 3", i -> i % 2 == 0 ? "TRUE" : "FALSE"),
            new Subject("word", "s", ScalarTypesTest::word),
            new Subject("long_word", "arrow_cast(s, 'LargeUtf8')", ScalarTypesTest::word),
            new Subject("day", "arrow_cast(arrow_cast(n, 'Int32'), 'Date32')", ScalarTypesTest::day),
            new Subject("moment", "arrow_cast(n * 1000000, 'Timestamp(Microsecond, None)')", ScalarTypesTest::moment),
            new Subject(
                    "zoned", "arrow_cast(n * 1000, 'Timestamp(Millisecond, Some(\"UTC\"))')", ScalarTypesTest::moment),
            new Subject("nest.part", "named_struct('part', n)", Integer::toString),
            new Subject("deep.part.part", "named_struct('part', named_struct('part', n))", Integer::toString),
            new Subject("a.word", "named_struct('word', s)", ScalarTypesTest::word),
            new Subject("b.numbers", "named_struct('numbers', make_array(n, n + 1))", Integer::toString),
            new Subject(
                    "words",
                    "string_to_array(s, ' ')",
                    i -> "'" + List.of("red", "fox", "ox", "none").get(Math.floorMod(i, 4)) + "'"),
            new Subject("numbers", "make_array(n, n + 1)", Integer::toString));

    @BeforeAll
    static void writeTable() throws IOException {
        write("plain");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "BTREE | PROPERTIES ('zone_size'='32') | int64 int8 uint64 float64 float32 exact word long_word day moment zoned nest.part",
                "BITMAP | '' | int64 int8 uint64 flag word long_word day nest.part",
                "ZONEMAP | PROPERTIES ('rows_per_zone'='7') | int64 int8 uint64 float64 float32 word long_word day moment zoned nest.part",
                "BLOOM_FILTER | PROPERTIES ('number_of_items'='16', 'probability'='0.01') | int64 int8 uint64 float64 float32 word long_word day moment zoned",
                "NGRAM | '' | word long_word",
                "LABEL_LIST | '' | words numbers"
            })
    void theIndexIsUsedAndNeverChangesAnAnswer(IndexKind kind, String properties, String columns)
            throws IOException, SQLException {
        String table = kind.name().toLowerCase(Locale.ROOT);
        write(table);
        List<Subject> subjects = SUBJECTS.stream()
                .filter(subject -> List.of(columns.split(" ", -1)).contains(subject.name()))
                .toList();
        SoftAssertions soft = new SoftAssertions();
        for (Subject subject : subjects) {
            String index = "i_" + subject.name().replace('.', '_');
            Answer built = sql.attempt(
                    "CREATE INDEX %s ON %s (%s) USING %s %s".formatted(index, table, subject.name(), kind, properties));
            soft.assertThat(built.code()).as("%s: %s", index, built.message()).isEqualTo(Answer.OK);
            // Lance builds an index on decimals, but its planner passes it by.
            if (!subject.name().equals("exact")) {
                soft.assertThat(sql.rows("EXPLAIN SELECT id FROM " + table + " WHERE " + typical(kind, subject))
                                .toString())
                        .contains("index=" + index);
            }
        }
        Random random = new Random(kind.name().hashCode());
        for (Subject subject : subjects) {
            soft.assertThat(ids(table, typical(kind, subject)))
                    .as(typical(kind, subject))
                    .isNotEmpty()
                    .isEqualTo(ids("plain", typical(kind, subject)));
            for (int i = 0; i < CONDITIONS / subjects.size(); i++) {
                String condition = condition(subject, random, 2);
                soft.assertThat(ids(table, condition)).as(condition).isEqualTo(ids("plain", condition));
            }
        }
        soft.assertAll();
    }

    @ParameterizedTest
    @CsvSource({
        "BTREE, deep.part.part, too deep",
        "BLOOM_FILTER, nest.part, too deep",
        "NGRAM, a.word, too deep",
        "LABEL_LIST, b.numbers, too deep",
        "ZONEMAP, exact, it needs",
        "LABEL_LIST, word, it needs a list"
    })
    void anIndexThatLanceWouldNotUseIsRefused(String type, String column, String reason) {
        Answer answer = sql.attempt("CREATE INDEX i ON plain (" + column + ") USING " + type);

        assertThat(answer.code()).isEqualTo(5100);
        assertThat(answer.message()).contains(reason);
    }

    private static String typical(IndexKind kind, Subject subject) {
        return switch (kind) {
            case NGRAM -> subject.name() + " LIKE '%fox%'";
            case LABEL_LIST ->
                "array_contains(" + subject.name() + ", " + subject.literal().apply(1) + ")";
            default -> subject.name() + " = " + subject.literal().apply(3);
        };
    }

    private static String condition(Subject subject, Random random, int depth) {
        if (depth > 0 && random.nextInt(3) > 0) {
            String left = condition(subject, random, depth - 1);
            return switch (random.nextInt(5)) {
                case 0, 1 -> "NOT (" + left + ")";
                case 2 -> "(" + left + ") IS NOT TRUE";
                default ->
                    "(" + left + (random.nextBoolean() ? ") AND (" : ") OR (") + condition(subject, random, depth - 1)
                            + ")";
            };
        }
        String column = subject.name();
        Supplier<String> value = () -> subject.literal().apply(random.nextInt(-6, 14));
        if (random.nextInt(8) == 0) {
            return column + " IS NULL";
        }
        if (column.endsWith("s")) {
            return "array_contains(" + column + ", " + value.get() + ")";
        }
        if (column.endsWith("word") && random.nextBoolean()) {
            List<String> patterns = List.of(
                    "%fox%",
                    "%Fox",
                    "%ox%",
                    "%x%",
                    "re%",
                    "%d f%",
                    "%cödé%",
                    "%o-x%",
                    "%red%fox%",
                    "_oxtro_",
                    "%42 b%",
                    "%zebra%",
                    "%");
            return column + " LIKE '" + patterns.get(random.nextInt(patterns.size())) + "'";
        }
        return switch (random.nextInt(5)) {
            case 0 -> column + " IN (" + value.get() + ", " + (random.nextInt(3) == 0 ? "NULL" : value.get()) + ")";
            case 1 -> column + " BETWEEN " + value.get() + " AND " + value.get();
            default ->
                column + " " + List.of("=", "=", "!=", "<", "<=", ">", ">=").get(random.nextInt(7)) + " " + value.get();
        };
    }

    private static List<String> ids(String table, String condition) throws SQLException {
        return sql.column("id", "SELECT id FROM " + table + " WHERE " + condition).stream()
                .sorted()
                .toList();
    }

    /** Values come in runs, so that whole zones are NULL or alike; some rows are deleted. */
    private static void write(String table) throws IOException {
        List<Double> odd = List.of(Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, -0.0);
        OutsideWriter outside = Table.of(
                        Column.bigint("id", row -> row),
                        Column.bigint("n", row -> isNull(row) ? null : row / 10 % 16 - 4)
                                .nullable(),
                        Column.real(
                                        "f",
                                        row -> isNull(row)
                                                ? null
                                                : row % 37 == 0
                                                        ? odd.get((int) (row / 37 % 4))
                                                        : (Double) (row / 10 % 16 - 4.0))
                                .nullable(),
                        Column.text("s", row -> isNull(row) ? null : WORDS.get((int) (row / 9 % WORDS.size())))
                                .nullable())
                .inFragmentsOf(ROWS / 3)
                .create(cluster.dataset(table), ROWS);
        try (Dataset dataset = Datasets.open(cluster.dataset(table))) {
            SqlExpressions.Builder columns = new SqlExpressions.Builder();
            SUBJECTS.forEach(
                    subject -> columns.withExpression(subject.name().replaceAll("\\..*", ""), subject.expression()));
            dataset.addColumns(columns.build(), Optional.empty());
        }
        outside.delete("id % 13 = 0");
    }

    private static String word(int i) {
        return "'" + WORDS.get(Math.floorMod(i, WORDS.size())) + "'";
    }

    private static String day(int i) {
        return "'" + LocalDate.ofEpochDay(i) + "'";
    }

    private static String moment(int i) {
        return "'1970-01-01 00:00:%02d'".formatted(Math.abs(i));
    }

    private static boolean isNull(long row) {
        return row % 11 == 0 || (row >= 300 && row < 340);
    }
}
