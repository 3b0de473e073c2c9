package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import io.squire.regression.data.Column;
import io.squire.regression.lancedb.LanceDbTable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What LanceDB wrote comes through a compaction and a vacuum exactly, or is left alone. */
class CarriedOverTest extends BesideLanceDbTest {
    @ParameterizedTest
    @CsvSource({
        "plain, 2.0, true",
        "plain, 2.1, true",
        "plain, 2.2, true",
        "nothing, 2.1, true",
        "dictionary, 2.0, false",
        "dictionary, 2.2, false",
        "blob, 2.0, false",
        "blob, 2.1, false"
    })
    void everyValueStays(String kind, String format, boolean compacts) throws Exception {
        LanceDbTable written = lanceDb.createVaried(dataset, kind, format, format.equals("2.1"));
        written.delete("id = 13");
        JsonNode before = written.spelled();

        assertThat(sql.row("OPTIMIZE " + table).number("fragments_removed")).isEqualTo(compacts ? 3 : 0);
        assertThat(warnings().toString().contains("is not compacted, because")).isEqualTo(!compacts);
        sql.run("VACUUM " + table + " RETAIN 0 HOURS FORCE");

        assertThat(before.size()).isEqualTo(35);
        assertThat(written.spelled().equals(before)).as("the same values").isTrue();
    }

    @Test
    void stableRowIdsStay() throws Exception {
        LanceDbTable written =
                lanceDb.create(dataset, "id int64, x int32", true, rows(0, 20, id -> Map.of("id", id, "x", id)));
        written.append(rows(20, 30, id -> Map.of("id", id, "x", id)));
        written.update("id = 3", Map.of("x", "-3"));
        Map<String, ?> withIds = Map.of("select", List.of("id", "x", "_rowid"));
        List<JsonNode> before = written.query(withIds);

        assertThat(sql.row("OPTIMIZE " + table).number("fragments_removed")).isEqualTo(3);

        assertThat(written.query(withIds))
                .allMatch(row -> row.has("_rowid"))
                .containsExactlyInAnyOrderElementsOf(before);
    }

    private static Map<String, ?> withVector(int id) {
        return Map.of("id", id, "v", Column.vectorAt(id, 8));
    }

    @ParameterizedTest
    @CsvSource({"squire, id < 100", "lancedb, id < 100", "lancedb, ''"})
    void anIndexWithTooFewVectorsToTrainKeepsItsTraining(String builder, String deleted) throws Exception {
        LanceDbTable written =
                lanceDb.create(dataset, "id int64, v vector(8)", false, rows(0, 300, CarriedOverTest::withVector));
        if (builder.equals("squire")) {
            create("(v) USING ANN PROPERTIES ('index_type'='IVF_PQ')");
        } else {
            written.createIndex("i", "v", "ivfPq", Map.of("numPartitions", 2, "numSubVectors", 4));
        }
        if (deleted.isEmpty()) {
            written.upsert(rows(
                    0, 100, id -> Maps.asMap(Set.of("id", "v"), column -> column.equals("id") ? id : null)));
        } else {
            written.delete(deleted);
        }

        assertThat(sql.row("OPTIMIZE " + table).number("fragments_removed")).isPositive();

        assertThat(health().get("STATUS")).isEqualTo("fresh");
        assertThat(written.call("indexStats", "i").path("numUnindexedRows").asInt(-1))
                .isZero();
        assertThat(written.query(Map.of("vector", Column.vectorAt(250, 8), "column", "v", "limit", 1)))
                .extracting(hit -> hit.path("id").asInt())
                .containsExactly(250);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theOldestFileFormatIsIndexedQueriedAndVacuumed(boolean stableRowIds) throws Exception {
        LanceDbTable written = lanceDb.create(
                dataset, "id int64, v vector(8)", stableRowIds, "legacy", rows(0, 20, CarriedOverTest::withVector));
        written.delete("id = 18");
        sql.run("CREATE INDEX ON " + table + " (id)");
        sql.run("CREATE INDEX ON " + table + " (v) USING ANN PROPERTIES ('index_type'='IVF_FLAT')");
        sql.run("VACUUM " + table + " RETAIN 0 HOURS FORCE");

        assertThat(sql.column("id", "SELECT id FROM " + table + " WHERE id >= 16"))
                .containsExactly("16", "17", "19");
        assertThat(written.ids("id >= 16")).containsExactly(16L, 17L, 19L);
    }

    /** In that format the manifest's own file holds a column's dictionary. */
    @Test
    void aGuardKeepsADictionaryOfTheOldestFileFormat() throws Exception {
        LanceDbTable written = lanceDb.createVaried(dataset, "labels", "legacy", false);
        JsonNode before = written.spelled();

        assertThat(sql.row("VACUUM " + table + " RETAIN 0 HOURS FORCE").number("old_versions"))
                .isEqualTo(2);

        assertThat(written.openHandle().spelled()).isEqualTo(before);
    }
}
