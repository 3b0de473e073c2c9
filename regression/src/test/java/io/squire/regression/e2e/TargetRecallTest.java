package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.Answer;
import io.squire.regression.data.Column;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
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

    @Test
    void aReplacementThatMissesItsTargetLeavesTheGoodIndex() throws Exception {
        // One far outlier stretches the scale, so that all other vectors get the same code.
        Column vectors = new Column(
                Column.vector("v", 4).field(), row -> row == 0 ? new float[] {1e6f, 0, 0, 0} : Column.vectorAt(row, 4));
        Table.of(vectors).create(dataset, ROWS);
        create("(v) USING ANN PROPERTIES ('index_type'='IVF_FLAT', 'target_recall'='0.9')");
        List<String> good = segments();

        Answer answer = sql.attempt("CREATE OR REPLACE INDEX i ON " + table
                + " (v) USING ANN PROPERTIES ('index_type'='IVF_SQ', 'num_partitions'='1', 'target_recall'='0.95')");

        assertRejected(answer);
        assertThat(answer.message()).containsPattern("recall of 0\\.[0-8]");
        jobs.await("CleanupState", "DONE");
        assertThat(Datasets.indexDirectories(dataset)).containsExactlyElementsOf(good);
        assertThat(health().cells()).containsEntry("INDEX_TYPE", "IVF_FLAT").containsEntry("TARGET_RECALL", "0.900");
    }

    @Test
    void aTargetSetLaterTakesEffectWithTheNextBuildAndOutlastsAnExtension() throws Exception {
        OutsideWriter outside = Table.of(Column.vector("v", 8)).create(dataset, 500);
        create("(v) USING ANN");
        sql.run(alter("'target_recall'='0.8'"));
        assertThat(health().cells()).containsEntry("STATUS", "behind").containsEntry("SEARCH_SETTINGS", "NULL");
        assertThat(built()).contains("target_recall is new");
        String settings = health().get("SEARCH_SETTINGS");
        outside.append(500, 510);
        assertThat(built()).isEqualTo("Indexed 10 new rows");
        assertThat(health().get("SEARCH_SETTINGS")).startsWith("nprobes").isEqualTo(settings);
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
