package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Column;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lance.Dataset;
import org.lance.index.DistanceType;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.vector.VectorIndexParams;

/** What jobs, warnings and lance_indexes say of an index is true. */
class IndexReportTest extends UpkeepTest {
    private static final int ROWS = 1000;

    @Test
    void aTableWithADamagedManifestHasAWarningAndARowForEachKeptIndex() throws Exception {
        Table.numbers().create(dataset, ROWS);
        sql.run(btree("CREATE"));
        Table.numbers().create(cluster.dataset(table + "_unkept"), ROWS).createIndex("i", "x");
        try {
            damageManifests(dataset);
            damageManifests(cluster.dataset(table + "_unkept"));
            sql.run("REFRESH CATALOG lance");

            // The second runs in the engine.
            for (String columns : List.of("STATUS", "max(STATUS) AS STATUS")) {
                assertThat(sql.column(
                                "STATUS",
                                "SELECT %s FROM information_schema.lance_indexes WHERE TABLE_CATALOG = 'lance' AND TABLE_NAME IN ('%s', '%s_unkept')"
                                        .formatted(columns, table, table)))
                        .containsExactly("failing");
                assertThat(warnings()).anyMatch(warning -> warning.contains(table + "_unkept"));
            }
            assertThat(health().get("DETAIL")).contains("Cannot read table");
            assertThat(health().cells()).containsEntry("INDEXED_ROWS", "NULL").containsEntry("ADVICE", "");
            Row unreadable = tableRow(table + "_unkept");
            assertThat(unreadable.cells()).containsEntry("STATUS", "failing").containsEntry("ROWS", "NULL");
            assertThat(unreadable.get("DETAIL")).contains("Cannot read table");
        } finally {
            delete(dataset);
            delete(cluster.dataset(table + "_unkept"));
            sql.run("DROP INDEX IF EXISTS i ON " + table);
        }
    }

    @Test
    void theIndexesOfADroppedTableAreLostUntilTheyAreDropped() throws Exception {
        Table.numbers().create(dataset, ROWS);
        create("(x) USING BTREE PROPERTIES ('max_lag'='1s')");
        sql.run("CREATE INDEX j ON " + table + " (id) USING BTREE");

        delete(dataset);

        assertThat(listed()).extracting(row -> row.get("STATUS")).containsExactly("lost", "lost");
        assertMetricsAgree();
        assertThat(sql.attempt("DROP INDEX j ON " + table).code()).isEqualTo(1051);
        sql.run(listed().get(1).get("ADVICE"));
        assertThat(health().get("INDEX_NAME")).isEqualTo("i");
        sql.run("DROP INDEX i ON " + table);
        assertThat(listed()).isEmpty();
        assertMetricsAgree();
        assertThat(sql.attempt("DROP INDEX IF EXISTS i ON " + table).code()).isEqualTo(1051);
    }

    @Test
    void aLostIndexMakesItsTableFailingUntilTheAdviceIsFollowed() throws Exception {
        OutsideWriter outside = Table.numbers().create(dataset, ROWS);
        sql.run(btree("CREATE"));
        outside.overwrite(0, 10);

        Row failing = tableRow(table);

        assertThat(failing.get("STATUS")).isEqualTo("failing");
        assertThat(failing.get("ADVICE")).isEqualTo(health().get("ADVICE"));
        sql.run(failing.get("ADVICE"));
        assertThat(tableRow(table).get("STATUS")).isEqualTo("ok");

        outside.recreate(Table.of(Column.bigint("other", row -> row)), 0, 10);
        assertThat(health().get("ADVICE")).startsWith("DROP INDEX");
        sql.run(tableRow(table).get("ADVICE"));
        assertThat(tableRow(table).get("STATUS")).isEqualTo("ok");
    }

    @Test
    void anotherProgramsIndexUnderAPolicyHasALimitALagHistoryAndNoAdviceForItsTable() throws Exception {
        OutsideWriter outside = Table.numbers().create(dataset, ROWS);
        outside.createIndex("theirs", "x");
        outside.append(ROWS, ROWS + 1);
        sql.run("ALTER TABLE " + table + " SET UPKEEP ('max_lag'='1h')");
        try {
            assertThat(health().get("MAX_LAG_SECONDS")).isEqualTo("3600");
            assertThat(tableRow(table).cells())
                    .containsEntry("DETAIL", "1 index lacks 1 row. It will catch up by itself")
                    .containsEntry("ADVICE", "");
            Waiting.forThe("first lag")
                    .until(() -> !sql.rows(
                                    "SELECT 1 FROM information_schema.lance_index_history WHERE LAG_MS > 0 AND TABLE_NAME = '"
                                            + table + "'")
                            .isEmpty());
        } finally {
            sql.run("ALTER TABLE " + table + " UNSET UPKEEP");
        }
    }

    /** The counts are of the whole cluster, so it has one of its own. */
    @Test
    void anUnreadableTableIsCountedForAlertsAndADroppedOneIsNot(@TempDir Path root) throws Exception {
        try (Cluster own = Cluster.inProcess(root)) {
            cluster = own;
            reconnect();
            Table.numbers().create(own.dataset(table), ROWS);
            create("(x) USING BTREE PROPERTIES ('max_lag'='1s')");

            damageManifests(own.dataset(table));
            awaitMetrics("squire_tables{status=\"failing\"} 1.0", "squire_indexes_broken 1.0");

            delete(own.dataset(table));
            awaitMetrics(
                    "squire_tables{status=\"failing\"} 0.0",
                    "squire_indexes_broken 0.0",
                    "squire_indexes{status=\"lost\"} 1.0");
        }
    }

    @Test
    void aRecallIsNeverThatOfAReplacedIndex() throws Exception {
        Table.numbers().with(Column.vector("v", 32)).create(dataset, ROWS);
        String exact = "CREATE OR REPLACE INDEX i ON " + table
                + " (v) USING ANN PROPERTIES ('index_type'='IVF_FLAT', 'num_partitions'='1')";
        sql.run(exact);
        assertThat(check().get("Recall")).isEqualTo("1.000");

        sql.run("CREATE OR REPLACE INDEX i ON " + table
                + " (v) USING ANN PROPERTIES ('num_sub_vectors'='1', 'target_recall'='0.5')");
        assertThat(Double.parseDouble(health().get("LAST_RECALL"))).isBetween(0.5, 0.9);

        sql.run(btree("CREATE OR REPLACE"));
        assertThat(health().get("LAST_RECALL")).isEqualTo("NULL");

        sql.run(exact);
        try (Dataset latest = Datasets.open(dataset)) {
            IndexParams other = IndexParams.builder()
                    .setVectorIndexParams(VectorIndexParams.ivfFlat(4, DistanceType.Cosine))
                    .build();
            latest.createIndex(IndexOptions.builder(List.of("v"), IndexType.IVF_FLAT, other)
                    .withIndexName("i")
                    .replace(true)
                    .build());
        }
        Row index = health();
        assertThat(index.cells()).containsEntry("LAST_RECALL", "NULL").containsEntry("SEARCH_SETTINGS", "NULL");
        assertThat(index.get("DEFINITION")).containsIgnoringCase("cosine");
    }

    @Test
    void aReplacementTellsOfThePoliciesThatItEnds() throws Exception {
        Table.of(Column.vector("v", 4)).create(dataset, 100);
        String replace = "CREATE OR REPLACE INDEX i ON " + table + " (v) USING ANN PROPERTIES ('index_type'='IVF_FLAT'";
        sql.run(replace + ", 'max_lag'='1h', 'target_recall'='0.9')");

        sql.run(replace + ", 'max_lag'='2h', 'target_recall'='0.8')");
        assertThat(warnings()).isEmpty();

        sql.run(replace + ", 'max_lag'='2h')");
        assertThat(warnings())
                .singleElement()
                .asString()
                .contains("target_recall=0.8")
                .doesNotContain("max_lag");

        sql.run("SET lance_index_async = true");
        String job = sql.row(replace + ")").get("JobId");
        assertThat(warnings()).singleElement().asString().contains("max_lag=7200s", "ALTER INDEX");
        sql.run("WAIT LANCE INDEX JOB " + job);
    }

    @ParameterizedTest
    @CsvSource({"IVF_PQ, l2, 600", "IVF_FLAT, cosine, 300", "IVF_HNSW_SQ, l2, 600"})
    void aJobCountsTheVectorsThatItLeavesOut(String type, String metric, int usable) throws Exception {
        Column vectors = new Column(Column.vector("v", 4).field(), row -> switch ((int) row % 4) {
                    case 0 -> null;
                    case 1 -> new float[] {Float.NaN, 0, 0, 0};
                    case 2 -> new float[4];
                    default -> Column.vectorAt(row, 4);
                })
                .nullable();
        OutsideWriter outside = Table.of(vectors).create(dataset, 1200);

        create("(v) USING ANN PROPERTIES ('index_type'='%s', 'metric'='%s')".formatted(type, metric));

        assertThat(jobs.latest().orElseThrow().get("Work"))
                .startsWith("Indexed %d of 1200 rows; %d have no usable vector".formatted(usable, 1200 - usable));
        if (type.equals("IVF_PQ")) {
            outside.append(1200, 1208);
            assertThat(built()).startsWith("Read 8 rows; 4 have no usable vector");
        }
    }

    /** The shared cluster may keep other tests' indexes, which a full read brings up to date as well. */
    private void assertMetricsAgree() {
        Waiting.forThe("metric of lost indexes").untilAsserted(() -> {
            int lost = sql.rows(
                            "SELECT 1 FROM information_schema.lance_indexes WHERE STATUS = 'lost' AND TABLE_CATALOG = 'lance'")
                    .size();
            assertThat(metrics()).contains("squire_indexes{status=\"lost\"} " + lost + ".0");
        });
    }

    private void awaitMetrics(String... lines) {
        Waiting.forThe("metrics").untilAsserted(() -> assertThat(metrics()).contains(lines));
    }

    private Row tableRow(String name) throws SQLException {
        return sql.row("SELECT * FROM information_schema.lance_tables WHERE TABLE_CATALOG = 'lance' AND TABLE_NAME = '"
                + name + "'");
    }

    private static void damageManifests(Path dataset) throws IOException {
        try (Stream<Path> files = Files.list(dataset.resolve("_versions"))) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".manifest")).toList()) {
                Files.writeString(file, "no manifest");
            }
        }
    }

    private static void delete(Path dataset) throws IOException {
        MoreFiles.deleteRecursively(dataset, RecursiveDeleteOption.ALLOW_INSECURE);
    }
}
