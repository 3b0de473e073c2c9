package io.squire.be.commit;

import static io.squire.be.testing.Client.assertCode;
import static io.squire.be.testing.Client.inBackground;
import static io.squire.thrift.TLanceIndexMutationType.CREATE;
import static io.squire.thrift.TLanceIndexMutationType.DROP;
import static io.squire.thrift.TLanceIndexMutationType.REPLACE;
import static org.assertj.core.api.Assertions.assertThat;

import io.squire.be.testing.BackendTestBase;
import io.squire.be.testing.Hold;
import io.squire.be.testing.Outside;
import io.squire.be.testing.Tables;
import io.squire.common.LanceErrorCode;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TIndexSegment;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TLanceIndexMutationType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.Transaction;
import org.lance.WriteParams.WriteMode;
import org.lance.index.Index;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;
import org.lance.operation.CreateIndex;
import org.lance.schema.SqlExpressions;

/** Another program writes between admission and commit: before the checks, or after them and just before the write. */
class OutsideWriterTest extends BackendTestBase {
    @SuppressWarnings("ImmutableEnumChecker") // The actions hold no state.
    enum Writer {
        APPEND(true, table -> Tables.append(table, 1000, 50)),
        DELETE(true, table -> Tables.change(table, dataset -> dataset.delete("id % 2 = 0"))),
        DELETE_FRAGMENT(true, table -> Tables.change(table, dataset -> dataset.delete("id < 500"))),
        MERGE_ROWS(true, Outside::mergeRows),
        ADD_COLUMN(true, table -> addColumn(table, "y")),
        OTHER_INDEX(true, table -> Outside.createIndex(table, "other", "id")),
        OVERWRITE(
                false,
                table -> Tables.items(table, 3, 1000, WriteMode.OVERWRITE)
                        .execute()
                        .close()),
        RESTORE(false, table -> Outside.restore(table, 1)),
        COMPACTION(false, table -> Tables.change(table, Dataset::compact)),
        DROP_COLUMN(false, table -> Tables.change(table, dataset -> dataset.dropColumns(List.of("x")))),
        REWRITE_COLUMN(false, Outside::rewriteColumn),
        SAME_NAME(false, table -> Outside.createIndex(table, "i", "x")),
        RECREATE(false, Outside::recreate),
        CLEAN_UP(false, table -> {
            Tables.append(table, 1000, 1);
            Outside.cleanUp(table);
        });

        final boolean harmless;
        final Consumer<Path> action;

        Writer(boolean harmless, Consumer<Path> action) {
            this.harmless = harmless;
            this.action = action;
        }
    }

    static Stream<Arguments> grid() {
        return Stream.of(Writer.values())
                .flatMap(writer -> Stream.of(TLanceIndexMutationType.values())
                        // A rewritten column does not make it wrong to drop its index.
                        .filter(type -> type != DROP || writer != Writer.REWRITE_COLUMN)
                        .flatMap(type -> Stream.of("worker.commit.begin", "worker.commit.write")
                                .map(step -> Arguments.of(writer, type, step))));
    }

    @ParameterizedTest(name = "{0} {1} {2}")
    @MethodSource("grid")
    void theOutcomeIsWhatTheDatasetShows(Writer writer, TLanceIndexMutationType type, String step) throws Exception {
        Tables.items(table, 1000);
        if (type != CREATE) {
            be.commit(be.create(table, "i", "x", "BITMAP"));
        }
        TLanceIndexMutationRequest request = be.staged(be.request(table, type, "i", "x", "BTREE"));
        CompletableFuture<TLanceIndexMutationResult> answer;
        TDescribeResult theirs;
        try (Hold hold = be.hold(step)) {
            answer = inBackground(() -> be.mutate(request));
            hold.awaitArrival();
            writer.action.accept(table);
            theirs = be.describe(table);
        }
        TLanceIndexMutationResult result = answer.join();

        if (writer.harmless) {
            assertCode(result, LanceErrorCode.OK);
            assertThat(result.getCommitted_version())
                    .isEqualTo(theirs.getStamp().getVersion() + 1);
            assertThat(Tables.<String>read(
                            table,
                            dataset -> dataset.readTransaction().orElseThrow().uuid()))
                    .isEqualTo(request.getInvocation_id());
            assertThat(be.indexNames(table).contains("i")).isEqualTo(type != DROP);
            assertThat(be.describe(table).getRow_count()).isEqualTo(theirs.getRow_count());
        } else {
            assertCode(result, LanceErrorCode.COMMIT_CONFLICT);
            assertThat(result.getMessage()).doesNotContain("Lance refused");
            assertThat(be.describe(table)).isEqualTo(theirs);
        }
        assertIndexesAgreeWithScans(writer == Writer.DROP_COLUMN ? "id < 700" : "x IN (3, 99) AND id < 700");
        assertThat(Tables.files(table.resolve("_versions")).keySet()).noneMatch(name -> name.contains(".manifest-"));
    }

    @Test
    void rowsMovedUnderStableIdsAreNotFoundByTheirOldValues() throws Exception {
        Tables.items(table, 0, 1000, WriteMode.CREATE)
                .enableStableRowIds(true)
                .execute()
                .close();
        TLanceIndexMutationRequest request = be.staged(be.create(table, "i", "x", "BTREE"));
        Outside.mergeRows(table);

        assertCode(be.mutate(request), LanceErrorCode.OK);
        assertIndexesAgreeWithScans("x = 3");
        assertIndexesAgreeWithScans("x = 99");
    }

    @Test
    void aColumnDroppedAndAddedAgainIsNotIndexedWithItsOldValues() {
        Tables.items(table, 100);
        addColumn(table, "y");
        TLanceIndexMutationRequest request = be.staged(be.create(table, "i", "y", "BTREE"));
        Tables.change(table, dataset -> dataset.dropColumns(List.of("y")));
        addColumn(table, "y");

        assertCode(be.mutate(request), LanceErrorCode.COMMIT_CONFLICT);
    }

    @Test
    void ofADropAndAReplaceAdmittedTogetherOnlyTheFirstSucceeds() {
        Tables.items(table, 100);
        for (boolean dropFirst : List.of(false, true)) {
            be.commit(be.request(table, REPLACE, "i", "x", "BTREE"));
            TLanceIndexMutationRequest drop = be.drop(table, "i").setIf_exists(true);
            TLanceIndexMutationRequest replace = be.staged(be.request(table, REPLACE, "i", "id", "BTREE"));

            assertCode(be.mutate(dropFirst ? drop : replace), LanceErrorCode.OK);
            assertCode(be.mutate(dropFirst ? replace : drop), LanceErrorCode.COMMIT_CONFLICT);
            assertThat(be.indexNames(table).isEmpty()).isEqualTo(dropFirst);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void missingOrCutStagedFilesAreNotCommitted(boolean missing) throws IOException {
        Tables.items(table, 100);
        TLanceIndexMutationRequest request = be.staged(be.create(table, "i", "x", "BTREE"));
        TIndexSegment segment = request.getStaged_segments().get(0);
        Path file = table.resolve("_indices")
                .resolve(segment.getUuid())
                .resolve(segment.getFiles().keySet().iterator().next());
        Files.delete(file);
        if (!missing) {
            Files.createFile(file);
        }

        assertCode(be.mutate(request), LanceErrorCode.COMMIT_CONFLICT);
        assertThat(be.indexNames(table)).isEmpty();
    }

    @Test
    void anIndexOfANewerFormatIsListedAndNeverLost() {
        Tables.items(table, 100);
        Outside.createIndex(table, "future", "id");
        Tables.change(table, dataset -> {
            Index old = dataset.getIndexes().get(0);
            Index future = Index.builder()
                    .uuid(UUID.randomUUID())
                    .name(old.name())
                    .fields(old.fields())
                    .fragments(List.of(0))
                    .datasetVersion(1)
                    .indexDetails(old.indexDetails().orElseThrow())
                    .indexVersion(99)
                    .build();
            CreateIndex swap = CreateIndex.builder()
                    .withNewIndices(List.of(future))
                    .withRemovedIndices(List.of(old))
                    .build();
            new CommitBuilder(dataset)
                    .execute(new Transaction(dataset.version(), swap))
                    .close();
        });
        assertThat(be.indexNames(table)).containsExactly("future");

        be.commit(be.create(table, "i", "x", "BTREE"));
        assertThat(be.indexNames(table)).containsExactlyInAnyOrder("future", "i");
        be.commit(be.drop(table, "future"));
        assertThat(be.indexNames(table)).containsExactly("i");
    }

    @Test
    void commitsBesideABusyAppenderLoseNothing() {
        Tables.items(table, 10);
        CompletableFuture<Integer> appender = inBackground(() -> {
            IntStream.range(0, 40).forEach(i -> Tables.append(table, 10 + i, 1));
            return 40;
        });
        IntStream.range(0, 10).forEach(i -> be.commit(be.create(table, "i" + i, "id", "BTREE")));

        long rows = 10L + appender.join();
        assertThat(be.count(table, "id >= 0")).isEqualTo(rows);
        assertThat(be.indexNames(table)).hasSize(10);
    }

    private void assertIndexesAgreeWithScans(String filter) throws Exception {
        ScanOptions unindexed =
                new ScanOptions.Builder().filter(filter).useScalarIndex(false).build();
        try (Dataset dataset = Tables.open(table);
                LanceScanner scanner = dataset.newScan(unindexed)) {
            assertThat(be.count(table, filter)).isPositive().isEqualTo(Tables.drain(scanner));
        }
    }

    private static void addColumn(Path table, String name) {
        Tables.change(
                table,
                dataset -> dataset.addColumns(
                        new SqlExpressions.Builder()
                                .withExpression(name, "id + " + dataset.version())
                                .build(),
                        Optional.empty()));
    }
}
