package io.squire.regression.search;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Sql;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Column;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import io.squire.regression.stub.Hang;
import io.squire.thrift.TListResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.lance.Dataset;
import org.lance.schema.ColumnAlteration;
import org.lance.schema.SqlExpressions;

/** Other programs change tables and warehouses, and nobody says REFRESH. */
class FreshnessTest extends SearchRig {
    private static final int ROWS = 3;

    @Test
    void everyResultIsOneRealVersionWhileColumnsChangeAndTheDatasetIsRecreated() throws Exception {
        Set<String> real = ConcurrentHashMap.newKeySet();
        Set<String> seen = ConcurrentHashMap.newKeySet();
        AtomicBoolean writing = new AtomicBoolean(true);
        List<FutureTask<Boolean>> readers = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            readers.add(new FutureTask<>(() -> readWhile(writing, seen)));
            new Thread(readers.get(i)).start();
        }
        try {
            for (int round = 1; round <= 4; round++) {
                long base = 100L * round;
                String a = "a:BIGINT=" + base;
                if (round > 1) {
                    MoreFiles.deleteRecursively(dataset, RecursiveDeleteOption.ALLOW_INSECURE);
                }
                Table.of(Column.bigint("a", row -> base), Column.text("b", row -> "b" + base))
                        .create(dataset, ROWS);
                expect(real, a + " b:TEXT=b" + base);
                change(latest -> latest.addColumns(
                        new SqlExpressions.Builder()
                                .withExpression("c", "a + 1")
                                .build(),
                        Optional.empty()));
                expect(real, a + " b:TEXT=b" + base + " c:BIGINT=" + (base + 1));
                change(latest -> latest.dropColumns(List.of("b")));
                expect(real, a + " c:BIGINT=" + (base + 1));
                change(latest -> latest.alterColumns(
                        List.of(new ColumnAlteration.Builder("c").rename("b").build())));
                expect(real, a + " b:BIGINT=" + (base + 1));
                // Lance's Java API ignores a cast to a numeric type, so this writer overwrites.
                new OutsideWriter(dataset, Table.of(Column.bigint("a", row -> base), Column.real("b", row -> base + 1)))
                        .overwrite(0, ROWS);
                expect(real, a + " b:DOUBLE=" + (base + 1));
            }
        } finally {
            writing.set(false);
        }
        for (FutureTask<Boolean> reader : readers) {
            reader.get();
        }
        assertThat(seen).hasSizeGreaterThan(1).isSubsetOf(real);
    }

    @Test
    void aRecreatedDatasetWithTheSameVersionNumberUsesNothingOfTheOld() throws Exception {
        OutsideWriter old = Table.numbers().withStableRowIds().create(dataset, 200);
        old.createIndex("i", "x");
        assertThat(ids("t WHERE x < 30")).hasSize(30);

        old.recreate(Table.numbers().withStableRowIds(), 500, 520).createIndex("i", "x");
        assertThat(ids("t WHERE x < 30")).isEmpty();
        assertThat(ids("t WHERE x = 505")).containsExactly("505");

        old.recreate(Table.numbers().with(Column.text("extra", row -> "new")), 20, 40)
                .createIndex("i", "x");
        assertThat(sql.column("extra", "SELECT * FROM t WHERE x < 30"))
                .hasSize(10)
                .containsOnly("new");
        assertThat(sql.column("Field", "DESC t")).contains("extra");
    }

    @Test
    void aNameThatIsPointedElsewhereOrDeregisteredIsNotReadFromItsOldPlace() throws Exception {
        Table.numbers().create(warehouse.resolve("blue.lance"), 1);
        Table.numbers().create(warehouse.resolve("green.lance"), 2);
        Files.createSymbolicLink(dataset, Path.of("blue.lance"));
        assertThat(ids("t")).hasSize(1);

        Files.delete(dataset);
        Files.createSymbolicLink(dataset, Path.of("green.lance"));
        assertThat(ids("t")).hasSize(2);

        Files.createFile(dataset.resolve(".lance-deregistered"));
        assertRefused("SELECT id FROM t", 1051, "Unknown table");
    }

    @Test
    void aThousandChangesCostAtMostOneReloadAnInterval() throws Exception {
        AtomicInteger checks = new AtomicInteger();
        AtomicInteger reloads = new AtomicInteger();
        stub.on(LIST, exchange -> {
            TListResult result = (TListResult) exchange.forward();
            checks.incrementAndGet();
            reloads.addAndGet(result.isSetNamespaces() ? 1 : 0);
            return result;
        });
        checkListingsEvery(1);
        long start = System.currentTimeMillis();
        for (int i = 0; i < 1000; i++) {
            Files.createDirectories(warehouse.resolve("t" + i + ".lance/_versions"));
            if (i % 10 == 0) {
                sql.run("SHOW TABLES");
            }
        }
        Waiting.forThe("listing to catch up")
                .until(() -> sql.rows("SHOW TABLES").size() == 1000);
        long intervals = (System.currentTimeMillis() - start) / 1000 + 1;
        assertThat(reloads.get()).isPositive();
        assertThat(checks.get()).isLessThanOrEqualTo((int) intervals);

        int checked = checks.get();
        int reloaded = reloads.get();
        Waiting.forThe("next check").until(() -> sql.rows("SHOW TABLES").size() == 1000 && checks.get() > checked);
        assertThat(reloads).hasValue(reloaded);
    }

    @Test
    void aNameThatTheCachedListingLacksIsLookedUpInStorage() throws Exception {
        assertThat(sql.rows("SHOW TABLES")).isEmpty();
        Table.numbers().create(dataset, 1);
        Table.numbers().create(warehouse.resolve("late/u.lance"), 2);

        assertThat(ids("t")).hasSize(1);
        assertThat(ids("late.u")).hasSize(2);
        assertThat(sql.column(
                        "COLUMN_NAME", "SELECT COLUMN_NAME FROM information_schema.columns WHERE TABLE_NAME = 't'"))
                .containsExactly("id", "x", "y");
        assertThat(sql.rows("SHOW TABLES FROM late")).hasSize(1);
        assertThat(sql.rows("SHOW TABLES")).isEmpty();
        sql.run("REFRESH CATALOG " + catalog);
        assertThat(sql.rows("SHOW TABLES")).hasSize(1);
    }

    @Test
    void aSlowLoadCannotPutAnOldListingBack() throws Exception {
        try (Sql slow = connect(nodes.frontend)) {
            CompletableFuture<Answer> late;
            try (Hang hang = new Hang(exchange -> null)) {
                stub.on(LIST, exchange -> {
                    Object old = exchange.forward();
                    hang.answer(exchange);
                    return old;
                });
                late = CompletableFuture.supplyAsync(
                        () -> slow.attempt("SHOW TABLES"), work -> new Thread(work).start());
                hang.awaitCalls(1);
                stub.reset();
                Table.numbers().create(dataset, 1);
                sql.run("REFRESH CATALOG " + catalog);
                assertThat(sql.rows("SHOW TABLES")).hasSize(1);
            }
            assertThat(late.join().code()).isEqualTo(Answer.OK);
            assertThat(sql.rows("SHOW TABLES")).hasSize(1);
            assertThat(stub.calls(LIST)).isEqualTo(1);
        }
    }

    @Test
    void noNameReachesOutsideItsWarehouse() throws Exception {
        String neighbour = catalog + "-private";
        Path secret = warehouse.resolveSibling(neighbour).resolve("secret.lance");
        Table.numbers().create(secret, 1);
        Table.numbers().create(warehouse.resolve("inner/t.lance"), 1);
        Files.createSymbolicLink(warehouse.resolve("linked.lance"), secret);
        Files.createSymbolicLink(warehouse.resolve("door"), secret.getParent());
        Files.createSymbolicLink(warehouse.resolve("up"), Path.of(".."));

        assertThat(sql.rows("SHOW TABLES")).isEmpty();
        assertThat(sql.column("Database", "SHOW DATABASES"))
                .containsExactlyInAnyOrder("default", "inner")
                .hasSize(2);
        String relative = "../" + neighbour;
        String absolute = secret.getParent().toString();
        for (String statement : List.of("SELECT * FROM %s", "DESC %s", "CREATE INDEX i ON %s (x) USING BTREE")) {
            for (String table :
                    List.of("linked", relative + "/secret", absolute + "/secret", "door/secret", "inner/t", "..")) {
                assertRefused(statement.formatted("`" + table + "`"), 1051, "Unknown table");
            }
            for (String database : List.of("door", "up." + neighbour, relative, absolute, "\\.\\.." + neighbour)) {
                assertRefused(statement.formatted("`" + database + "`.secret"), 1049, "Unknown database");
            }
        }
        assertRefused(
                "SELECT * FROM `inner`.t@branch('name'='../../../" + relative + "/secret.lance')", 1105, "no branch");
    }

    private void change(Consumer<Dataset> change) {
        try (Dataset latest = Datasets.open(dataset)) {
            change.accept(latest);
        }
    }

    private void expect(Set<String> real, String row) throws SQLException {
        String version = Collections.nCopies(ROWS, row).toString();
        real.add(version);
        assertThat(read(sql)).isEqualTo(version);
    }

    private boolean readWhile(AtomicBoolean writing, Set<String> seen) throws SQLException {
        try (Sql reader = connect(nodes.frontend)) {
            while (writing.get()) {
                try {
                    seen.add(read(reader));
                } catch (SQLException e) {
                    // There are moments without a dataset, or with half of one.
                    assertThat(e.getErrorCode()).as(e.getMessage()).isIn(1051, 1105);
                }
            }
        }
        return true;
    }

    /** Every value, with the name and type that the header gives it. */
    private static String read(Sql reader) throws SQLException {
        try (java.sql.Statement statement = reader.connection().createStatement();
                ResultSet result = statement.executeQuery("SELECT * FROM t")) {
            ResultSetMetaData header = result.getMetaData();
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                List<String> cells = new ArrayList<>();
                for (int i = 1; i <= header.getColumnCount(); i++) {
                    String type = result.getObject(i) instanceof String ? "TEXT" : header.getColumnTypeName(i);
                    cells.add(header.getColumnLabel(i) + ":" + type + "="
                            + result.getString(i).replaceAll("\\.0$", ""));
                }
                rows.add(String.join(" ", cells));
            }
            return rows.toString();
        }
    }
}
