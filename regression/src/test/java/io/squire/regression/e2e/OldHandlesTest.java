package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import io.squire.regression.lancedb.LanceDbTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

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
}
