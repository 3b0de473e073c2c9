package io.squire.regression.types;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Sql;
import io.squire.regression.data.Column;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.lance.Dataset;
import org.lance.schema.SqlExpressions;

/** LanceDB from npm, with a newer Lance inside, answers from the indexes that Squire builds. */
@Tag("lancedb")
class LanceDbTest {
    private static final int ROWS = 1200;
    private static final int DIMENSION = 16;
    private static final int PARTITIONS = 4;
    private static final int QUERIES = 20;
    private static final int K = 10;
    private static final String INDEX = "by_squire";
    private static final List<String> COLOURS = List.of("red", "green", "blue", "amber", "violet");

    @TempDir
    static Path dir;

    private static Cluster cluster;
    private static Sql sql;
    private static LanceDb lanceDb;

    @BeforeAll
    static void start() throws IOException, SQLException {
        cluster = Cluster.start(dir, options -> options.backends(2));
        sql = cluster.connect();
        lanceDb = new LanceDb();
    }

    @AfterAll
    static void stop() throws IOException, SQLException {
        lanceDb.close();
        sql.close();
        cluster.close();
    }

    @ParameterizedTest
    @CsvSource({
        "IVF_FLAT, l2, , 1, 1.0",
        "IVF_FLAT, cosine, , 2, 1.0",
        "IVF_SQ, l2, , 1, 0.9",
        "IVF_PQ, l2, 8, 1, 0.8",
        "IVF_PQ, cosine, 8, 1, 0.8",
        "IVF_PQ, dot, 8, 1, 0.8",
        "IVF_PQ, l2, 4, 1, 0.4",
        "IVF_PQ, l2, 8, 2, 0.8",
        "IVF_PQ, dot, 8, 2, 0.8",
        // One bit for each of so few dimensions finds about 0.3; chance finds under 0.01.
        "IVF_RQ, l2, , 1, 0.1",
        "IVF_HNSW_SQ, l2, , 1, 0.8",
        "IVF_HNSW_PQ, l2, 8, 1, 0.7"
    })
    void aVectorIndexIsUsedAndFindsTheNeighbours(
            String type, String metric, @Nullable Integer bits, int segments, double recall)
            throws IOException, SQLException {
        String codes = bits == null ? "" : ", 'num_sub_vectors'='8', 'num_bits'='" + bits + "'";
        Path dataset = indexed(
                "(v) USING ANN PROPERTIES ('index_type'='%s', 'metric'='%s', 'num_partitions'='%d'%s)"
                        .formatted(type, metric, PARTITIONS, codes),
                segments);

        long found = 0;
        for (int q = 0; q < QUERIES; q++) {
            float[] query = vector(ROWS + q);
            LanceDb.Reply reply = lanceDb.ask(
                    dataset, Map.of("column", "v", "vector", query, "metric", metric, "probes", PARTITIONS));
            assertThat(reply.plan())
                    .containsPattern("ANNSubIndex: .*name=" + INDEX + ", k=" + K + ", deltas=" + segments)
                    .doesNotContain("KNNVectorDistance");
            found += LongStream.range(0, ROWS)
                    .boxed()
                    .sorted(Comparator.comparingDouble(row -> distance(metric, query, vector(row))))
                    .limit(K)
                    .filter(reply.ids()::contains)
                    .count();
        }
        assertThat((double) found / (QUERIES * K)).isGreaterThanOrEqualTo(recall);
    }

    @ParameterizedTest
    @CsvSource({"l2, 1", "cosine, 2", "dot, 2"})
    void aPqIndexAnswersTheSameAfterLanceDbHasOptimisedTheTable(String metric, int segments)
            throws IOException, SQLException {
        // With several small partitions, LanceDB would join two and encode their rows again.
        Path dataset = indexed("(v) USING ANN PROPERTIES ('metric'='" + metric + "', 'num_partitions'='1')", segments);
        Map<String, Object> search =
                new HashMap<>(Map.of("column", "v", "vector", vector(ROWS), "metric", metric, "probes", ROWS));
        List<Long> even = lanceDb.ask(dataset, search).ids().stream()
                .filter(id -> id % 2 == 0)
                .toList();

        search.put("remove", "id % 2 = 1");
        LanceDb.Reply reply = lanceDb.ask(dataset, search);

        assertThat(reply.plan()).containsPattern("ANNSubIndex: .*name=" + INDEX).doesNotContain("KNNVectorDistance");
        assertThat(reply.ids()).hasSize(K).allMatch(id -> id % 2 == 0).startsWith(even.toArray(Long[]::new));
        try (Dataset optimised = Datasets.open(dataset)) {
            assertThat(optimised.getFragments()).hasSizeLessThanOrEqualTo(segments);
        }
    }

    static Stream<Arguments> filters() {
        return Stream.of(
                filter("BTREE", 1, "n", "n >= 20 AND n < 30", row -> hasValues(row) && row / 4 >= 20 && row / 4 < 30),
                filter("BTREE", 1, "n", "n NOT IN (3, 290)", row -> hasValues(row) && row / 4 != 3 && row / 4 != 290),
                filter("BITMAP", 1, "colour", "colour != 'red'", row -> hasValues(row) && row % 5 != 0),
                filter("BITMAP", 1, "colour", "colour IS NULL", row -> !hasValues(row)),
                filter(
                        "LABEL_LIST",
                        1,
                        "labels",
                        "array_has_all(labels, ['blue', 'w3'])",
                        row -> row % 5 == 2 && row % 9 == 3),
                filter("NGRAM", 1, "body", "contains(body, 'iole')", row -> row % 5 == 4),
                filter("ZONEMAP", 1, "n", "n > 280", row -> hasValues(row) && row / 4 > 280),
                filter("ZONEMAP", 2, "n", "n IN (3, 290)", row -> hasValues(row) && (row / 4 == 3 || row / 4 == 290)),
                filter("BLOOM_FILTER", 1, "n", "n = 200", row -> hasValues(row) && row / 4 == 200));
    }

    @ParameterizedTest(name = "{0} in {1} segments: {3}")
    @MethodSource("filters")
    void aScalarIndexIsUsedAndGivesTheRightRows(
            String type, int segments, String column, String where, LongPredicate wanted)
            throws IOException, SQLException {
        Path dataset = indexed("(" + column + ") USING " + type, segments);

        LanceDb.Reply reply = lanceDb.ask(dataset, Map.of("where", where));

        assertThat(reply.plan()).containsPattern("ScalarIndexQuery: .*@" + INDEX);
        assertThat(reply.ids()).isNotEmpty().containsExactlyInAnyOrderElementsOf(rows(wanted));
    }

    @Test
    void anInvertedIndexIsUsedWithItsTokenizer() throws IOException, SQLException {
        Path dataset = indexed("(body) USING INVERTED PROPERTIES ('stem'='true')", 1);

        LanceDb.Reply reply = lanceDb.ask(dataset, Map.of("column", "body", "text", "Violets"));

        // The plan of a text search names no index, but it counts what was read from one.
        assertThat(reply.plan())
                .containsPattern("MatchQuery: .*index_comparisons=[1-9]")
                .doesNotContain("FlatMatchQuery");
        assertThat(reply.ids()).containsExactlyInAnyOrderElementsOf(rows(row -> row % 5 == 4));
    }

    private static Arguments filter(String type, int segments, String column, String where, LongPredicate wanted) {
        return Arguments.of(type, segments, column, where, wanted);
    }

    private static Path indexed(String definition, int segments) throws IOException, SQLException {
        String table = "t" + UUID.randomUUID().toString().replace("-", "");
        Path path = cluster.dataset(table);
        Table.of(
                        Column.bigint("id", row -> row),
                        Column.bigint("n", row -> hasValues(row) ? row / 4 : null)
                                .nullable(),
                        Column.text("colour", row -> hasValues(row) ? colour(row) : null)
                                .nullable(),
                        Column.text("body", row -> colour(row) + " w" + row % 9),
                        new Column(Column.vector("v", DIMENSION).field(), LanceDbTest::vector))
                .inFragmentsOf(ROWS / 4)
                .create(path, ROWS);
        try (Dataset dataset = Datasets.open(path)) {
            dataset.addColumns(
                    new SqlExpressions.Builder()
                            .withExpression("labels", "string_to_array(body, ' ')")
                            .build(),
                    Optional.empty());
            sql.run("ADMIN SET FRONTEND CONFIG ('lance_index_min_rows_per_backend'='" + ROWS / segments + "')");
            sql.run("CREATE INDEX " + INDEX + " ON " + table + " " + definition);
            dataset.checkoutLatest();
            assertThat(dataset.getIndexes()).hasSize(segments);
        }
        return path;
    }

    private static boolean hasValues(long row) {
        return row % 7 != 0;
    }

    private static String colour(long row) {
        return COLOURS.get((int) (row % COLOURS.size()));
    }

    private static List<Long> rows(LongPredicate wanted) {
        return LongStream.range(0, ROWS).filter(wanted).boxed().toList();
    }

    private static float[] vector(long row) {
        return Column.vectorAt(row, DIMENSION);
    }

    private static double distance(String metric, float[] query, float[] row) {
        double dot = 0;
        double squares = 0;
        for (int d = 0; d < DIMENSION; d++) {
            dot += query[d] * row[d];
            squares += row[d] * row[d];
        }
        return switch (metric) {
            case "l2" -> squares - 2 * dot;
            case "cosine" -> -dot / Math.sqrt(squares);
            default -> -dot;
        };
    }
}
