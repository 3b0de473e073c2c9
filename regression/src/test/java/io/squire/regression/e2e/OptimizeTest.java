package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.squire.be.build.Progress;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import io.squire.be.table.Compactor;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Hold;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Column;
import io.squire.regression.data.Damage;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import io.squire.thrift.TRewrite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.Transaction;
import org.lance.operation.UpdateConfig;
import org.lance.operation.UpdateMap;

class OptimizeTest extends UpkeepTest {
    private static final Table SHAPE = Table.numbers()
            .with(Column.vector("v", 8))
            .with(Column.text("t", row -> "word" + row % 7))
            .inFragmentsOf(100);

    private Row state() throws SQLException {
        return sql.row("SELECT * FROM information_schema.lance_tables WHERE TABLE_CATALOG = 'lance' AND TABLE_NAME = '"
                + table + "'");
    }

    private List<String> files(String directory) throws IOException {
        return new LocalStorage(dataset).list(directory);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void fragmentsAndIndexesChangeInOneVersion(boolean stableRowIds) throws Exception {
        OutsideWriter outside = (stableRowIds ? SHAPE.withStableRowIds() : SHAPE).create(dataset, 1900);
        create("(x) USING BTREE");
        sql.run("CREATE INDEX v ON " + table + " (v) USING ANN");
        sql.run("CREATE INDEX t ON " + table + " (t) USING INVERTED");
        outside.append(1900, 2000);
        outside.delete("id % 50 = 0");
        List<Row> rows = sql.rows("SELECT * FROM " + table + " ORDER BY id");
        Row before = state();
        assertThat(before.get("STATUS")).isEqualTo("fragmented");

        assertThat(sql.row(before.get("ADVICE")).cells())
                .containsExactly(
                        Map.entry("fragments_removed", "20"),
                        Map.entry("fragments_added", "1"),
                        Map.entry("files_removed", "40"),
                        Map.entry("files_added", "1"));

        assertThat(state().cells())
                .containsAllEntriesOf(Map.of(
                        "STATUS",
                        "ok",
                        "FRAGMENTS",
                        "1",
                        "ROWS",
                        "1960",
                        "DELETED_ROWS",
                        "0",
                        "VERSION",
                        "" + (before.number("VERSION") + 3)));
        assertThat(sql.rows("SELECT * FROM " + table + " ORDER BY id")).isEqualTo(rows);
        assertThat(listed()).extracting(index -> index.get("STATUS")).containsExactly("fresh", "fresh", "fresh");
        for (String index : List.of("i", "v", "t")) {
            assertThat(sql.row("CHECK INDEX " + index + " ON " + table).get("Status"))
                    .isEqualTo("ok");
        }
        assertThat(sql.row("OPTIMIZE TABLE " + table).number("fragments_removed"))
                .isZero();
        assertThat(state().number("VERSION")).isEqualTo(before.number("VERSION") + 3);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatAWriterDoesMeanwhileIsKept(boolean stableRowIds) throws Exception {
        Table shape = (stableRowIds ? Table.numbers().withStableRowIds() : Table.numbers()).inFragmentsOf(100);
        OutsideWriter outside = shape.create(dataset, 500);
        create("(x) USING BTREE");
        outside.delete("id = 1");
        CompletableFuture<Answer> answer;
        try (Hold hold = cluster.hold("worker.commit.begin")) {
            answer = cluster.submit("OPTIMIZE " + table);
            hold.awaitReached();
            outside.delete("id = 7 OR (id >= 100 AND id < 200)");
            outside.append(500, 510);
            outside.update(
                    Table.of(
                            Column.bigint("id", row -> row),
                            Column.bigint("x", row -> -row),
                            Column.bigint("y", row -> 0)),
                    300,
                    302);
        }
        assertSucceeded(answer.get());
        assertThat(ids("true"))
                .containsExactlyElementsOf(IntStream.range(0, 510)
                        .filter(id -> id != 1 && id != 7 && id / 100 != 1)
                        .mapToObj(String::valueOf)
                        .toList());
        assertThat(ids("x < 0 OR x = 300")).containsExactly("300", "301");
        assertThat(ids("x = 301")).isEmpty();
        assertThat(Damage.in(dataset)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aColumnThatIsUpdatedInPlaceMeanwhileIsCarriedOver(boolean stableRowIds) throws Exception {
        Table shape = (stableRowIds ? Table.numbers().withStableRowIds() : Table.numbers()).inFragmentsOf(100);
        OutsideWriter outside = shape.create(dataset, 300);
        create("(x) USING BTREE");
        sql.run("CREATE INDEX y ON " + table + " (y) USING BTREE");
        CompletableFuture<Answer> answer;
        try (Hold hold = cluster.hold("worker.commit.checked")) {
            answer = cluster.submit("OPTIMIZE " + table);
            hold.awaitReached();
            outside.rewriteColumn(Column.bigint("x", row -> -1));
            outside.delete("id = 5");
        }
        assertSucceeded(answer.get());
        assertThat(state().number("FRAGMENTS")).isEqualTo(1);
        assertThat(ids("x = -1")).hasSize(99);
        assertThat(ids("y = 5")).hasSize(29).startsWith("15", "25");
        assertThat(listed()).extracting(index -> index.get("UNINDEXED_ROWS")).containsExactly("299", "0");
        assertThat(Damage.in(dataset)).isEmpty();
    }

    @Test
    void aCompactionThatAChangeOfColumnsOvertakesLeavesNothingBehind() throws Exception {
        OutsideWriter outside = Table.numbers().inFragmentsOf(100).create(dataset, 300);
        CompletableFuture<Answer> answer;
        try (Hold hold = cluster.hold("worker.stage.built")) {
            answer = cluster.submit("OPTIMIZE " + table);
            hold.awaitReached();
            outside.dropColumn("y");
        }
        assertRejected(answer.get());
        jobs.await("DiscardState", "DONE");
        assertThat(files("data")).hasSize(3);
        assertThat(files("_indices")).isEmpty();
    }

    @Test
    void aRefreshThatBeganBeforeACompactionCannotCoverAFragmentTwice() throws Exception {
        OutsideWriter outside = Table.numbers().inFragmentsOf(10).create(dataset, 20);
        create("(x) USING ZONEMAP");
        new OutsideWriter(dataset, Table.numbers()).append(20, 120);
        try (Dataset early = Datasets.open(dataset);
                Hold hold = cluster.hold("worker.commit.written")) {
            CompletableFuture<Answer> answer =
                    cluster.submit("OPTIMIZE " + table + " WITH (target_rows_per_fragment = 100)");
            hold.awaitReached();
            assertThatThrownBy(() -> outside.extendIndex(early, "i", "x", 2)).hasMessageContaining("conflict");
            hold.release();
            assertSucceeded(answer.get());
        }
    }

    @Test
    void aPolicyWaitsForAnotherProgramsBackfill() throws Exception {
        Table.numbers().inFragmentsOf(10).create(dataset, 200).delete("id = 0");
        try (Dataset backfilling = Datasets.open(dataset)) {
            Runnable commit = OutsideWriter.beginBackfill(backfilling, Column.bigint("z", row -> -row));
            sql.run("ALTER TABLE " + table + " SET UPKEEP ('compact'='true', 'retain'='0s') FORCE");
            Waiting.forThe("policy to give way")
                    .until(() -> jobs.all().stream()
                                    .filter(job -> job.cells().toString().contains("is writing data files"))
                                    .map(job -> job.get("Operation"))
                                    .distinct()
                                    .count()
                            == 2);
            commit.run();
            assertThat(ids("z = -7")).containsExactly("7");
        } finally {
            sql.run("ALTER TABLE " + table + " UNSET UPKEEP");
        }
    }

    @Test
    void theSpaceOfADroppedColumnIsReclaimed() throws Exception {
        SHAPE.inFragmentsOf(5000).create(dataset, 5000).dropColumn("v");
        long before = state().number("DATA_BYTES");

        assertThat(sql.row("OPTIMIZE " + table).number("fragments_removed")).isEqualTo(1);

        assertThat(state().number("DATA_BYTES")).isLessThan(before - 5000 * 8 * Float.BYTES / 2);
        assertThat(ids("t = 'word3' AND id < 20")).containsExactly("3", "10", "17");
        assertThat(sql.row("OPTIMIZE " + table + " FULL").number("fragments_removed"))
                .isZero();
    }

    @Test
    void theTablesOwnConfigSizesItsFragmentsUnlessTheStatementDoes() throws Exception {
        Table.numbers().inFragmentsOf(10).create(dataset, 200);
        try (Dataset latest = Datasets.open(dataset);
                Transaction change = new Transaction(
                        latest.version(),
                        UpdateConfig.builder()
                                .configUpdates(UpdateMap.builder()
                                        .updates(Map.of("lance.compaction.target_rows_per_fragment", "50"))
                                        .build())
                                .build())) {
            new CommitBuilder(latest).execute(change).close();
        }

        assertThat(sql.row("OPTIMIZE " + table).number("fragments_added")).isEqualTo(4);
        assertThat(sql.row("OPTIMIZE " + table + " WITH (target_rows_per_fragment = 100)")
                        .number("fragments_added"))
                .isEqualTo(2);
    }

    @Test
    void aLargeFragmentWaitsForItsTierUnlessFullIsAskedFor() throws Exception {
        Table wide = Table.of(Column.bigint("id", row -> row), Column.vector("v", 1024));
        wide.inFragmentsOf(5000).create(dataset, 5000);
        new OutsideWriter(dataset, wide.inFragmentsOf(10)).append(5000, 5050);

        assertThat(sql.row("OPTIMIZE " + table).number("fragments_removed")).isEqualTo(5);
        assertThat(sql.row("OPTIMIZE " + table + " FULL").number("fragments_removed"))
                .isEqualTo(2);
        assertThat(ids("true")).hasSize(5050);
    }

    @Test
    void aLargeJobGoesOnInRounds() throws Exception {
        Table.numbers().inFragmentsOf(1).create(dataset, 132);
        assertThat(sql.row("OPTIMIZE " + table + " WITH (target_rows_per_fragment = 2)")
                        .number("fragments_added"))
                .isEqualTo(66);
        assertThat(jobs.all()).extracting(job -> job.get("State")).containsExactly("COMMITTED", "COMMITTED");
        assertThat(ids("true")).hasSize(132);
    }

    @Test
    void aDroppedRowIsCaughtBeforeTheCommit() throws Exception {
        Table.numbers().inFragmentsOf(100).create(dataset, 200);
        Storage storage = new LocalStorage(dataset);
        try (BufferAllocator allocator = new RootAllocator()) {
            Compactor faulty = new Compactor(allocator, (scratch, rows) -> {
                scratch.delete("id = 199");
                Compactor.mergeWithLance(scratch, rows);
            });
            assertThatThrownBy(() -> faulty.rewrite(
                            storage,
                            new Versions(storage).latest(),
                            new TRewrite(UUID.randomUUID().toString(), List.of(0, 1), 2),
                            new Progress("")))
                    .hasMessageContaining("differ from the table's in the number of rows");
        }
    }

    @Test
    void aPolicyReachesANewTableAndAnotherProgramsIndexes() throws Exception {
        Path folder = Files.createDirectory(cluster.warehouse().resolveSibling(table));
        sql.run("CREATE CATALOG %s PROPERTIES ('type'='lance', 'warehouse'='%s')".formatted(table, folder));
        sql.run("ALTER CATALOG " + table + " SET UPKEEP ('compact'='true', 'retain'='0s', 'max_lag'='1s') FORCE");
        try {
            Table.numbers().inFragmentsOf(10).create(dataset, 200).createIndex("a", "x");
            new OutsideWriter(dataset, Table.numbers()).createIndex("b", "y");
            Files.move(dataset, folder.resolve("t.lance"));
            sql.run("REFRESH CATALOG " + table);
            // A vacuum leaves only its guards.
            String state = """
                    SELECT concat(FRAGMENTS, ' ', (SELECT count(*) FROM information_schema.lance_versions
                        WHERE TABLE_CATALOG = '%1$s' AND OPERATION != 'guard'), ' ', STATUS) AS s
                    FROM information_schema.lance_tables WHERE TABLE_CATALOG = '%1$s'
                    """.formatted(table);
            Waiting.forThe("compaction and clean-up")
                    .until(() -> sql.column("s", state).equals(List.of("1 0 ok")));
            new OutsideWriter(folder.resolve("t.lance"), Table.numbers()).append(200, 210);
            Waiting.forThe("refresh").until(() -> sql.column("s", state).equals(List.of("2 0 ok")));
            assertThat(sql.column(
                            "IndexName",
                            "SHOW LANCE INDEX JOBS WHERE CatalogName = '" + table
                                    + "' AND Operation = 'REFRESH' AND State = 'COMMITTED'"))
                    .as("both indexes share a commit")
                    .containsExactly("");
            assertThat(Damage.in(folder.resolve("t.lance"))).isEmpty();
            assertThat(Files.readString(cluster.auditLog()))
                    .contains("SET UPKEEP [compact=true, retain=0s, max_lag=1s] FORCE");
        } finally {
            sql.run("ALTER CATALOG " + table + " UNSET UPKEEP");
            Waiting.forThe("last job")
                    .until(() -> sql.attempt("DROP CATALOG " + table).code() == Answer.OK);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"(x) USING BTREE", "(v) USING ANN"})
    void aBuildThatACompactionOvertakesPlansAgain(String definition) throws Exception {
        OutsideWriter outside = SHAPE.create(dataset, 1000);
        CompletableFuture<Answer> answer;
        try (Hold hold = cluster.hold("worker.stage.built")) {
            answer = cluster.submit("CREATE INDEX i ON " + table + " " + definition);
            hold.awaitReached();
            outside.compact();
        }
        assertSucceeded(answer.get());
        assertThat(jobs.latest().orElseThrow().get("Timeline").replaceAll("[^A-Z,]", ""))
                .isEqualTo(
                        definition.endsWith("ANN")
                                ? "STAGE,TUNE,STAGE,COMMIT,COMMITTED"
                                : "STAGE,STAGE,COMMIT,COMMITTED");
        assertThat(health().get("STATUS")).isEqualTo("fresh");
        assertSound();
        Waiting.forThe("removal of the first build")
                .until(() -> files("_indices").size() == 1);
    }
}
