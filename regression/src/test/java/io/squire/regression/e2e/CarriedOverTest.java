package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.squire.regression.lancedb.LanceDbTable;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
}
