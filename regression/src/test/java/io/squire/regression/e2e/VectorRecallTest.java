package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.Row;
import io.squire.regression.lancedb.LanceDbTable;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A search keeps its recall where the table or the query is unlike those that its index was tuned on. */
class VectorRecallTest extends BesideLanceDbTest {

    private static final double LEAST_RECALL = 0.935;
    private static final int QUERIES = 40;

    /** The queries lie in the first clusters, so many of them. */
    private record Filter(String sql, IntPredicate passes, int clusters) {}

    @Test
    void aFilterMayExcludeTheNeighbourhoodOfTheQuery() throws Exception {
        ClusteredRows data = new ClusteredRows(16_000, 40, id -> id % 40);
        LanceDbTable writer = lanceDb.create(dataset, ClusteredRows.COLUMNS, false, data.rows(0, 16_000));
        create("(v) USING ANN");

        for (Filter filter : List.of(
                new Filter("r < 1", id -> data.r(id) < 1, 40),
                new Filter("r < 50", id -> data.r(id) < 50, 40),
                new Filter("r < 90", id -> data.r(id) < 90, 40),
                new Filter("c >= 20 AND r < 2", id -> data.c(id) >= 20 && data.r(id) < 2, 20),
                new Filter("c >= 20", id -> data.c(id) >= 20, 20),
                new Filter("c >= 4", id -> data.c(id) >= 4, 4))) {
            assertRecall(data, filter);
        }
        writer.delete("c < 4");
        assertRecall(data, new Filter("", id -> data.c(id) >= 4, 4));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anIndexThatAnotherProgramHasGrownIsReportedAndTrainedAgain(boolean byMaxLag) throws Exception {
        ClusteredRows data = new ClusteredRows(10_000, 40, id -> id < 300 ? 37 + id % 3 : id % 37);
        Filter none = new Filter("", id -> true, 37);
        LanceDbTable writer = lanceDb.create(dataset, ClusteredRows.COLUMNS, false, data.rows(0, 300));
        create("(v) USING ANN PROPERTIES ('index_type'='IVF_PQ')");
        writer.append(data.rows(300, 10_000));
        writer.optimize();

        Row grown = health();
        assertThat(grown.cells())
                .containsEntry("STATUS", "behind")
                .containsEntry("UNINDEXED_ROWS", "0")
                .containsEntry("LAST_RECALL", "NULL");
        assertThat(grown.get("DETAIL")).contains("must be built again", "300 rows", "10000");
        if (byMaxLag) {
            sql.run(alter("'max_lag'='1s'"));
        } else {
            assertRecall(data, none);
            assertThat(built()).contains("Indexed all 10000 rows", "another program has grown it");
        }

        assertThat(Double.parseDouble(awaitStatus("fresh").get("LAST_RECALL"))).isGreaterThanOrEqualTo(0.95);
        assertThat(plan(near(data.pointIn(0), ""))).contains("tuned");
    }

    /** Nothing tells on how many rows it was trained. */
    @Test
    void lanceDbsOwnIndexMayHaveGrownToo() throws Exception {
        ClusteredRows data = new ClusteredRows(10_000, 40, id -> id < 300 ? 37 + id % 3 : id % 37);
        LanceDbTable writer = lanceDb.create(dataset, ClusteredRows.COLUMNS, false, data.rows(0, 300));
        writer.createIndex("i", "v", "ivfPq", Map.of("numSubVectors", 6));
        writer.append(data.rows(300, 10_000));
        writer.optimize();

        assertRecall(data, new Filter("", id -> true, 37));
    }

    @Test
    void aFewNewRowsMayBeUnlikeTheTraining() throws Exception {
        ClusteredRows data = new ClusteredRows(6000, 12, id -> id < 5000 ? 2 + id % 10 : id % 2);
        LanceDbTable writer = lanceDb.create(dataset, ClusteredRows.COLUMNS, false, data.rows(0, 5000));
        create("(v) USING ANN");
        writer.append(data.rows(5000, 6000));
        assertThat(built()).contains("Indexed 1000 rows");

        assertRecall(data, new Filter("", id -> true, 2));
    }

    private void assertRecall(ClusteredRows data, Filter filter) throws SQLException {
        for (boolean resident : List.of(false, true)) {
            sql.run((resident ? "WARM UP INDEX i ON " : "REFRESH TABLE ") + table);
            double sum = 0;
            for (int i = 0; i < QUERIES; i++) {
                float[] query = data.pointIn(i % filter.clusters());
                sum += data.recall(query, 10, filter.passes(), sql.column("id", near(query, filter.sql())));
            }
            assertThat(plan(near(data.pointIn(0), "")).contains("resident")).isEqualTo(resident);
            assertThat(sum / QUERIES)
                    .as("filter '%s', resident: %s", filter.sql(), resident)
                    .isGreaterThanOrEqualTo(LEAST_RECALL);
        }
    }

    private String near(float[] query, String filter) {
        return search("vector_search", "v", "query_vector=" + Arrays.toString(query) + "; filter=" + filter)
                .replace("*", "id");
    }
}
