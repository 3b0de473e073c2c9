package io.squire.be.build;

import static io.squire.be.testing.Client.assertCode;
import static io.squire.be.testing.Client.assertStatus;
import static io.squire.be.testing.Client.nearest;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.squire.be.testing.BackendTestBase;
import io.squire.be.testing.Tables;
import io.squire.common.LanceErrorCode;
import io.squire.thrift.TIndexEntry;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexMutationType;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TVectorSearch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.arrow.vector.IntVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Dataset;
import org.lance.WriteParams.WriteMode;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

class IndexBuildTest extends BackendTestBase {
    @ParameterizedTest
    @CsvSource({
        "BTREE,x,x = 3,BTree",
        "BITMAP,x,x = 3,Bitmap",
        "BTREE,s.a b,`s`.`a b` < 9,BTree",
        "BITMAP,tag,tag = 't1',Bitmap"
    })
    void aScalarIndexIsCreatedUsedReplacedAndDropped(String kind, String column, String filter, String spelling)
            throws Exception {
        Tables.items(table, 1200);
        long expected = be.count(table, filter);
        assertThat(comparisons(filter)).isZero();

        be.commit(be.create(table, "My_Index", column, kind));
        TIndexEntry created = be.describe(table).getIndexes().get(0);
        assertThat(created.getIndex_type()).isEqualTo(spelling);
        assertThat(created.getProperties_json()).isEqualTo("{}");
        assertThat(comparisons(filter)).isPositive();
        assertThat(be.count(table, filter)).isEqualTo(expected).isPositive();
        assertThat(be.explain(be.select(table, "id").setFilter(filter))).contains("index=My_Index");
        assertThat(be.explain(be.select(table, "id").setFilter("id = 1"))).doesNotContain("index=");

        be.commit(be.request(table, TLanceIndexMutationType.REPLACE, "MY_INDEX", "id", "BTREE"));
        TIndexEntry replaced = Iterables.getOnlyElement(be.describe(table).getIndexes());
        assertThat(replaced.getName()).isEqualTo("My_Index");
        assertThat(replaced.getField_ids()).containsExactly(0);

        be.commit(be.drop(table, "my_index"));
        assertThat(Tables.read(table, Dataset::listIndexes)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"l2,v,0.75", "cosine,v,0.75", "dot,v,0.75", "l2,s.V,0.75"})
    void aVectorIndexFindsMostTrueNeighbours(String metric, String column, double leastRecall) {
        Tables.items(table, 2000);
        be.commit(be.create(table, "i", column, "IVF_PQ")
                .setProperties_json(
                        "{\"metric\":\"%s\",\"num_partitions\":\"4\",\"num_sub_vectors\":\"8\"}".formatted(metric)));

        assertThat(be.describe(table).getIndexes().get(0).getProperties_json())
                .isEqualTo(
                        "{\"compression\":{\"num_bits\":8,\"num_sub_vectors\":8,\"type\":\"pq\"},\"metric_type\":\"%s\"}"
                                .formatted(metric.toUpperCase(Locale.ROOT)));
        assertThat(recall(column, metric)).isGreaterThan(leastRecall);
        Tables.change(table, Dataset::compact);
        assertThat(be.describe(table).getFragments()).hasSize(1);
        assertThat(recall(column, metric))
                .as("after another writer's compaction")
                .isGreaterThan(leastRecall);
    }

    private double recall(String column, String metric) {
        long found = 0;
        for (int query = 0; query < 20; query++) {
            TVectorSearch search =
                    nearest(column, Tables.vector(-1 - query), 10, metric).setNprobes(4);
            TScanRequest request = be.select(table, "id").setSearch(search);
            assertThat(be.explain(request)).contains("index=i");
            List<String> approximate = be.rows(request);
            search.setUse_index(false);
            found += be.rows(request).stream().filter(approximate::contains).count();
        }

        return found / 200.0;
    }

    @ParameterizedTest
    @ValueSource(strings = {"BTREE", "BITMAP"})
    void anEmptyTableCanBeIndexedAndThenFilled(String kind) {
        Tables.items(table, 0);
        TLanceIndexMutationRequest staged = be.staged(be.create(table, "i", "x", kind));
        assertThat(Tables.read(table, Dataset::version)).isEqualTo(1);
        assertCode(be.mutate(staged), LanceErrorCode.OK);

        Tables.append(table, 1, 6);
        assertThat(be.indexNames(table)).containsExactly("i");
        assertThat(be.count(table, "x > 4")).isEqualTo(2);
    }

    @Test
    void nullAndNonFiniteVectorsDoNotCountTowardsTraining() throws IOException {
        Tables.writer(table, List.of(Tables.vectors("v", Tables.FLOAT, 2)), 1000, (root, row) -> {
                    if (row < 300) {
                        Tables.setVector(root.getVector(0), row, row, row < 100 ? 1 : Float.NaN);
                    }
                })
                .execute()
                .close();

        assertStatus(
                be.stage(be.create(table, "i", "v", "IVF_PQ")).getStatus(),
                TStatusCode.INVALID_ARGUMENT,
                "256",
                "only 100");
        assertThat(Tables.files(table.resolve("_indices"))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"256,1,1", "256,256,256", "600,3,300", "900,900,300"})
    void theFewestAndTheMostAlikeVectorsStillTrain(int rows, int distinct, int partitions) {
        Tables.writer(
                        table,
                        List.of(Tables.field("id", Tables.INT), Tables.vectors("v", Tables.FLOAT, 4)),
                        rows,
                        (root, row) -> {
                            ((IntVector) root.getVector(0)).setSafe(row, row);
                            Tables.setVector(root.getVector(1), row, row % distinct, 1, 0, 0);
                        })
                .execute()
                .close();
        be.commit(
                be.create(table, "i", "v", "IVF_PQ").setProperties_json("{\"num_partitions\":\"" + partitions + "\"}"));

        assertThat(be.rows(be.select(table, "_distance")
                        .setSearch(
                                nearest("v", new float[] {0, 1, 0, 0}, 1, "l2").setRefine_factor(10))))
                .containsExactly("0");
    }

    @Test
    void aDefinitionThatDoesNotFitTheColumnIsRefused() {
        Tables.items(table, 400);
        assertStatus(
                be.stage(be.create(table, "i", "v", "IVF_PQ").setProperties_json("{\"num_sub_vectors\":\"5\"}"))
                        .getStatus(),
                TStatusCode.INVALID_ARGUMENT,
                "must divide");
        assertStatus(
                be.stage(be.create(table, "i", "v", "BTREE")).getStatus(),
                TStatusCode.INVALID_ARGUMENT,
                "cannot index");
    }

    @Test
    void aBuildNeverWritesIntoAnExistingSegment() throws IOException {
        Tables.items(table, 100);
        be.commit(be.create(table, "i", "x", "BTREE"));
        String live =
                be.describe(table).getIndexes().get(0).getSegments().get(0).getUuid();
        Map<String, Long> before = Tables.files(table);

        assertStatus(
                be.mutate(be.create(table, "j", "id", "BTREE").setSegment_uuid(live))
                        .getStatus(),
                TStatusCode.INVALID_ARGUMENT,
                "new UUID");
        assertThat(Tables.files(table)).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a$b", "100% #1?.lance", "a%20b [c].lance"})
    void anyDirectoryNameCanBeCommittedTo(String name) {
        Path odd = warehouse.resolve(name);
        Tables.items(odd, 10);
        TLanceIndexMutationRequest staged = be.staged(be.create(odd, "i", "x", "BTREE"));
        Tables.append(odd, 10, 10);
        assertCode(be.mutate(staged), LanceErrorCode.OK);
        assertThat(be.count(odd, "x = 1")).isEqualTo(2);
    }

    @Test
    void stableRowIdsSurviveACommit() {
        Tables.items(table, 0, 1000, WriteMode.CREATE)
                .enableStableRowIds(true)
                .execute()
                .close();
        be.commit(be.create(table, "i", "id", "BTREE"));
        Tables.change(table, Dataset::compact);

        assertThat(Tables.read(table, Dataset::hasStableRowIds)).isTrue();
        assertThat(be.rows(be.select(table, "id").setFilter("id = 777"))).containsExactly("777");
    }

    private long comparisons(String filter) throws Exception {
        try (Dataset dataset = Tables.open(table);
                LanceScanner scanner = dataset.newScan(new ScanOptions.Builder()
                        .filter(filter)
                        .collectStats(true)
                        .build())) {
            Tables.drain(scanner);
            return scanner.getStats().orElseThrow().getIndexComparisons();
        }
    }
}
