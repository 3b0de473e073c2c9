package io.squire.regression.types;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Hold;
import io.squire.regression.cluster.Signals;
import io.squire.regression.cluster.Sql;
import io.squire.regression.data.Column;
import io.squire.regression.data.Damage;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.Scans;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lance.Dataset;

/** Builds that are spread over two backends. */
class DistributedBuildTest {
    @TempDir
    static Path dir;

    private static Cluster cluster;
    private Sql sql;

    @BeforeAll
    static void start() throws IOException {
        cluster = Cluster.start(dir, options -> options.backends(2));
    }

    @AfterAll
    static void stop() throws IOException {
        cluster.close();
    }

    @BeforeEach
    void connect() throws SQLException {
        cluster.awaitHealthy();
        sql = cluster.connect();
        sql.run("ADMIN SET FRONTEND CONFIG ('lance_index_min_rows_per_backend'='5')");
    }

    @AfterEach
    void disconnect() throws SQLException {
        sql.close();
    }

    @ParameterizedTest
    @CsvSource({"ZONEMAP, false, 2", "BTREE, false, 1", "BITMAP, false, 1", "ZONEMAP, true, 2"})
    void everyOneRowFragmentIsFound(String type, boolean loseBackend, int segments) throws Exception {
        String table = "rows_" + type + loseBackend;
        Table.numbers().inFragmentsOf(1).create(cluster.dataset(table), 20);

        build("CREATE INDEX i ON " + table + " (x) USING " + type, loseBackend ? "worker.stage.built" : null);

        assertCoveredOnce(table, segments, 20);
        assertThat(sql.rows("EXPLAIN SELECT id FROM " + table + " WHERE x = 3").toString())
                .contains("index=i");
        for (int x = 0; x < 20; x++) {
            assertThat(sql.column("id", "SELECT id FROM " + table + " WHERE x = " + x))
                    .containsExactly("" + x);
        }
    }

    @ParameterizedTest
    @CsvSource({"IVF_PQ, 8,", "IVF_FLAT, 129,", "IVF_PQ, 129, worker.stage.built", "IVF_PQ, 129, be.stage.received"})
    void aVectorIndexIsTrainedOnceAndCommittedOnce(String type, int partitions, String killAt) throws Exception {
        String table = ("vectors_" + type + killAt).replace('.', '_');
        Table.items().inFragmentsOf(512).create(cluster.dataset(table), Table.ITEMS_ROWS);

        build(
                "CREATE INDEX i ON " + table + " (embedding) USING ANN PROPERTIES ('index_type'='" + type
                        + "', 'num_partitions'='" + partitions + "')",
                killAt);

        // A backend lost before the ranges were cut still leaves two ranges, both on the survivor.
        assertCoveredOnce(table, 2, 4);
        assertThat(Double.parseDouble(
                        sql.row("SELECT LAST_RECALL FROM information_schema.lance_indexes WHERE TABLE_NAME = '" + table
                                        + "'")
                                .get("LAST_RECALL")))
                .as("measured over both segments")
                .isGreaterThanOrEqualTo(0.95);
        assertThat(Scans.searchUsesIndex(
                        cluster.dataset(table), "embedding", Column.vectorAt(1, Table.ITEMS_DIMENSION)))
                .isTrue();
        try (Dataset dataset = Datasets.open(cluster.dataset(table))) {
            JsonNode segments = new ObjectMapper()
                    .valueToTree(dataset.getIndexStatistics("i"))
                    .path("indices");
            assertThat(segments.get(0).path("centroids"))
                    .hasSize(partitions)
                    .doesNotHaveDuplicates()
                    .isEqualTo(segments.get(1).path("centroids"));
        }
    }

    @Test
    void aTypeThatIsUnsafeInSegmentsAndASmallTableUseOneBackend() throws IOException, SQLException {
        Table.items().inFragmentsOf(512).create(cluster.dataset("whole"), Table.ITEMS_ROWS);

        sql.run("CREATE INDEX sq ON whole (embedding) USING ANN PROPERTIES ('index_type'='IVF_SQ')");
        sql.run("ADMIN SET FRONTEND CONFIG ('lance_index_min_rows_per_backend'='2000')");
        sql.run("CREATE INDEX small ON whole (price) USING ZONEMAP");

        assertThat(sql.column("IndexName", "SELECT IndexName FROM lance_index_entries('table'='lance.default.whole')"))
                .containsExactly("small", "sq");
    }

    private void build(String statement, @Nullable String killAt) throws Exception {
        if (killAt == null) {
            sql.run(statement);
            return;
        }
        CompletableFuture<Answer> answer;
        try (Hold hold = cluster.hold(killAt)) {
            answer = cluster.submit(statement);
            ProcessHandle held = hold.awaitReached();
            ProcessHandle backend = killAt.startsWith("worker") ? held.parent().orElseThrow() : held;
            Signals.kill(backend);
            Signals.awaitEnd(backend);
        }
        assertThat(answer.get().code()).as(answer.get().message()).isEqualTo(Answer.OK);
    }

    private static void assertCoveredOnce(String table, int segments, int fragments) {
        try (Dataset dataset = Datasets.open(cluster.dataset(table))) {
            assertThat(dataset.version()).as("one commit").isEqualTo(2);
            assertThat(dataset.getIndexes()).hasSize(segments);
            assertThat(dataset.getIndexes().stream().flatMap(segment -> segment.fragments().orElseThrow().stream()))
                    .containsExactlyInAnyOrderElementsOf(
                            IntStream.range(0, fragments).boxed().toList());
        }
        assertThat(Damage.in(cluster.dataset(table))).isEmpty();
    }
}
