package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Hold;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Signals;
import io.squire.regression.data.Column;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TargetRecallTest extends UpkeepTest {
    private static final int ROWS = 2000;
    private static final int DIMENSION = 16;
    private static final int QUERIES = 50;

    @ParameterizedTest
    @ValueSource(
            strings = {"'index_type'='IVF_PQ', 'num_sub_vectors'='4'", "'index_type'='IVF_HNSW_SQ', 'metric'='cosine'"})
    void searchesWithoutOptionsReachTheTarget(String properties) throws Exception {
        Table.of(Column.bigint("id", row -> row), Column.vector("v", DIMENSION)).create(dataset, ROWS);
        create("(v) USING ANN PROPERTIES (" + properties + ", 'num_partitions'='8', 'target_recall'='0.9')");
        String metric = properties.contains("cosine") ? ", 'metric'='cosine'" : ", 'metric'='l2'";

        assertThat(health().get("SEARCH_SETTINGS")).startsWith("nprobes=");
        assertThat(recall(metric, "")).isGreaterThan(0.86);
        assertThat(recall(metric, ", 'nprobes'='1'")).isLessThan(0.7);
        String search = "SELECT id FROM vector_search('table'='lance.default.%s', 'column'='v', 'query_vector'='%s'%s"
                .formatted(table, Arrays.toString(Column.vectorAt(ROWS, DIMENSION)), metric);
        assertThat(sql.rows(search + ", 'top_k'='1900')"))
                .as("more rows than the tuned partitions hold")
                .hasSize(1900);
        assertThat(sql.rows(search + ", 'filter'='id % 200 = 0')")).hasSize(10);
        assertThat(Double.parseDouble(check().get("Recall"))).isBetween(0.87, 1.0);
        assertThat(Datasets.indexDirectories(dataset)).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({
        "IVF_PQ, l2, squire",
        "IVF_PQ, cosine, squire",
        "IVF_PQ, dot, squire",
        "IVF_PQ, l2, lance",
        "IVF_FLAT, dot, squire",
        "IVF_SQ, cosine, squire",
        "IVF_RQ, l2, squire",
        "IVF_HNSW_SQ, l2, squire",
        "IVF_HNSW_PQ, cosine, squire"
    })
    void withoutATargetSearchesReachTheDefault(String type, String metric, String trainer) throws Exception {
        Table.of(Column.bigint("id", row -> row), Column.vector("v", DIMENSION)).create(dataset, ROWS);

        create("(v) USING ANN PROPERTIES ('index_type'='%s', 'metric'='%s', 'trainer'='%s', 'num_partitions'='32')"
                .formatted(type, metric, trainer));

        Row index = health();
        assertThat(index.cells()).containsEntry("STATUS", "fresh").containsEntry("TARGET_RECALL", "NULL");
        assertThat(index.get("SEARCH_SETTINGS")).containsPattern("^nprobes=[12]?\\d\\b");
        assertThat(Double.parseDouble(index.get("LAST_RECALL"))).isBetween(0.95, 0.995);
        // So few queries have a standard error of 0.01.
        assertThat(recall(", 'metric'='" + metric + "'", "")).isGreaterThan(0.92);
    }

    @Test
    void copiesOfAVectorCountAsEachOther() throws Exception {
        Table.of(new Column(Column.vector("v", 8).field(), row -> Column.vectorAt(row % 40, 8)))
                .create(dataset, ROWS);

        create("(v) USING ANN PROPERTIES ('target_recall'='0.99')");

        assertThat(health().get("LAST_RECALL")).isEqualTo("1.000");
    }

    @ParameterizedTest
    @CsvSource({
        "6, 0.001, IVF_FLAT",
        "12, 0.001, IVF_FLAT",
        "10, 0.001, IVF_PQ",
        "12, 0.06, IVF_FLAT",
        "12, 0.06, IVF_PQ"
    })
    void nearCopiesOfTheRowsDoNotCostOtherQueriesTheirRecall(int copies, float noise, String type) throws Exception {
        Table.of(
                        Column.bigint("id", row -> row),
                        new Column(Column.vector("v", DIMENSION).field(), row -> {
                            float[] vector = Column.vectorAt(row / copies, DIMENSION);
                            Random random = new Random(~row * 7919);
                            for (int d = 0; d < DIMENSION; d++) {
                                vector[d] += noise * (float) random.nextGaussian();
                            }
                            return vector;
                        }))
                .create(dataset, ROWS / 2L * copies);

        create("(v) USING " + type + " PROPERTIES ('num_partitions'='32')");

        assertThat(recall(", 'metric'='l2'", "")).isGreaterThan(0.9);
    }

    @Test
    void anIndexThatMissesOnlyTheDefaultIsCommittedWithItsBestSettings() throws Exception {
        Table.of(oneCodeForAll()).create(dataset, 3 * ROWS);

        create("(v) USING ANN PROPERTIES ('index_type'='IVF_SQ', 'num_partitions'='1')");

        assertThat(jobs.latest().orElseThrow().get("Work")).containsPattern("recall of 0\\.[0-8].* below 0.95");
        assertThat(health().get("SEARCH_SETTINGS")).containsPattern("refine_factor=1\\d\\d");
        // By chance alone: 1,280 of 6,000 rows are refined.
        assertThat(Double.parseDouble(health().get("LAST_RECALL"))).isBetween(0.15, 0.28);
        assertThat(health().get("STATUS")).isEqualTo("fresh");
        sql.run(alter("'target_recall'='0.95'"));
        assertThat(health().get("STATUS")).isEqualTo("behind");
    }

    @Test
    void aMeasurementThatIsLostFailsOnlyAStatedTarget() throws Exception {
        Table.of(Column.vector("v", 8)).create(dataset, 500);

        assertRejected(withTunerKilled("PROPERTIES ('target_recall'='0.9')"));
        assertSucceeded(withTunerKilled(""));

        assertThat(jobs.latest().orElseThrow().get("Work")).contains("its recall was not measured");
        assertThat(health().cells()).containsEntry("STATUS", "fresh").containsEntry("SEARCH_SETTINGS", "NULL");
    }

    @Test
    void aReplacementThatMissesItsTargetLeavesTheGoodIndex() throws Exception {
        Table.of(oneCodeForAll()).create(dataset, ROWS);
        create("(v) USING ANN PROPERTIES ('index_type'='IVF_FLAT', 'target_recall'='0.9')");
        List<String> good = segments();

        Answer answer = sql.attempt("CREATE OR REPLACE INDEX i ON " + table
                + " (v) USING ANN PROPERTIES ('index_type'='IVF_SQ', 'num_partitions'='1', 'target_recall'='0.95')");

        assertRejected(answer);
        assertThat(answer.message()).containsPattern("recall of 0\\.[0-8]");
        jobs.await("DiscardState", "DONE");
        assertThat(Datasets.indexDirectories(dataset)).containsExactlyElementsOf(good);
        assertThat(health().cells()).containsEntry("INDEX_TYPE", "IVF_FLAT").containsEntry("TARGET_RECALL", "0.900");
    }

    @Test
    void aTargetSetLaterTakesEffectWithTheNextBuildAndOutlastsAnExtension() throws Exception {
        OutsideWriter outside = Table.of(Column.vector("v", 8)).create(dataset, 500);
        create("(v) USING ANN");
        sql.run(alter("'target_recall'='0.8'"));
        assertThat(health().cells()).containsEntry("STATUS", "behind");
        assertThat(built()).contains("target_recall is new");
        String settings = health().get("SEARCH_SETTINGS");
        outside.append(500, 510);
        assertThat(built()).isEqualTo("Indexed 10 rows");
        assertThat(health().get("SEARCH_SETTINGS")).startsWith("nprobes").isEqualTo(settings);

        sql.run(alter("'target_recall'=''"));
        assertThat(health().get("SEARCH_SETTINGS"))
                .as("settings for less than the default")
                .isEqualTo("NULL");
    }

    /** One far outlier stretches the scale of IVF_SQ, so that all other vectors get the same code. */
    private static Column oneCodeForAll() {
        return new Column(
                Column.vector("v", 4).field(), row -> row == 0 ? new float[] {1e6f, 0, 0, 0} : Column.vectorAt(row, 4));
    }

    private Answer withTunerKilled(String properties) throws Exception {
        try (Hold hold = cluster.hold("worker.tune.begin")) {
            CompletableFuture<Answer> answer =
                    cluster.submit("CREATE INDEX i ON " + table + " (v) USING ANN " + properties);
            Signals.kill(hold.awaitReached());
            return answer.get();
        }
    }

    private double recall(String metric, String options) throws SQLException {
        long found = 0;
        for (int query = 0; query < QUERIES; query++) {
            String search =
                    "SELECT id FROM vector_search('table'='lance.default.%s', 'column'='v', 'query_vector'='%s'%s"
                            .formatted(table, Arrays.toString(Column.vectorAt(ROWS + query, DIMENSION)), metric);
            found += sql.column("id", search + options + ")").stream()
                    .filter(sql.column("id", search + ", 'use_index'='false')")::contains)
                    .count();
        }
        return found / (10.0 * QUERIES);
    }
}
