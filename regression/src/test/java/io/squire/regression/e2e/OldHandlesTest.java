package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.data.Datasets;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import io.squire.regression.lancedb.LanceDbException;
import io.squire.regression.lancedb.LanceDbTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An application's LanceDB handle stays open while Squire compacts and cleans up behind it. */
class OldHandlesTest extends BesideLanceDbTest {
    private static List<Map<String, ?>> batch(int from, int to) {
        return rows(from, to, id -> Map.of("id", id, "x", id));
    }

    /** Three fragments of three rows, and the handle that wrote the last two. */
    private LanceDbTable application(boolean stableRowIds) {
        LanceDbTable handle = lanceDb.create(dataset, "id int64, x int64", stableRowIds, batch(0, 3))
                .openHandle();
        handle.append(batch(3, 6));
        handle.append(batch(6, 9));
        return handle;
    }

    private void vacuum() throws SQLException {
        sql.run("VACUUM " + table + " RETAIN 0 HOURS FORCE");
    }

    private Path hint() {
        return dataset.resolve("_versions/latest_version_hint.json");
    }

    private void cleanUpWithLance() {
        new OutsideWriter(dataset, Table.numbers()).cleanUp();
    }

    private void assertAppendIsKept(LanceDbTable handle) throws SQLException {
        handle.append(batch(9, 11));
        assertThat(ids("id > 7")).containsExactly("8", "9", "10");
        assertThat(lanceDb.open(dataset).openHandle().count("true")).isEqualTo(11);
    }

    @Test
    void anAppendAfterACompactionAndAVacuumIsKept() throws SQLException {
        LanceDbTable handle = application(false);
        sql.run("OPTIMIZE " + table);
        vacuum();
        assertAppendIsKept(handle);
    }

    @Test
    void anAppendAfterACompactionAndLancesOwnCleanUpIsKept() throws SQLException {
        LanceDbTable handle = application(false);
        sql.run("OPTIMIZE " + table);
        assertThat(hint()).hasContent("{\"version\":5}");
        cleanUpWithLance();
        assertAppendIsKept(handle);
    }

    @Test
    void theFirstLookRepairsAHintThatTheLastReleaseLeftStale() throws SQLException, IOException {
        LanceDbTable handle = application(false);
        sql.run("OPTIMIZE " + table);
        cleanUpWithLance();
        Files.writeString(hint(), "{\"version\":3}");
        sql.run("DESC " + table);
        assertAppendIsKept(handle);
    }

    @Test
    void aVacuumRepairsAHintThatACrashedWriterLeftStale() throws SQLException, IOException {
        LanceDbTable handle = application(false);
        LanceDbTable other = handle.openHandle();
        other.delete("id < 0");
        other.delete("id < 0");
        Files.writeString(hint(), "{\"version\":3}");
        vacuum();
        assertAppendIsKept(handle);
    }

    /** Acknowledged, or refused with an error. */
    private static boolean succeeds(Runnable write) {
        try {
            write.run();
            return true;
        } catch (LanceDbException e) {
            return false;
        }
    }

    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false"})
    void aDeleteAndAnUpdateFromATaggedVersionAreApplied(boolean stableRowIds, boolean branch) throws SQLException {
        LanceDbTable deleter = application(stableRowIds);
        LanceDbTable updater = deleter.openHandle();
        deleter.tag("kept", branch);
        sql.run("OPTIMIZE " + table);
        deleter.openHandle().append(batch(9, 10));
        vacuum();

        deleter.delete("id = 1");
        updater.update("id = 4", Map.of("x", "-4"));

        assertThat(sql.column("x", "SELECT x FROM " + table + " WHERE id < 6 ORDER BY id"))
                .containsExactly("0", "2", "3", "-4", "5");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDeleteBringsBackNoRowThatAnotherHandleDeleted(boolean stableRowIds) throws SQLException {
        LanceDbTable handle = application(stableRowIds);
        LanceDbTable other = handle.openHandle();
        other.delete("id = 4");
        other.delete("id = 7");
        vacuum();

        handle.delete("id = 3");

        assertThat(ids("id > 1")).containsExactly("2", "5", "6", "8");
    }

    @Test
    void aDeleteUndoesNoUpdateInPlace() throws SQLException {
        LanceDbTable handle = lanceDb.create(dataset, "id int64, x int64, y int64", false, batch(0, 3))
                .openHandle();
        LanceDbTable other = handle.openHandle();
        other.upsert(List.of(Map.of("id", 1, "y", 7)));
        other.append(batch(3, 4));
        vacuum();

        handle.delete("id = 0");

        assertThat(ids("y = 7")).containsExactly("1");
    }

    @Test
    void aNewIndexHoldsNoValueThatWasReplacedInPlace() throws SQLException {
        LanceDbTable handle = lanceDb.create(dataset, "id int64, x int64, y int64", false, batch(0, 3))
                .openHandle();
        LanceDbTable other = handle.openHandle();
        other.upsert(List.of(Map.of("id", 1, "x", 7)));
        other.append(batch(3, 4));
        vacuum();

        handle.createIndex("i", "x", "btree", Map.of());

        assertThat(handle.openHandle().ids("x = 7")).containsExactly(1L);
    }

    @Test
    void aChangeOfColumnsLosesNoColumnThatAnotherHandleAdded() throws SQLException {
        LanceDbTable handle = application(false);
        LanceDbTable other = handle.openHandle();
        other.addColumn("z", "id * 2");
        other.delete("id = 0");
        vacuum();

        assertThat(succeeds(() -> handle.dropColumn("x"))).isFalse();
        assertThat(ids("z = 4")).containsExactly("2");
        handle.append(batch(9, 10));
        assertThat(ids("z IS NULL")).containsExactly("9");
    }

    @ParameterizedTest
    @ValueSource(strings = {"required column", "overwrite"})
    void anAppendThatNoLongerFitsTheColumnsIsRefused(String change) throws SQLException {
        LanceDbTable handle = application(false);
        LanceDbTable other = handle.openHandle();
        if (change.equals("overwrite")) {
            lanceDb.create(dataset, "id int64, x utf8", false, rows(0, 9, id -> Map.of("id", id, "x", "text")));
        } else {
            other.addColumn("z", "1");
        }
        // The second vacuum no longer sees the columns as they were.
        for (int id = 0; id < 2; id++) {
            lanceDb.open(dataset).delete("id = " + id);
            vacuum();
        }
        assertThat(versions()).contains("4").doesNotContain("3", "5");
        assertThat(succeeds(() -> handle.append(batch(9, 10)))).isFalse();
        assertThat(lanceDb.open(dataset).query(Map.of("limit", 20))).hasSize(7);
    }

    @Test
    void anOverwriteWithTheSameColumnsIsRemovedLikeAnyVersion() throws SQLException {
        LanceDbTable handle = application(false);
        lanceDb.create(dataset, "id int64, x int64", false, batch(0, 9));
        vacuum();
        lanceDb.open(dataset).delete("id < 0");
        vacuum();
        assertThat(versions()).doesNotContain("4");
        assertAppendIsKept(handle);
    }

    private List<String> versions() throws SQLException {
        return sql.column(
                "VERSION",
                "SELECT VERSION FROM information_schema.lance_versions WHERE TABLE_NAME = '"
                        + dataset.getFileName().toString().replace(".lance", "") + "'");
    }

    @ParameterizedTest
    @CsvSource({"true, false", "true, true", "false, false"})
    void aDropOfAnIndexThatACompactionRebuiltIsAppliedOrRefused(boolean stableRowIds, boolean cleaned)
            throws SQLException {
        LanceDbTable handle = application(stableRowIds);
        handle.createIndex("i", "x", "btree", Map.of());
        sql.run("OPTIMIZE " + table);
        if (cleaned) {
            handle.openHandle().append(batch(9, 10));
            vacuum();
        }

        boolean dropped = succeeds(() -> handle.call("dropIndex", "i"));

        assertThat(Datasets.indexNames(dataset)).hasSize(dropped ? 0 : 1);
    }
}
