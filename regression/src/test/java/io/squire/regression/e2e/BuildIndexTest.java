package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Hold;
import io.squire.regression.cluster.Signals;
import io.squire.regression.data.Column;
import io.squire.regression.data.Damage;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.index.IndexType;

class BuildIndexTest extends UpkeepTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
      (x) USING BTREE | 1 | kept in one segment
      (y) USING BITMAP | 1 | kept in one segment
      (x) USING ZONEMAP | 2 | Indexed 40 rows
      (t) USING INVERTED | 1 | Indexed 40 rows, and reused the entries of 600
      (v) USING ANN PROPERTIES ('index_type'='IVF_FLAT', 'num_partitions'='4') | 2 | Indexed 40 rows
      (v) USING ANN PROPERTIES ('index_type'='IVF_PQ', 'metric'='l2', 'num_partitions'='4') | 2 | Indexed 40 rows
      (v) USING ANN PROPERTIES ('index_type'='IVF_PQ', 'metric'='cosine', 'num_bits'='4', 'num_sub_vectors'='8') | 2 | Indexed 40 rows
      (v) USING ANN PROPERTIES ('index_type'='IVF_PQ', 'metric'='dot', 'num_partitions'='4') | 2 | Indexed 40 rows
      (v) USING ANN PROPERTIES ('index_type'='IVF_SQ') | 1 | Indexed 640 rows
      (v) USING ANN PROPERTIES ('index_type'='IVF_HNSW_SQ') | 1 | Indexed 640 rows
      (t) USING NGRAM | 1 | kept in one segment
      (x) USING BLOOM_FILTER | 1 | kept in one segment
      """)
    void onlyNewRowsAreIndexedWhereTheTypeAllows(String definition, int segments, String work) throws Exception {
        OutsideWriter outside = Table.numbers()
                .with(Column.text("t", row -> "word" + row % 50 + " row" + row))
                .with(Column.vector("v", 8))
                .inFragmentsOf(300)
                .create(dataset, 600);
        create(definition);
        String first = Iterables.getOnlyElement(segments());
        outside.append(600, 640);
        assertThat(health().cells()).containsEntry("STATUS", "behind").containsEntry("UNINDEXED_ROWS", "40");

        assertThat(built()).endsWith(work);

        assertThat(segments().contains(first)).isEqualTo(segments == 2);
        assertThat(health().cells())
                .containsEntry("STATUS", "fresh")
                .containsEntry("INDEXED_ROWS", "640")
                .containsEntry("SEGMENTS", String.valueOf(segments));
        assertThat(sql.column(
                        "id",
                        "SELECT id FROM vector_search('table'='lance.default.%s', 'column'='v', 'query_vector'='[1,0,0,0,0,0,0,0]', 'metric'='%s', 'filter'='id IN (5, 620)')"
                                .formatted(
                                        table,
                                        Stream.of("cosine", "dot")
                                                .filter(definition::contains)
                                                .findFirst()
                                                .orElse("l2"))))
                .containsExactlyInAnyOrder("5", "620");
        assertSound();
        if (!definition.matches(".*(dot|cosine|HNSW).*")) {
            assertThat(Damage.in(dataset)).isEmpty();
        }
    }

    @Test
    void segmentsDoNotPileUpAndAFreshIndexIsLeftAlone() throws Exception {
        OutsideWriter outside = Table.numbers().create(dataset, 10_000);
        create("(x) USING ZONEMAP");
        for (int rows = 10_000; rows < 10_120; rows += 10) {
            outside.append(rows, rows + 10);
            sql.run(build());
            assertThat(segments()).hasSizeBetween(2, 3);
        }
        long version = Datasets.version(dataset);

        sql.run(build());

        assertThat(Datasets.version(dataset)).isEqualTo(version);
        assertThat(ids("x >= 9999")).hasSize(121);
        assertThat(Damage.in(dataset)).isEmpty();
    }

    @Test
    void theTokenizerOutlastsARestart(@TempDir Path root) throws Exception {
        List<String> bodies = List.of("", "Running fast", "Running home", "run away");
        try (Cluster own = Cluster.start(root)) {
            OutsideWriter outside = Table.of(
                            Column.bigint("id", row -> row), Column.text("t", row -> bodies.get((int) row)))
                    .create(own.dataset(table), 2);
            assertSucceeded(own.submit("CREATE INDEX i ON " + table
                            + " (t) USING INVERTED PROPERTIES ('stem'='false', 'with_position'='true', 'max_lag'='1d')")
                    .get());
            Signals.kill(own.frontend().process());
            outside.append(2, 4);
            own.awaitHealthy();
            sql.close();
            sql = own.connect();

            sql.run(build());

            assertThat(found("running")).containsExactly("1", "2");
            assertThat(health().cells()).containsEntry("MAX_LAG_SECONDS", "86400");
            assertThat(health().number("FORMAT_VERSION")).isEqualTo(2);
        }
    }

    @Test
    void itEndsOnceItsStartingVersionIsCovered() throws Exception {
        OutsideWriter outside = behind();
        assertSucceeded(buildAround(() -> outside.append(1100, 1130)));
        assertThat(health().cells()).containsEntry("INDEXED_ROWS", "1100").containsEntry("UNINDEXED_ROWS", "30");
    }

    @Test
    void anOutsideDropDuringTheBuildStands() throws Exception {
        OutsideWriter outside = behind();
        assertRejected(buildAround(() -> outside.dropIndex("i")));
        assertThat(sql.attempt(build()).code()).isEqualTo(5100);
        assertThat(Datasets.indexNames(dataset)).isEmpty();
        assertThat(listed()).isEmpty();
    }

    @Test
    void aCompactionDuringTheBuildIsReportedAndTheNextBuildCoversAll() throws Exception {
        OutsideWriter outside = behind();
        assertRejected(buildAround(() -> {
            outside.append(1100, 1130);
            outside.compact();
        }));
        assertThat(health().get("UNINDEXED_ROWS")).isEqualTo("130");
        sql.run(build());
        assertThat(health().get("INDEXED_ROWS")).isEqualTo("1130");
        assertThat(Damage.in(dataset)).isEmpty();
    }

    @Test
    void anotherProgramsIndexIsRebuiltOnceAndThenExtended() throws Exception {
        OutsideWriter outside = Table.numbers().create(dataset, 1000);
        outside.createIndexInSegments("i", "x", IndexType.ZONEMAP);
        outside.append(1000, 1010);
        assertThat(built()).contains("another program");
        outside.append(1010, 1020);
        assertThat(built()).isEqualTo("Indexed 10 rows");
    }

    @Test
    void aColumnRewrittenInPlaceLeavesNoOldValue() throws Exception {
        OutsideWriter outside = Table.numbers().inFragmentsOf(50).create(dataset, 1000);
        create("(x) USING ZONEMAP");
        outside.rewriteColumn(Column.bigint("x", row -> row + 5000));
        assertThat(built()).contains("rewritten in place");
        assertThat(ids("x IN (7, 5008)")).containsExactly("8");
    }

    @Test
    void withStableRowIdsAnAppendExtendsAndAnUpdateRebuilds() throws Exception {
        Table rows = Table.of(Column.bigint("id", row -> row), Column.vector("v", 8));
        OutsideWriter outside = rows.withStableRowIds().create(dataset, 1000);
        create("(v) USING ANN PROPERTIES ('index_type'='IVF_FLAT')");
        outside.append(1000, 1010);
        assertThat(built()).isEqualTo("Indexed 10 rows");

        outside.update(rows, 5, 10);

        assertThat(built()).as("every row, with the earlier training").isEqualTo("Indexed 1010 rows");
        assertSound();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBtreeInSeveralSegmentsIsReportedAndMendedThoughItCoversEveryRow(boolean byMaxLag) throws Exception {
        Table.numbers().inFragmentsOf(500).create(dataset, 1000).createIndexInSegments("i", "x", IndexType.BTREE);
        assertThat(health().cells()).containsEntry("STATUS", "failing").containsEntry("UNINDEXED_ROWS", "0");
        assertThat(health().get("DETAIL")).contains("several segments", "must be built again");

        sql.run(byMaxLag ? alter("'max_lag'='1s'") : build());

        assertThat(awaitStatus("fresh").get("SEGMENTS")).isEqualTo("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ZONEMAP", "BLOOM_FILTER"})
    void typesThatLoseRowsWithStableRowIdsAreRefused(String type) throws Exception {
        Table.numbers().withStableRowIds().inFragmentsOf(50).create(dataset, 100);
        Answer answer = sql.attempt("CREATE INDEX i ON " + table + " (x) USING " + type);
        assertThat(answer.code()).isEqualTo(5100);
        assertThat(answer.message()).contains("stable row ids", "BTREE");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"(v) USING ANN", "(v) USING ANN PROPERTIES ('index_type'='IVF_FLAT')", "(t) USING INVERTED"})
    void rowsThatCannotBeIndexedCountAsCovered(String definition) throws Exception {
        Column vectors =
                new Column(Column.vector("v", 8).field(), row -> row < 500 ? Column.vectorAt(row, 8) : null).nullable();
        OutsideWriter outside = Table.of(
                        Column.bigint("id", row -> row),
                        vectors,
                        Column.text("t", row -> row < 500 ? "word" + row : null).nullable())
                .create(dataset, 500);
        create(definition);
        outside.append(500, 520);
        sql.run(build());
        assertThat(health().get("STATUS")).isEqualTo("fresh");
        assertSound();
    }

    @Test
    void aTableThatHasOutgrownItsTrainingIsTrainedAgain() throws Exception {
        OutsideWriter outside = Table.of(Column.vector("v", 8)).create(dataset, 300);
        create("(v) USING ANN");
        outside.append(300, 900);
        assertThat(built()).contains("trained on 300 rows");
    }

    private OutsideWriter behind() throws Exception {
        OutsideWriter outside = Table.numbers().create(dataset, 1000);
        sql.run(btree("CREATE"));
        outside.append(1000, 1100);
        return outside;
    }

    private interface Write {
        void run() throws IOException;
    }

    private Answer buildAround(Write write) throws Exception {
        try (Hold hold = cluster.hold("worker.commit.write")) {
            CompletableFuture<Answer> answer = cluster.submit(build());
            hold.awaitReached();
            write.run();
            hold.release();
            return answer.get();
        }
    }
}
