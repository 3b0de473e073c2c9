package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.Row;
import io.squire.regression.data.Column;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.Table;
import io.squire.regression.lancedb.LanceDbTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Dataset;
import org.lance.compaction.CompactionOptions;

/** A vector search gives live rows, once each, at their present distances, whoever built the index. */
class VectorAnswersTest extends BesideLanceDbTest {
    private static final int DIMENSION = 16;
    private static final String WIDE = "id int64, v vector(" + DIMENSION + ")";

    @Test
    void aFilterNeitherInventsADistanceNorFindsANull() throws Exception {
        lanceDb.create(
                dataset,
                "id int64, v vector(2)",
                false,
                numbered("v", List.of(0, 0), List.of(0, 1), null, List.of(100, 0), List.of(100, 1)));
        create("(v) USING ANN PROPERTIES ('index_type'='IVF_FLAT', 'num_partitions'='2')");
        assertThat(Double.parseDouble(sql.row(near("[0, 0]", "filter=id = 3")).get("_distance")))
                .isEqualTo(10_000);
        assertThat(sql.rows(near("[0, 0]", "filter=id = 2"))).isEmpty();
    }

    /** LanceDB gives one byte to a vector whose dimension it cannot divide. */
    @Test
    void codesTooShortToRankByAreNotSearched() throws Exception {
        lanceDb.create(
                        dataset,
                        "id int64, v vector(100)",
                        false,
                        IntStream.range(0, 3000)
                                .mapToObj(id -> Map.of("id", id, "v", Column.vectorAt(id, 100)))
                                .toList())
                .createIndex("i", "v", "ivfPq", Map.of());
        String query = Arrays.toString(Column.vectorAt(9000, 100));
        List<Row> exact = sql.rows(near(query, "use_index=false"));

        assertThat(sql.rows(near(query, ""))).isEqualTo(exact);
        assertThat(warnings()).singleElement().asString().contains("too short", "CREATE OR REPLACE INDEX");
    }

    @Test
    void aBatchGivesWhatEachOfItsSearchesWould() throws Exception {
        lanceDb.create(dataset, WIDE, false, vectors(0, 1000)).append(vectors(1000, 1200));
        create("(v) USING ANN PROPERTIES ('index_type'='IVF_FLAT', 'num_partitions'='8')");
        // Two of them find the same rows.
        List<String> queries = IntStream.of(5000, 1100, 5000)
                .mapToObj(row -> Arrays.toString(Column.vectorAt(row, DIMENSION)))
                .toList();

        for (boolean resident : List.of(false, true)) {
            sql.run((resident ? "WARM UP INDEX i ON " : "REFRESH TABLE ") + table);
            for (String options :
                    List.of("top_k=10", "use_index=false", "offset=3", "filter=id % 3 = 0", "filter=id < 0")) {
                List<String> expected = new ArrayList<>();
                for (int query = 0; query < queries.size(); query++) {
                    for (Row hit : sql.rows(near(queries.get(query), options))) {
                        expected.add(query + " " + hit.get("id") + " " + hit.get("_distance"));
                    }
                }
                assertThat(sql.rows(batch("_query_index, id, _distance", queries, options)))
                        .as(options)
                        .map(hit -> hit.get("_query_index") + " " + hit.get("id") + " " + hit.get("_distance"))
                        .isEqualTo(expected);
            }
            assertThat(sql.column(
                            "_query_index",
                            batch("_query_index", queries, "top_k=2") + " ORDER BY _distance, _query_index LIMIT 1"))
                    .containsExactly("1");
            assertThat(sql.column(
                            "_query_index",
                            batch("_query_index, v", queries, "top_k=2") + " WHERE _query_index > 0 LIMIT 3"))
                    .containsExactly("1", "1", "2");
            assertThat(sql.column("n", batch("count(*) AS n", queries, "top_k=4") + " GROUP BY _query_index"))
                    .containsExactly("4", "4", "4");
        }
        assertThat(sql.attempt(batch("id", List.of("[1, 2]"), "top_k=1")).message())
                .contains("query dim(2)", "vector dim(16)");
        assertThat(sql.attempt(batch("id", Collections.nCopies(1025, queries.get(0)), "top_k=1"))
                        .message())
                .contains("1 to 1024 arrays");
        assertThat(sql.attempt(batch("id", Collections.nCopies(1000, queries.get(0)), "top_k=1200"))
                        .message())
                .contains("lower top_k");
    }

    private String batch(String columns, List<String> vectors, String option) {
        return near(vectors.toString(), option).replaceFirst("SELECT .* FROM ", "SELECT " + columns + " FROM batch_");
    }

    @Test
    void anUpdatedRowIsOneHit() throws Exception {
        LanceDbTable writer = lanceDb.create(
                dataset, "id int64, v vector(2)", true, numbered("v", List.of(0, 0), List.of(1, 0), List.of(5, 0)));
        create("(v) USING ANN PROPERTIES ('index_type'='IVF_FLAT')");
        writer.update("id = 0", Map.of("v", "[0.25, 0.25]"));
        assertThat(sql.column("id", near("[0, 0]", "top_k=2"))).containsExactly("0", "1");
    }

    @Test
    void aRowIsNotFoundByItsOldVectorAndACheckFindsTheStaleEntry() throws Exception {
        LanceDbTable writer = lanceDb.create(dataset, WIDE, true, vectors(0, 1000));
        create("(v) USING ANN PROPERTIES ('index_type'='IVF_FLAT')");
        writer.upsert(List.of(Map.of("id", 7, "v", Collections.nCopies(DIMENSION, 100))));
        writer.optimize();
        assertThat(sql.column("id", near(7, ""))).hasSize(10).doesNotContain("7");

        // Later releases of LanceDB may not leave the entry behind.
        boolean stale = writer.query(Map.of("column", "v", "vector", Column.vectorAt(7, DIMENSION), "limit", 1))
                        .get(0)
                        .path("id")
                        .asInt()
                == 7;
        assertThat(check().get("Status")).isEqualTo(stale ? "damaged" : "ok");
        sql.run(build());
        assertSound();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ivfRq", "ivfPq", "ivfFlat", "hnswSq", "hnswPq"})
    void lanceDbsIndexesFindTheNeighboursAndAreNotCalledDamaged(String type) throws Exception {
        lanceDb.create(dataset, WIDE, false, vectors(0, 1000)).createIndex("i", "v", type, Map.of());
        assertThat(sql.row(near(123, "top_k=1")).cells()).containsEntry("id", "123");
        assertThat(recall("l2")).isGreaterThanOrEqualTo(0.9);
        assertThat(check().get("Status")).isIn("ok", "unchecked");
        assertThat(health().get("STATUS")).isEqualTo("fresh");
    }

    @ParameterizedTest
    @CsvSource({"IVF_RQ, l2", "IVF_PQ, dot", "IVF_SQ, cosine", "IVF_HNSW_PQ, l2"})
    void theRecallOutlastsDeletesAndAnOptimize(String type, String metric) throws Exception {
        LanceDbTable writer = lanceDb.create(dataset, WIDE, false, vectors(0, 3000));
        create("(v) USING ANN PROPERTIES ('index_type'='%s', 'metric'='%s', 'num_partitions'='10')"
                .formatted(type, metric));
        writer.delete("id % 7 = 3");
        assertThat(recall(metric)).as("after a few deletes").isGreaterThanOrEqualTo(0.85);
        writer.delete("id % 2 = 1");
        assertThat(recall(metric)).as("after many").isGreaterThanOrEqualTo(0.85);
        writer.optimize();
        assertThat(recall(metric)).as("after optimize").isGreaterThanOrEqualTo(0.85);
    }

    @Test
    void theRecallOutlastsACompactionThatPutsOffTheRemap() throws Exception {
        Table.numbers()
                .with(Column.vector("v", DIMENSION))
                .inFragmentsOf(500)
                .create(dataset, 3000)
                .delete("id % 7 = 3");
        create("(v) USING ANN");
        try (Dataset latest = Datasets.open(dataset)) {
            latest.compact(CompactionOptions.builder().withDeferIndexRemap(true).build());
        }
        assertThat(recall("l2")).isGreaterThanOrEqualTo(0.85);
    }

    @Test
    void theMetricIsTheIndexsUnlessTheyDiffer() throws Exception {
        lanceDb.create(dataset, WIDE, false, vectors(0, 1000));
        create("(v) USING ANN PROPERTIES ('metric'='cosine')");
        assertThat(plan(near(1, ""))).contains("index=i", "metric=cosine");

        sql.run("CREATE INDEX by_dot ON " + table + " (v) USING ANN PROPERTIES ('metric'='dot')");
        assertThat(sql.attempt(near(1, "")).message()).contains("cosine and dot", "metric");

        sql.run("CREATE INDEX by_l2 ON " + table + " (v) USING ANN");
        assertThat(plan(near(1, ""))).contains("index=by_l2", "metric=l2");
        for (String metric : List.of("l2", "cosine", "dot")) {
            assertThat(plan(near(1, "metric=" + metric)))
                    .contains(metric.equals("cosine") ? "index=i" : "index=by_" + metric);
            sql.run(near(1, "metric=" + metric));
            assertThat(warnings()).isEmpty();
            assertThat(recall(metric)).isGreaterThanOrEqualTo(0.85);
        }
    }

    private static List<Map<String, ?>> vectors(int from, int to) {
        return rows(from, to, id -> Map.of("id", id, "v", Column.vectorAt(id, DIMENSION)));
    }

    private String near(int row, String options) {
        return near(Arrays.toString(Column.vectorAt(row, DIMENSION)), options);
    }

    private String near(String vector, String options) {
        return search("vector_search", "v", "query_vector=" + vector + ";" + options);
    }

    /** Of queries that are no rows of the table. */
    private double recall(String metric) throws SQLException {
        int found = 0;
        for (int query = 10_000; query < 10_040; query++) {
            List<String> exact = sql.column("id", near(query, "use_index=false; metric=" + metric));
            found += (int) sql.column("id", near(query, "metric=" + metric)).stream()
                    .filter(exact::contains)
                    .count();
        }
        return found / 400.0;
    }

    @ParameterizedTest
    @CsvSource({
        "IVF_FLAT, ''",
        "IVF_SQ, ''",
        "IVF_PQ, ''",
        "IVF_RQ, ''",
        "IVF_HNSW_SQ, ''",
        "IVF_HNSW_PQ, ''",
        "IVF_PQ, legacy"
    })
    void everyTypeIsSearchedThroughLanceWithoutAWarning(String type, String format) throws Exception {
        lanceDb.create(
                dataset,
                "id int64, v vector(8)",
                false,
                format,
                rows(0, 1000, id -> Map.of("id", id, "v", Column.vectorAt(id, 8))));
        sql.run("CREATE INDEX i ON " + table + " (v) USING " + type);
        String nearest =
                search("vector_search", "v", "top_k=1; query_vector=" + Arrays.toString(Column.vectorAt(700, 8)));

        assertThat(sql.column("id", nearest)).containsExactly("700");
        assertThat(sql.rows("SHOW WARNINGS")).isEmpty();
        assertThat(plan(nearest)).contains("index=i");
    }
}
