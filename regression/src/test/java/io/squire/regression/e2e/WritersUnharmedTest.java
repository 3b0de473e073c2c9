package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.Answer;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import io.squire.regression.lancedb.LanceDbTable;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.index.IndexType;

/** Another program's statements stay right on a table that Squire has indexed, and Squire's on what that program wrote. */
class WritersUnharmedTest extends BesideLanceDbTest {
    @ParameterizedTest
    @ValueSource(strings = {"BTREE", "BITMAP"})
    void aWriterNeverDeletesARowByItsOldValue(String type) throws Exception {
        LanceDbTable writer = numbers();
        create("(x) USING " + type);
        writer.append(rows(400, 410, id -> Map.of("id", id, "x", id)));
        sql.run(build());
        assertUpdateIsSeen(writer);
    }

    @ParameterizedTest
    @CsvSource({"BTREE, false", "BITMAP, false", "BTREE, true"})
    void anIndexInSeveralSegmentsIsReportedAndMended(String type, boolean unasked) throws Exception {
        LanceDbTable writer = numbers();
        new OutsideWriter(dataset, Table.numbers()).createIndexInSegments("i", "x", IndexType.valueOf(type));
        assertThat(health().cells()).containsEntry("STATUS", "failing").containsEntry("UNINDEXED_ROWS", "0");
        assertThat(health().get("DETAIL")).contains("several segments");

        sql.run(unasked ? alter("'max_lag'='1s'") : build());
        assertThat(awaitStatus("fresh").get("SEGMENTS")).isEqualTo("1");
        sql.run(alter("'max_lag'=''"));
        assertUpdateIsSeen(writer);
    }

    @ParameterizedTest
    @ValueSource(strings = {"BTREE", "BITMAP", "ZONEMAP", "BLOOM_FILTER"})
    void aLimitCountsOnlyRowsThatPassTheWholeFilter(String type) throws Exception {
        lanceDb.create(
                dataset, "id int64, k int64, f int64", false, rows(0, 6, id -> Map.of("id", id, "k", 1, "f", id % 2)));
        create("(k) USING " + type);
        String query = "SELECT id FROM " + table + " WHERE k = 1 AND f = 1 LIMIT 1";
        assertThat(plan(query)).contains("index=i");
        assertThat(sql.column("id", query)).containsExactly("1");
        assertThat(sql.column("id", query + " OFFSET 2")).containsExactly("5");
    }

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, false"})
    void aValueThatWasNullIsFoundAfterAnUpdateAndAnOptimize(boolean stableRowIds, boolean wholeRow) throws Exception {
        LanceDbTable writer = lanceDb.create(
                dataset,
                "id int64, x int64, y int64, tags list(utf8), z int64",
                stableRowIds,
                rows(
                        0,
                        100,
                        id -> id < 2 ? Map.of("id", id) : Map.of("id", id, "x", 1, "y", 1, "tags", List.of("old"))));
        create("(tags) USING LABEL_LIST");
        sql.run("CREATE INDEX x ON " + table + " (x) USING BTREE");
        sql.run("CREATE INDEX y ON " + table + " (y) USING BITMAP");
        assertThat(plan("SELECT id FROM " + table + " WHERE array_contains(tags, 'new')"))
                .contains("index=i");
        Map<String, Object> row = new HashMap<>(Map.of("id", 0, "x", 7, "y", 7, "tags", List.of("new")));
        row.putAll(wholeRow ? Map.of("z", 0) : Map.of());
        writer.upsert(List.of(row));
        writer.optimize();
        for (String condition : List.of("x = 7", "y = 7", "array_contains(tags, 'new')")) {
            assertThat(ids(condition)).as(condition).containsExactly("0");
        }
        sql.run(build());
        assertThat(writer.ids("array_contains(tags, 'new')")).containsExactly(0L);
    }

    @Test
    void rowsInAWriteAheadLogAreNeverSilentlyLeftOut() throws Exception {
        LanceDbTable writer =
                lanceDb.create(dataset, "id int64, x int64", false, rows(0, 1000, id -> Map.of("id", id, "x", id)));
        writer.call("alterColumns", List.of(Map.of("path", "id", "nullable", false)));
        writer.call("setUnenforcedPrimaryKey", "id");
        writer.call("setLsmWriteSpec", Map.of("specType", "unsharded"));
        String count = "SELECT count(*) AS n FROM " + table;
        assertThat(sql.row(count).number("n")).isEqualTo(1000);

        writer.upsert(rows(1000, 1010, id -> Map.of("id", id, "x", id)));
        for (String query :
                List.of(count, "SELECT id FROM " + table + " WHERE x = 1005", "SELECT max(x) FROM " + table)) {
            assertThat(sql.attempt(query).message()).contains(table, "MemWAL", "FOR VERSION AS OF");
        }
        assertThat(sql.row(count + " FOR VERSION AS OF " + writer.version()).number("n"))
                .isEqualTo(1000);
    }

    private LanceDbTable numbers() {
        LanceDbTable writer =
                lanceDb.create(dataset, "id int64, x int64", true, rows(0, 300, id -> Map.of("id", id, "x", id)));
        writer.append(rows(300, 400, id -> Map.of("id", id, "x", id)));
        return writer;
    }

    private void assertUpdateIsSeen(LanceDbTable writer) throws SQLException {
        writer.update("id = 326", Map.of("x", "9999"));
        writer.optimize();
        assertThat(ids("x = 326")).isEmpty();
        assertThat(writer.ids("x = 326")).isEmpty();
        writer.delete("x = 326");
        assertThat(writer.ids("x = 9999")).containsExactly(326L);
        assertThat(ids("x = 9999")).containsExactly("326");
    }

    @ParameterizedTest
    @CsvSource({"NGRAM, s, s LIKE '%oo7%'", "ZONEMAP, x, x = 7", "BLOOM_FILTER, x, x = 7"})
    void theLegacyFormatGetsNoIndexThatBreaksCounts(String type, String column, String filter) throws Exception {
        LanceDbTable written = lanceDb.create(
                dataset,
                "id int64, x int32, s utf8",
                false,
                "legacy",
                rows(0, 10, id -> Map.of("id", id, "x", id, "s", "wool and wood and zoo" + id)));

        Answer answer = sql.attempt("CREATE INDEX i ON %s (%s) USING %s".formatted(table, column, type));

        assertThat(answer.message()).contains("legacy file format", "use BTREE");
        assertThat(written.count(filter)).isEqualTo(1);

        // Release 0.2.0 built it.
        new OutsideWriter(dataset, Table.numbers()).createIndex("i", column, org.lance.index.IndexType.valueOf(type));
        assertThat(sql.column("n", "SELECT count(*) AS n FROM " + table + " WHERE " + filter))
                .containsExactly("1");
        assertThat(plan("SELECT id FROM " + table + " WHERE " + filter)).contains("no index", "legacy file format");
    }

    @Test
    void aLegacyFileWithAReplacedColumnIsRefused() throws Exception {
        LanceDbTable written = lanceDb.create(
                dataset,
                "id int64, x int32, y int32, z int32",
                false,
                "legacy",
                rows(0, 10, id -> Map.of("id", id, "x", id, "y", 10 * id, "z", 100 * id)));
        written.append(List.of(Map.of("id", 10, "x", 10, "y", 100, "z", 1000)));
        written.createIndex("by_id", "id", "btree", Map.of());
        written.upsert(List.of(Map.of("id", 3, "x", 33)));

        assertThat(sql.attempt("SELECT y FROM " + table + " WHERE x = 33").message())
                .contains("partial upsert", "legacy format", "later format");
    }
}
