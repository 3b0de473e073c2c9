package io.squire.be.build;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import com.google.common.math.DoubleMath;
import io.squire.be.lance.Batches;
import io.squire.be.lance.Datasets;
import io.squire.be.lance.IndexDetails;
import io.squire.be.lance.LanceScan;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Versions;
import io.squire.be.proto.DetailsPb;
import io.squire.be.proto.VectorDetailsPb;
import io.squire.be.segment.IvfSegment;
import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import io.squire.be.testing.Tables;
import io.squire.be.train.Metric;
import io.squire.be.train.Training;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexSpec;
import io.squire.thrift.TField;
import io.squire.thrift.TSearchSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Dataset;
import org.lance.WriteDatasetBuilder;
import org.lance.WriteParams.WriteMode;
import org.lance.file.LanceFileReader;
import org.lance.index.Index;
import org.lance.index.OptimizeOptions;

/** Squire's encoder against Lance's, on twin tables with the same centroids and codebook. */
class IvfBuilderTest {
    private static final int ROWS = 1500;
    private static final int DIMENSION = 24;
    private static final int SUB_VECTORS = 6;
    private static final int PARTITIONS = 7;
    private static final String COLUMN = "s.v";
    private static final List<Integer> ALL = List.of(0, 1, 2);
    private static final IndexBuilder NOT_LANCE = order -> {
        throw new AssertionError("left to Lance");
    };

    @TempDir
    Path directory;

    private Path ours;
    private Path lances;
    private IndexKind kind = IndexKind.IVF_PQ;
    private String metric = "l2";
    private String format = "2.1";
    private boolean stableRowIds;
    private int rows = ROWS;
    private int fragmentRows = ROWS / 3;
    private IntFunction<float[]> vectors = IvfBuilderTest::vector;

    @BeforeEach
    void name() {
        ours = directory.resolve("ours.lance");
        lances = directory.resolve("lances.lance");
    }

    @ParameterizedTest
    @CsvSource({
        "IVF_PQ, l2, 2.0, false",
        "IVF_PQ, l2, 2.1, true",
        "IVF_PQ, l2, 2.2, false",
        "IVF_PQ, cosine, 2.0, true",
        "IVF_PQ, cosine, 2.1, false",
        "IVF_PQ, dot, 2.1, false",
        "IVF_PQ, dot, 2.2, true",
        "IVF_FLAT, l2, 2.0, true",
        "IVF_FLAT, cosine, 2.1, false",
        "IVF_FLAT, dot, 2.2, false"
    })
    void bothIndexesAnswerAlikeThroughoutTheirLives(IndexKind kind, String metric, String format, boolean stableRowIds)
            throws Exception {
        this.kind = kind;
        this.metric = metric;
        this.format = format;
        this.stableRowIds = stableRowIds;
        writeTwins();
        changeBoth(dataset -> dataset.delete("id % 11 = 0"));
        buildTwins(List.of(ALL));
        assertSameAnswers();
        assertSameDescription();

        changeBoth(dataset -> dataset.delete("id % 13 = 0"));
        assertSameAnswers();
        changeBoth(Dataset::compact);
        assertThat(Tables.read(ours, Dataset::getFragments)).hasSize(1);
        assertSameAnswers();
        for (Path table : List.of(ours, lances)) {
            writer(table, ROWS, 300).mode(WriteMode.APPEND).execute().close();
        }
        changeBoth(dataset -> dataset.optimizeIndices(
                OptimizeOptions.builder().numIndicesToMerge(1).build()));
        assertThat(statistics(ours).required("num_unindexed_rows").intValue()).isZero();
        assertSameAnswers();
    }

    @ParameterizedTest
    @CsvSource({
        "IVF_PQ, l2, true",
        "IVF_PQ, l2, false",
        "IVF_PQ, cosine, true",
        "IVF_PQ, dot, true",
        "IVF_PQ, dot, false",
        "IVF_FLAT, cosine, true",
        "IVF_FLAT, l2, false"
    })
    void rangesAnswerAlikeAndLanceMergesOrRemapsThem(IndexKind kind, String metric, boolean merge) throws Exception {
        this.kind = kind;
        this.metric = metric;
        writeTwins();
        buildTwins(List.of(List.of(0), List.of(1, 2)));
        assertSameAnswers();

        if (merge) {
            Tables.change(
                    ours,
                    dataset -> dataset.commitExistingIndexSegments(
                            "i", COLUMN, List.of(dataset.mergeExistingIndexSegments(dataset.getIndexes()))));
            assertThat(Tables.read(ours, Dataset::getIndexes)).hasSize(1);
        } else {
            changeBoth(dataset -> {
                dataset.delete("id % 3 = 0");
                dataset.compact();
            });
        }
        assertSameAnswers();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTableThatWasCompactedBeforeIsIndexedAlike(boolean stableRowIds) throws Exception {
        this.stableRowIds = stableRowIds;
        writeTwins();
        changeBoth(dataset -> {
            dataset.delete("id % 3 = 0");
            dataset.compact();
        });
        buildTwins(
                List.of(List.of(Tables.read(ours, Dataset::getFragments).get(0).getId())));
        assertSameAnswers();
    }

    @Test
    void aFragmentOfSeveralBatchesIsIndexedAlike() throws Exception {
        rows = 90_000;
        fragmentRows = rows;
        writeTwins();
        changeBoth(dataset -> dataset.delete("id % 1001 = 0"));
        buildTwins(List.of(List.of(0)));
        assertSameAnswers();
    }

    /** Scores alone would lose the digits that tell these centroids apart. */
    @Test
    void tightClustersFarApartAndHugeOutliersAreEncodedAlike() throws Exception {
        vectors = id -> {
            float[] vector = vector(id);
            vector[0] += id % 2 * 20_000;
            vector[1] *= id == 77 ? 1e12f : 1;
            return vector;
        };
        writeTwins();
        buildTwins(List.of(ALL));
        assertSameAnswers();
    }

    @ParameterizedTest
    @CsvSource({"l2, 1e20", "dot, 1e20", "cosine, 1e20", "cosine, 1e-25"})
    void aVectorAtTheEndsOfTheRangeOfFloatsIsLeftToLance(String metric, float value) throws Exception {
        this.metric = metric;
        float[] extreme = new float[DIMENSION];
        extreme[0] = value;
        vectors = id -> id == ROWS - 1 ? extreme : vector(id);
        assertLeftToLance(ALL);
    }

    @Test
    void aVectorWithANullElementIsLeftToLance() throws Exception {
        vectors = id -> id == ROWS - 1 ? new float[DIMENSION - 1] : vector(id);
        assertLeftToLance(ALL);
    }

    @Test
    void aRangeWithoutUsableVectorsIsLeftToLance() throws Exception {
        metric = "cosine";
        vectors = id -> id < ROWS / 3 ? new float[DIMENSION] : vector(id);
        assertLeftToLance(List.of(0));
    }

    private void assertLeftToLance(List<Integer> fragments) throws IOException {
        writeTwins();
        Training training = train();
        Map<String, Long> before = Tables.files(ours);
        assertThatThrownBy(() -> build(ours, new IvfBuilder(training, NOT_LANCE), fragments))
                .hasMessage("left to Lance");
        assertThat(Tables.files(ours)).isEqualTo(before);
    }

    private void buildTwins(List<List<Integer>> ranges) throws Exception {
        Training training = train();
        List<Index> ourSegments = new ArrayList<>();
        List<Index> lanceSegments = new ArrayList<>();
        for (List<Integer> range : ranges) {
            Index our = build(ours, new IvfBuilder(training, NOT_LANCE), range);
            Index lance = build(lances, new VectorBuilder(Optional.of(training)), range);
            assertThat(our)
                    .extracting(Index::fields, Index::fragments, Index::indexVersion, Index::indexType)
                    .containsExactly(lance.fields(), lance.fragments(), lance.indexVersion(), lance.indexType());
            assertSameLayout(our, lance);
            assertThat(withoutHints(our)).isEqualTo(withoutHints(lance));
            ourSegments.add(our);
            lanceSegments.add(lance);
        }
        commit(ours, ourSegments);
        commit(lances, lanceSegments);
    }

    private static VectorDetailsPb withoutHints(Index segment) throws IOException {
        return VectorDetailsPb.parseFrom(
                        DetailsPb.parseFrom(segment.indexDetails().orElseThrow())
                                .getContent())
                .toBuilder()
                .clearHints()
                .build();
    }

    private static void commit(Path table, List<Index> segments) {
        Tables.change(table, dataset -> dataset.commitExistingIndexSegments("i", COLUMN, segments));
    }

    private void assertSameLayout(Index our, Index lance) throws Exception {
        for (String file : IvfSegment.FILES) {
            try (LanceFileReader ourFile = open(ours, our, file);
                    LanceFileReader lanceFile = open(lances, lance, file)) {
                assertThat(ourFile.numRows()).isEqualTo(lanceFile.numRows());
                assertThat(ourFile.schema().getFields())
                        .isEqualTo(lanceFile.schema().getFields());
                assertThat(ourFile.schema().getCustomMetadata().keySet())
                        .isEqualTo(lanceFile.schema().getCustomMetadata().keySet());
            }
        }
    }

    private static LanceFileReader open(Path table, Index segment, String file) throws IOException {
        return LanceFileReader.open(
                table.resolve(IndexEntry.directory(segment.uuid().toString()))
                        .resolve(file)
                        .toString(),
                Tables.ALLOCATOR);
    }

    private void assertSameDescription() {
        assertThat(statistics(ours).at("/indices/0/loss").doubleValue())
                .isCloseTo(statistics(lances).at("/indices/0/loss").doubleValue(), withinPercentage(0.01));
        for (String part : List.of(
                "index_type",
                "metric_type",
                "centroids",
                "partitions",
                "index_file_version",
                kind == IndexKind.IVF_PQ ? "sub_index/nbits" : "sub_index")) {
            assertThat(statistics(ours).requiredAt("/indices/0/" + part))
                    .isEqualTo(statistics(lances).at("/indices/0/" + part));
        }
        assertThat(details(ours)).isEqualTo(details(lances));
    }

    private static JsonNode statistics(Path table) {
        return new ObjectMapper().valueToTree(Tables.read(table, dataset -> dataset.getIndexStatistics("i")));
    }

    private static List<Object> details(Path table) {
        try (Snapshot snapshot = snapshot(table)) {
            IndexDetails details = IndexDetails.of(snapshot, "i");
            return List.of(
                    details.type().orElseThrow(),
                    details.json().path("metric_type").asText().toLowerCase(Locale.ROOT),
                    details.json().path("compression"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A row's estimated distance follows from its partition and all its codes, and one probe finds one partition. */
    private void assertSameAnswers() throws IOException {
        // Lance normalises in single precision.
        double tolerance = kind == IndexKind.IVF_FLAT && metric.equals("cosine") ? 1e-6 : 0;
        for (int probes : List.of(1, PARTITIONS)) {
            Map<Integer, Float> expected = search(lances, probes);
            Map<Integer, Float> found = search(ours, probes);
            assertThat(expected).hasSizeGreaterThan(probes == 1 ? 10 : ROWS / 2);
            if (probes == PARTITIONS) {
                assertThat(Sets.symmetricDifference(found.keySet(), expected.keySet()))
                        .isEmpty();
            }
            // Rounding may break a near tie either way.
            assertThat(Sets.union(found.keySet(), expected.keySet()).stream()
                            .filter(id -> !DoubleMath.fuzzyEquals(
                                    found.getOrDefault(id, Float.NaN),
                                    expected.getOrDefault(id, Float.NaN),
                                    tolerance)))
                    .hasSizeLessThanOrEqualTo(2 + rows / 10_000);
        }
    }

    private Map<Integer, Float> search(Path table, int probes) throws IOException {
        FieldPath column = new FieldPath(Splitter.on('.')
                .splitToStream(COLUMN)
                .map(name -> new TField().setName(name))
                .toList());
        LanceScan scan = LanceScan.of(List.of("id", "_distance"))
                .nearest(column, vector(-1), Metric.named(metric), 2 * rows, new TSearchSettings().setNprobes(probes));
        Map<Integer, Float> distances = new HashMap<>();
        try (Dataset dataset = Tables.open(table);
                Batches batches = scan.open(dataset)) {
            while (batches.next()) {
                for (int row = 0; row < batches.rows(); row++) {
                    assertThat(distances.put(
                                    ((IntVector) batches.column(0)).get(row),
                                    ((Float4Vector) batches.column(1)).get(row)))
                            .isNull();
                }
            }
        }
        return distances;
    }

    /** One centroid is moved far off, so that a partition may be empty. */
    private Training train() throws IOException {
        try (Snapshot snapshot = snapshot(ours)) {
            BuildTarget target = target(snapshot);
            Training training = new ColumnTrainer(target, new Progress("test")).train();
            Arrays.fill(training.centroids().values(), 2 * DIMENSION, 3 * DIMENSION, -100);
            return training;
        }
    }

    private Index build(Path table, IndexBuilder builder, List<Integer> fragments) throws IOException {
        try (Snapshot snapshot = snapshot(table)) {
            BuildTarget target = target(snapshot);
            long rows = fragments.stream()
                    .mapToLong(id -> snapshot.dataset().getFragment(id).countRows())
                    .sum();
            return builder.build(new BuildOrder(
                    new LocalStorage(table),
                    new LocalStorage(table),
                    snapshot,
                    target.column(),
                    target.spec(),
                    fragments,
                    rows,
                    UUID.randomUUID().toString(),
                    new ReplacedSegments(snapshot, List.of(), List.of()),
                    new Progress("test")));
        }
    }

    private BuildTarget target(Snapshot snapshot) {
        FieldPath column = FieldPath.byId(snapshot.schema(), 2).orElseThrow();
        long rows = snapshot.dataset().countRows();
        Map<String, String> properties =
                new HashMap<>(Map.of("metric", metric, "num_partitions", "" + PARTITIONS, "max_iterations", "2"));
        if (kind == IndexKind.IVF_PQ) {
            properties.put("num_sub_vectors", "" + SUB_VECTORS);
        }
        IndexSpec spec = new IndexSpec(kind, properties);
        return new BuildTarget(snapshot, column, spec.resolve(column, rows), rows);
    }

    private static Snapshot snapshot(Path table) throws IOException {
        Storage storage = new LocalStorage(table);
        return Datasets.alone(storage, new Versions(storage).latest(), Tables.ALLOCATOR);
    }

    private void changeBoth(Consumer<Dataset> change) {
        Tables.change(ours, change);
        Tables.change(lances, change);
    }

    private void writeTwins() {
        for (Path table : List.of(ours, lances)) {
            writer(table, 0, rows).execute().close();
        }
    }

    /** Some rows hold NaN, an infinity, a zero vector, a NULL vector or a NULL struct. */
    private WriteDatasetBuilder writer(Path table, int firstId, int count) {
        List<Field> fields = List.of(
                Tables.field("id", Tables.INT),
                Tables.field("s", new ArrowType.Struct(), Tables.vectors("v", Tables.FLOAT, DIMENSION)));
        return Tables.writer(table, fields, count, (root, row) -> {
                    int id = firstId + row;
                    ((IntVector) root.getVector("id")).setSafe(row, id);
                    float[] vector = vectors.apply(id);
                    switch (id % 50) {
                        case 0 -> vector[DIMENSION - 1] = Float.NaN;
                        case 1 -> vector[4] = Float.NEGATIVE_INFINITY;
                        case 2 -> vector = id == 2 ? new float[DIMENSION] : vector;
                        default -> {}
                    }
                    StructVector struct = (StructVector) root.getVector("s");
                    if (id % 50 != 3) {
                        Tables.setVector(struct.getChild("v"), row, vector);
                    }
                    if (id % 50 != 4) {
                        struct.setIndexDefined(row);
                    }
                })
                .dataStorageVersion(format)
                .enableStableRowIds(stableRowIds)
                .maxRowsPerFile(fragmentRows);
    }

    private static float[] vector(int id) {
        SplittableRandom random = new SplittableRandom(id);
        float[] vector = new float[DIMENSION];
        for (int i = 0; i < DIMENSION; i++) {
            vector[i] = (float) (0.5 + random.nextGaussian());
        }
        return vector;
    }
}
