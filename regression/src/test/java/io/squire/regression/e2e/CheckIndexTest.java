package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.squire.be.text.TextSettings;
import io.squire.regression.cluster.Row;
import io.squire.regression.data.Column;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Dataset;
import org.lance.index.DistanceType;
import org.lance.index.Index;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;
import org.lance.index.vector.HnswBuildParams;
import org.lance.index.vector.IvfBuildParams;
import org.lance.index.vector.SQBuildParams;
import org.lance.index.vector.VectorIndexParams;
import org.lance.index.vector.VectorTrainer;

class CheckIndexTest extends UpkeepTest {
    private static final int ROWS = 800;

    private OutsideWriter outside;

    @BeforeEach
    void createTable() throws Exception {
        outside = Table.numbers()
                .with(Column.text("t", row -> "word" + row))
                .with(Column.vector("v", 8))
                .inFragmentsOf(ROWS / 2)
                .create(dataset, ROWS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"(x) USING BTREE", "(t) USING INVERTED", "(v) USING ANN"})
    void aMissingFileIsFoundThoughCachesAreWarm(String definition) throws Exception {
        create(definition);
        assertSound();
        Path folder = dataset.resolve("_indices").resolve(segments().get(0));
        try (Stream<Path> files = Files.list(folder)) {
            Files.delete(
                    files.max(Comparator.comparingLong(file -> file.toFile().length()))
                            .orElseThrow());
        }
        assertDamaged("missing");
        MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        assertDamaged("missing");

        sql.run("CREATE OR REPLACE INDEX i ON " + table + " " + definition);

        assertThat(health().get("STATUS")).isEqualTo("fresh");
    }

    static Stream<Arguments> rewrites() {
        return Stream.of(
                Arguments.of("(x) USING BTREE", Column.bigint("x", row -> row + 5000), "other rows"),
                Arguments.of("(t) USING INVERTED", Column.text("t", row -> "other" + row), "misses a row"),
                Arguments.of(
                        "(v) USING ANN PROPERTIES ('index_type'='IVF_FLAT')",
                        new Column(Column.vector("v", 8).field(), row -> Column.vectorAt(row + ROWS, 8)),
                        "not found by their own vector"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("rewrites")
    void staleValuesAreFound(String definition, Column rewritten, String finding) throws Exception {
        create(definition);
        try (Dataset before = Datasets.open(dataset)) {
            outside.rewriteColumn(rewritten);
            commitUnchecked(before.getIndexes());
        }
        assertDamaged(finding);
    }

    @Test
    void mergedGraphsAreFound() throws Exception {
        try (Dataset latest = Datasets.open(dataset)) {
            IvfBuildParams.Builder ivf = new IvfBuildParams.Builder().setNumPartitions(2);
            VectorIndexParams graph = VectorIndexParams.withIvfHnswSqParams(
                    DistanceType.L2,
                    ivf.setCentroids(VectorTrainer.trainIvfCentroids(latest, "v", ivf.build()))
                            .build(),
                    new HnswBuildParams.Builder().build(),
                    new SQBuildParams.Builder().build());
            List<Index> parts = parts(
                    latest,
                    "v",
                    IndexType.IVF_HNSW_SQ,
                    IndexParams.builder().setVectorIndexParams(graph).build());
            Index merged = latest.mergeExistingIndexSegments(parts);
            commitUnchecked(parts);
            assertSound();
            commitUnchecked(List.of(merged));
        }
        assertDamaged("");
    }

    @Test
    void aTextIndexInSeveralSegmentsGivesEveryRow() throws Exception {
        // With these settings Lance 7 writes LanceDB's terms, so that the index is used.
        ObjectNode settings = TextSettings.toStore(new ObjectMapper()
                .createObjectNode()
                .put("base_tokenizer", "simple")
                .put("language", "English")
                .put("stem", false));
        IndexParams text = IndexParams.builder()
                .setScalarIndexParams(ScalarIndexParams.create("inverted", settings.toString()))
                .build();
        try (Dataset latest = Datasets.open(dataset)) {
            List<Index> parts = parts(latest, "t", IndexType.INVERTED, text);
            parts.forEach(
                    part -> latest.mergeIndexMetadata(part.uuid().toString(), IndexType.INVERTED, Optional.empty()));
            commitUnchecked(parts);
        }
        assertThat(found("word700")).containsExactly("700");
        assertThat(sql.column(
                        "id",
                        "SELECT id FROM full_text_search('table'='lance.default." + table
                                + "', 'column'='t', 'query'='word700', 'filter'='id > 5')"))
                .containsExactly("700");
        assertSound();
    }

    @Test
    void aQuerysOwnRowDoesNotCountTowardsRecall() throws Exception {
        create("(v) USING ANN PROPERTIES ('index_type'='IVF_FLAT', 'num_partitions'='1')");

        // Counting the own row among the hits but not among the neighbours would give 0.9.
        assertThat(check().get("Recall")).isEqualTo("1.000");
    }

    @Test
    void aRegularPatternOfDeletionsStillLeavesASample() throws Exception {
        sql.run(btree("CREATE"));
        outside.delete("id % 2 = 0");
        assertSound();
    }

    @Test
    void deletedAndUnindexedRowsAreNoDamage() throws Exception {
        create("(t) USING INVERTED");
        outside.delete("id % 3 = 0");
        outside.append(ROWS, ROWS + 50);
        assertSound();
        assertThat(sql.attempt("CHECK INDEX j ON " + table).code()).isEqualTo(5100);
    }

    private void assertDamaged(String words) throws SQLException {
        Row finding = check();
        assertThat(finding.get("Status")).as(finding.toString()).isEqualTo("damaged");
        assertThat(finding.get("Detail")).contains(words, "CREATE OR REPLACE INDEX");
        assertThat(health().get("STATUS")).isEqualTo("failing");
    }

    /** An uncommitted segment for each fragment. */
    private static List<Index> parts(Dataset latest, String column, IndexType type, IndexParams parameters) {
        return Stream.of(0, 1)
                .map(fragment -> latest.createIndex(IndexOptions.builder(List.of(column), type, parameters)
                        .withIndexName("i")
                        .withFragmentIds(List.of(fragment))
                        .build()))
                .toList();
    }
}
