package io.squire.be.query;

import static io.squire.be.testing.Client.assertStatus;
import static io.squire.be.testing.Client.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.squire.be.engine.Engine;
import io.squire.be.exec.MemoryPool;
import io.squire.be.lance.Datasets;
import io.squire.be.lance.FilterLimits;
import io.squire.be.plan.AccessPath;
import io.squire.be.resident.Residents;
import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import io.squire.be.testing.BackendTestBase;
import io.squire.be.testing.Hold;
import io.squire.be.testing.Outside;
import io.squire.be.testing.Tables;
import io.squire.thrift.TOrdering;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TStatusCode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.WriteParams.WriteMode;

class ScanTest extends BackendTestBase {
    @Test
    void filterOrderOffsetAndLimitApplyInThatOrder() {
        Tables.items(table, 1200);
        TScanRequest request = be.select(table, "s.a b", "x", "x")
                .setFilter("id < 30")
                .setOrder_by(
                        List.of(new TOrdering(column("x"), true, true), new TOrdering(column("s.a b"), false, false)));

        assertThat(be.rows(request.setOffset(3).setLimit(3))).containsExactly("7|NULL|NULL", "0|NULL|NULL", "20|0|0");
        assertThat(be.rows(request.setOffset(29).setLimit(Long.MAX_VALUE))).containsExactly("9|9|9");
        assertThat(be.rows(request.setOffset(Long.MAX_VALUE))).isEmpty();
        assertThat(be.rows(request.setOffset(0).setLimit(0))).isEmpty();
        assertThat(be.rows(be.select(table, "tag").setLimit(1).setOrder_by(request.getOrder_by())))
                .containsExactly("t1");
        assertThat(be.rows(be.select(table).setLimit(3))).containsExactly("", "", "");
        assertThat(be.rows(be.select(table, "id").setOffset(1198))).containsExactly("1198", "1199");
    }

    @Test
    void pagesAreBoundedInRowsAndMakeUpOneSnapshot() {
        Tables.items(table, 2 * Pager.PAGE_ROWS + 1);
        TScanRequest request = be.select(table, "id");
        assertThat(be.rows(request))
                .isEqualTo(IntStream.rangeClosed(0, 2 * Pager.PAGE_ROWS)
                        .mapToObj(Integer::toString)
                        .toList());

        assertThat(be.open(request).getRow_count()).isEqualTo(Pager.PAGE_ROWS);
        Tables.change(table, dataset -> dataset.delete("id > 10"));
        assertThat(be.next(request).getRow_count()).isEqualTo(Pager.PAGE_ROWS);
        assertThat(be.next(request).isLast()).isTrue();
        assertStatus(be.next(request).getStatus(), TStatusCode.NOT_FOUND);
    }

    @Test
    void pagesAreBoundedInBytes() {
        Tables.writer(
                        table,
                        List.of(Tables.field("b", new ArrowType.Binary())),
                        5,
                        (root, row) ->
                                ((VarBinaryVector) root.getVector(0)).setSafe(row, new byte[AccessPath.PAGE_BYTES / 2]))
                .execute()
                .close();
        assertThat(be.pages(be.select(table, "b")))
                .extracting(TScanPage::getRow_count)
                .containsExactly(2, 2, 1);
    }

    @Test
    void onlyWorkingScansTakeATurnAndOpenOnesEndWhenClosedIdleOrLate() throws IOException {
        Tables.items(table, Pager.PAGE_ROWS + 1);
        Storage storage = new LocalStorage(table);
        AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
        AtomicReference<Runnable> duringOpening = new AtomicReference<>(() -> {});
        try (Datasets datasets = new Datasets(Tables.ALLOCATOR, now::get, table.resolveSibling("views"), 1, 0);
                Engine engine = new Engine(
                        Tables.ALLOCATOR, new Engine.Limits(1 << 26, table.resolveSibling("spill"), 0, bytes -> true));
                Scans scans = new Scans(
                        new Sources(datasets, Residents.none(), engine, location -> {
                            duringOpening.getAndSet(() -> {}).run();
                            return storage;
                        }),
                        now::get,
                        new ScanLimits(1, Duration.ZERO, Duration.ofMinutes(1), MemoryPool.of(1 << 20, 1 << 20)))) {
            List<Throwable> refusals = new ArrayList<>();
            duringOpening.set(() -> refusals.add(catchThrowable(() -> scans.open(be.select(table, "id")))));
            scans.open(be.select(table, "id").setScan_id("closed"));
            assertThat(refusals.get(0)).hasMessageContaining("lance_max_open_scans");

            for (int stalled = 0; stalled < 64; stalled++) {
                scans.open(be.select(table, "id").setDeadline_ms(1000));
            }
            assertThat(scans.open(be.select(table, "id").setLimit(1)).isLast()).isTrue();
            scans.close("closed");
            assertThat(scans.openCount()).isEqualTo(64);

            scans.open(be.select(table, "id"));
            now.set(Instant.ofEpochSecond(1));
            Hold.until(() -> scans.openCount() == 1);
            now.set(Instant.ofEpochSecond(62));
            Hold.until(() -> scans.openCount() == 0);

            scans.close("early");
            assertThatThrownBy(() -> scans.open(be.select(table, "id").setScan_id("early")))
                    .hasMessageContaining("cancelled");
        }
    }

    @Test
    void aChangedSchemaIsStaleBeforeTheFirstRow() {
        Tables.items(table, 10);
        TScanRequest planned = be.select(table, "id");
        Tables.append(table, 10, 1);
        assertThat(be.rows(planned)).hasSize(11);
        Tables.change(table, dataset -> dataset.dropColumns(List.of("tag")));

        assertStatus(be.open(planned).getStatus(), TStatusCode.STALE_SNAPSHOT);
    }

    @Test
    void aRecreatedDatasetIsNotAnsweredFromTheOldOnesCaches() {
        for (int firstId : List.of(0, 1000, 40)) {
            Tables.delete(table);
            Tables.items(table, firstId, 100, WriteMode.CREATE)
                    .enableStableRowIds(true)
                    .execute()
                    .close();
            Outside.createIndex(table, "i", "id");

            assertThat(be.count(table, "id < 50")).isEqualTo(Math.max(0, 50 - firstId));
            assertThat(be.rows(be.select(table, "id").setFilter("id = " + (firstId + 5))))
                    .containsExactly("" + (firstId + 5));
        }
    }

    @ParameterizedTest
    @CsvSource({"BTREE,x", "BITMAP,x", "BTREE,d"})
    void anIndexNeverChangesTheAnswer(String kind, String column) {
        Path plain = warehouse.resolve("plain.lance");
        double[] odd = {-0.0, 0.0, 1, 2, 3, Double.NaN, Double.NEGATIVE_INFINITY, 4};
        for (Path path : List.of(table, plain)) {
            Tables.writer(
                            path,
                            List.of(
                                    Tables.field("id", Tables.INT),
                                    Tables.field("x", Tables.INT),
                                    Tables.field("d", new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE))),
                            45,
                            (root, row) -> {
                                ((IntVector) root.getVector(0)).setSafe(row, row);
                                if (row % 9 < odd.length) {
                                    ((IntVector) root.getVector(1)).setSafe(row, row % 5);
                                    ((Float8Vector) root.getVector(2)).setSafe(row, odd[row % 9]);
                                }
                            })
                    .maxRowsPerFile(20)
                    .execute()
                    .close();
        }
        be.commit(be.create(table, "i", column, kind));
        TScanRequest indexed = be.select(table, "id");
        TScanRequest scanned = be.select(plain, "id");
        SplittableRandom random = new SplittableRandom(7);
        for (int i = 0; i < 300; i++) {
            String filter = predicate(random, column, i % 4);
            assertThat(be.rows(indexed.setFilter(filter)))
                    .as(filter)
                    .containsExactlyInAnyOrderElementsOf(be.rows(scanned.setFilter(filter)));
        }
    }

    @Test
    void aBadQueryIsExplainedWithoutLancesSourcePaths() {
        Tables.items(table, 10);
        assertStatus(be.open(be.select(table, "nope")).getStatus(), TStatusCode.INVALID_ARGUMENT, "nope");
        assertStatus(
                be.open(be.select(table, "id").setFilter("id = 'a'")).getStatus(),
                TStatusCode.INVALID_ARGUMENT,
                "Int32");
        assertStatus(
                be.open(be.select(table, "id").setFilter("nope = 1").setExplain(true))
                        .getStatus(),
                TStatusCode.INVALID_ARGUMENT,
                "nope");
        assertStatus(
                be.open(be.select(table, "id").setOrder_by(List.of(new TOrdering(column("v"), true, true))))
                        .getStatus(),
                TStatusCode.INVALID_ARGUMENT,
                "Cannot order");
    }

    @ParameterizedTest
    @ValueSource(strings = {" OR id > %d", " AND tag <> 'or %d'", " + id"})
    void theDeepestAllowedFilterRunsAndADeeperOneIsRefused(String link) {
        Tables.items(table, 10);
        be.commit(be.create(table, "i", "id", "BTREE"));
        String deepest = "99 >= id"
                + IntStream.range(0, FilterLimits.MAX_OPERATORS)
                        .mapToObj(link::formatted)
                        .collect(Collectors.joining());

        assertThat(be.count(table, deepest)).isPositive();
        assertThat(be.explain(be.select(table, "id").setFilter(deepest))).contains("Filter");
        assertStatus(
                be.open(be.select(table, "id").setFilter(deepest + link.formatted(0)))
                        .getStatus(),
                TStatusCode.INVALID_ARGUMENT,
                "IN (...)");
        assertThat(be.count(table, "id IN (1" + ", -1".repeat(2000) + ")")).isEqualTo(1);
    }

    private static String predicate(SplittableRandom random, String column, int depth) {
        Supplier<String> value = () -> random.nextInt(8) == 0 ? "NULL" : Integer.toString(random.nextInt(5));
        String not = random.nextBoolean() ? " NOT" : "";
        return switch (depth == 0 ? random.nextInt(6) : 6 + random.nextInt(3)) {
            case 0 -> column + " IS" + not + " NULL";
            case 1 -> column + not + " IN (" + value.get() + ", " + value.get() + ")";
            case 2 -> column + not + " BETWEEN " + value.get() + " AND " + value.get();
            case 6 -> "NOT (" + predicate(random, column, depth - 1) + ")";
            case 7 -> "(" + predicate(random, column, depth - 1) + " AND " + predicate(random, column, depth - 1) + ")";
            case 8 -> "(" + predicate(random, column, depth - 1) + " OR " + predicate(random, column, depth - 1) + ")";
            default ->
                column + " " + List.of("=", "!=", "<", "<=", ">", ">=").get(random.nextInt(6)) + " " + value.get();
        };
    }
}
