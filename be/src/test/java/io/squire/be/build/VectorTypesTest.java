package io.squire.be.build;

import static io.squire.be.testing.Client.assertCode;
import static io.squire.be.testing.Client.assertStatus;
import static io.squire.be.testing.Client.nearest;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import io.squire.be.lance.LanceScan;
import io.squire.be.testing.BackendTestBase;
import io.squire.be.testing.Tables;
import io.squire.be.train.Metric;
import io.squire.common.LanceErrorCode;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexSpec;
import io.squire.thrift.TIndexSegment;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexMutationType;
import io.squire.thrift.TLanceIndexStageRequest;
import io.squire.thrift.TLanceIndexStageResult;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TVectorTraining;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lance.Dataset;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;

/** Every vector type, on a nested, nullable column that also holds NaN, infinite and zero vectors. */
class VectorTypesTest extends BackendTestBase {
    private static final int ROWS = 1200;
    private static final int DIMENSION = 32;
    private static final int CLUSTERS = 40;
    private static final int QUERIES = 15;
    private static final String COLUMN = "s.v";

    @ParameterizedTest
    @CsvSource({
        "IVF_FLAT, SINGLE, l2 cosine dot, , 1",
        "IVF_SQ, SINGLE, l2 cosine, , 0.93",
        "IVF_PQ, SINGLE, l2 cosine dot, , 0.55",
        "IVF_PQ, SINGLE, l2 cosine, num_bits=4, 0.5",
        "IVF_PQ, SINGLE, l2, trainer=lance, 0.55",
        "IVF_PQ, SINGLE, l2, max_iterations=1 sample_rate=2, 0.5",
        "IVF_RQ, SINGLE, l2 cosine dot, , 0.35",
        "IVF_HNSW_SQ, SINGLE, l2 cosine, , 0.9",
        "IVF_HNSW_PQ, SINGLE, l2 cosine dot, m=12 ef_construction=60, 0.55",
        "IVF_FLAT, HALF, cosine, , 0.98",
        "IVF_SQ, HALF, l2, , 0.93",
        "IVF_PQ, HALF, dot, , 0.55",
        "IVF_RQ, HALF, cosine, , 0.35",
        "IVF_HNSW_SQ, HALF, cosine, , 0.9",
        "IVF_HNSW_PQ, HALF, l2, num_bits=4, 0.5",
        "IVF_FLAT, DOUBLE, dot, , 1",
        "IVF_SQ, DOUBLE, cosine, , 0.93",
        "IVF_PQ, DOUBLE, cosine, , 0.55",
        "IVF_RQ, DOUBLE, l2, , 0.35",
        "IVF_HNSW_SQ, DOUBLE, l2, , 0.9",
        "IVF_HNSW_PQ, DOUBLE, dot, , 0.55"
    })
    void theIndexIsUsedAndReachesItsRecall(
            IndexKind kind, FloatingPointPrecision element, String metrics, String more, double leastRecall)
            throws Exception {
        write(element);
        for (String metric : Splitter.on(' ').split(metrics)) {
            TLanceIndexMutationRequest request = request(kind, "metric=" + metric + " " + Objects.toString(more, ""));
            long version = Tables.read(table, Dataset::version);
            TLanceIndexMutationRequest staged = be.staged(request);
            assertThat(Tables.read(table, Dataset::version))
                    .as("staging commits nothing")
                    .isEqualTo(version);
            TLanceIndexStageResult tuned = stage(staged, order -> order.setTarget_recall(0.95));
            assertStatus(tuned.getStatus(), TStatusCode.OK);
            assertThat(tuned.getRecall()).isGreaterThanOrEqualTo(0.95);
            assertCode(be.mutate(staged), LanceErrorCode.OK);

            assertThat(IndexKind.named(be.describe(table).getIndexes().get(0).getIndex_type()))
                    .contains(kind);
            assertThat(be.explain(be.select(table, "id").setSearch(nearest(COLUMN, vector(-1), 10, metric))))
                    .contains("index=i");
            assertThat(partitionsSearched(metric)).isPositive();
            assertThat(recall(metric, 100)).as(metric).isGreaterThanOrEqualTo(leastRecall);
        }
    }

    @Test
    void aWiderBeamFindsMoreInASparseGraph() {
        write(FloatingPointPrecision.SINGLE);
        be.commit(request(IndexKind.IVF_HNSW_SQ, "m=4 ef_construction=4"));

        assertThat(recall("l2", ROWS)).isGreaterThan(recall("l2", 1));
    }

    @ParameterizedTest
    @CsvSource({"IVF_FLAT, l2, 1", "IVF_PQ, cosine, 0.55", "IVF_PQ, dot, 0.55"})
    void rangesStagedWithOneTrainingMakeOneIndex(IndexKind kind, String metric, double leastRecall) {
        write(FloatingPointPrecision.SINGLE);
        TLanceIndexMutationRequest commit = request(kind, "metric=" + metric);
        Map<String, Long> before = files();
        TVectorTraining training =
                stage(commit, order -> order.setTrain_only(true)).getTraining();
        assertThat(files()).isEqualTo(before);
        assertThat(stage(commit, order -> order.setTrain_only(true)).getTraining())
                .isNotNull()
                .isEqualTo(training);

        List<TIndexSegment> segments = new ArrayList<>();
        for (List<Integer> range : List.of(List.of(0), List.of(1, 2))) {
            TLanceIndexStageResult result =
                    stage(commit, order -> order.setFragment_ids(range).setTraining(training));
            assertStatus(result.getStatus(), TStatusCode.OK);
            assertThat(Iterables.getOnlyElement(result.getSegments()).getFragment_ids())
                    .isEqualTo(range);
            segments.addAll(result.getSegments());
        }
        assertCode(be.mutate(commit.setStaged_segments(segments)), LanceErrorCode.OK);

        assertThat(recall(metric, 100)).isGreaterThanOrEqualTo(leastRecall);
        assertThat(be.rows(be.select(table, "id")
                        .setSearch(nearest(COLUMN, vector(-1), ROWS, metric).setNprobes(ROWS))))
                .doesNotHaveDuplicates()
                .hasSizeGreaterThan(ROWS * 9 / 10);
    }

    @Test
    void aRangeOrTrainingThatDoesNotFitIsRefused() {
        write(FloatingPointPrecision.SINGLE);
        TLanceIndexMutationRequest flat = request(IndexKind.IVF_FLAT, "num_partitions=1");
        TVectorTraining fitting = new TVectorTraining(ByteBuffer.allocate(DIMENSION * Float.BYTES));
        byte[] notNumbers = new byte[DIMENSION * Float.BYTES];
        Arrays.fill(notNumbers, (byte) -1);
        Map<String, Long> before = files();

        assertRefused(flat, order -> order.setFragment_ids(List.of(0, 9)), "no fragment 9");
        assertRefused(flat, order -> order.setFragment_ids(List.of(1, 1)), "twice");
        assertRefused(flat, order -> order.setFragment_ids(List.of()), "empty");
        assertRefused(flat, order -> order.setTrain_only(true).setTraining(fitting), "train only");
        assertRefused(flat, order -> order.setTraining(new TVectorTraining(ByteBuffer.wrap(notNumbers))), "finite");
        // The largest training arrives whole.
        assertRefused(
                flat,
                order -> order.setTraining(new TVectorTraining(ByteBuffer.allocate(Trainings.MAX_BYTES))),
                "must take 128 bytes");
        assertRefused(
                request(IndexKind.IVF_PQ, "num_partitions=1"), order -> order.setTraining(fitting), "needs a codebook");
        assertRefused(request(IndexKind.IVF_FLAT, "trainer=lance"), order -> order.setTrain_only(true), "to share");
        assertRefused(be.create(table, "i", "id", "BTREE"), order -> order.setTraining(fitting), "to share");
        assertThat(files()).isEqualTo(before);
    }

    private void assertRefused(
            TLanceIndexMutationRequest request, UnaryOperator<TLanceIndexStageRequest> options, String reason) {
        assertStatus(stage(request, options).getStatus(), TStatusCode.INVALID_ARGUMENT, reason);
    }

    private TLanceIndexStageResult stage(
            TLanceIndexMutationRequest request, UnaryOperator<TLanceIndexStageRequest> options) {
        return be.call(client -> client.lance_index_stage(options.apply(new TLanceIndexStageRequest(
                request.deepCopy().setInvocation_id(UUID.randomUUID().toString())))));
    }

    private TLanceIndexMutationRequest request(IndexKind kind, String properties) {
        Map<String, String> stated =
                Splitter.on(' ').omitEmptyStrings().withKeyValueSeparator('=').split(properties);
        return be.request(table, TLanceIndexMutationType.REPLACE, "i", COLUMN, kind.name())
                .setProperties_json(new IndexSpec(kind, stated).propertiesJson());
    }

    private Map<String, Long> files() {
        try {
            return Tables.files(table);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void write(FloatingPointPrecision element) {
        Tables.writer(
                        table,
                        List.of(
                                Tables.field("id", Tables.INT),
                                Tables.field(
                                        "s",
                                        new ArrowType.Struct(),
                                        Tables.vectors("v", new ArrowType.FloatingPoint(element), DIMENSION))),
                        ROWS,
                        (root, row) -> {
                            ((IntVector) root.getVector("id")).setSafe(row, row);
                            StructVector struct = (StructVector) root.getVector("s");
                            struct.setIndexDefined(row);
                            float[] vector = vector(row);
                            switch (row % 100) {
                                case 0 -> vector[3] = Float.NaN;
                                case 1 -> vector[4] = Float.POSITIVE_INFINITY;
                                case 2 -> Arrays.fill(vector, 0);
                                default -> {}
                            }
                            if (row % 100 != 3) {
                                Tables.setVector(struct.getChild("v"), row, vector);
                            }
                        })
                .maxRowsPerFile(ROWS / 3)
                .execute()
                .close();
    }

    /** Clustered, not of one length, and not centred on zero. */
    private static float[] vector(int id) {
        SplittableRandom own = new SplittableRandom(id);
        SplittableRandom cluster = new SplittableRandom(ROWS + own.nextInt(CLUSTERS));
        float[] vector = new float[DIMENSION];
        for (int i = 0; i < DIMENSION; i++) {
            vector[i] = (float) (1 + cluster.nextGaussian() + own.nextGaussian() / 2);
        }
        return vector;
    }

    /** Recall@10 of held-out queries, with every partition probed and no refinement. */
    private double recall(String metric, int ef) {
        TScanRequest request = be.select(table, "id");
        long found = 0;
        for (int query = 1; query <= QUERIES; query++) {
            float[] key = vector(-query);
            List<String> hits = be.rows(request.setSearch(
                    nearest(COLUMN, key, 10, metric).setNprobes(ROWS).setEf(ef)));
            found += IntStream.range(0, ROWS)
                    .filter(id -> id % 100 > 3)
                    .mapToObj(id -> Map.entry(Integer.toString(id), distance(metric, key, vector(id))))
                    .sorted(Map.Entry.comparingByValue())
                    .limit(10)
                    .filter(truth -> hits.contains(truth.getKey()))
                    .count();
        }
        return found / (10.0 * QUERIES);
    }

    /** Up to what is the same for all rows. */
    private static double distance(String metric, float[] query, float[] row) {
        double product = 0;
        double squares = 0;
        for (int i = 0; i < DIMENSION; i++) {
            product += query[i] * row[i];
            squares += row[i] * row[i];
        }
        return switch (metric) {
            case "l2" -> squares - 2 * product;
            case "cosine" -> -product / Math.sqrt(squares);
            default -> -product;
        };
    }

    /** Lance's own word that a search went through the index. */
    private long partitionsSearched(String metric) throws Exception {
        Query query = new Query.Builder()
                .setColumn(COLUMN)
                .setKey(vector(-1))
                .setK(10)
                .setDistanceType(LanceScan.distanceType(Metric.named(metric)))
                .setUseIndex(true)
                .build();
        try (Dataset dataset = Tables.open(table);
                LanceScanner scanner = dataset.newScan(new ScanOptions.Builder()
                        .nearest(query)
                        .collectStats(true)
                        .build())) {
            Tables.drain(scanner);
            return scanner.getStats().orElseThrow().getAllCounts().getOrDefault("partitions_searched", 0L);
        }
    }
}
