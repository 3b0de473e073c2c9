package io.squire.regression.e2e;

import static io.squire.regression.lancedb.NestedColumn.list;
import static io.squire.regression.lancedb.NestedColumn.struct;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.lancedb.LanceDbTable;
import io.squire.regression.lancedb.NestedColumn;
import java.sql.SQLException;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Layouts that Lance 7 misreads. A query on one is right or refused, and a compaction changes no value. */
class NestedColumnsTest extends BesideLanceDbTest {
    private static final NestedColumn ID = NestedColumn.of("id", "int32");
    private static final NestedColumn A = NestedColumn.of("a", "int32");
    private static final NestedColumn C = NestedColumn.of("c", "int32");

    private LanceDbTable written;
    private int nextId;

    /** The values of column s, in JSON. */
    private void fragment(NestedColumn s, String... values) {
        String rows = IntStream.range(0, values.length)
                .mapToObj(row -> "{\"id\": %d, \"s\": %s}".formatted(nextId + row, values[row].replace('\'', '"')))
                .collect(Collectors.joining(",", "[", "]"));
        nextId += values.length;
        List<NestedColumn> columns = List.of(ID, s);
        if (written == null) {
            written = lanceDb.createNested(dataset, "2.2", columns, rows);
        } else {
            written.appendNested(columns, rows);
        }
    }

    private static String[] many(int count, IntFunction<String> value) {
        return IntStream.range(0, count).mapToObj(value).toArray(String[]::new);
    }

    private List<String> values(String rest) throws SQLException {
        return Lists.transform(sql.column("s", "SELECT s FROM " + table + " " + rest), text -> text.replace(" ", ""));
    }

    private long compactedWithoutChange() throws SQLException {
        JsonNode before = written.spelled();
        long removed = sql.row("OPTIMIZE " + table).number("fragments_removed");
        assertThat(written.spelled()).isEqualTo(before);
        return removed;
    }

    private Row state() throws SQLException {
        return sql.row("SELECT * FROM information_schema.lance_tables WHERE TABLE_CATALOG = 'lance' AND TABLE_NAME = '"
                + table + "'");
    }

    @Test
    void aNullStructStaysNullAfterAMemberIsAdded() throws SQLException {
        fragment(struct("s", A), "null", "null");
        fragment(struct("s", A), "{'a': 1}", "{'a': null}");
        fragment(struct("s", A), "{'a': 2}");
        written.addNulls(struct("s", C));

        assertThat(values(""))
                .containsExactly(
                        "NULL", "NULL", "{\"a\":1,\"c\":null}", "{\"a\":null,\"c\":null}", "{\"a\":2,\"c\":null}");
        assertThat(values("WHERE id = 1")).containsExactly("NULL");
        assertThat(ids("s.a IS NULL")).containsExactly("0", "1", "3");
        assertThat(sql.attempt("SELECT id FROM " + table + " WHERE s IS NULL").message())
                .contains("cannot tell where column s is NULL");

        assertThat(compactedWithoutChange()).isEqualTo(2);
        assertThat(warnings()).singleElement().asString().contains("1 fragment is left alone", "members were added");
    }

    @Test
    void aFilterOrASortKeepsNullStructsAndLists() throws SQLException {
        NestedColumn members = struct("item", A.notNull(), NestedColumn.of("b", "text"));
        fragment(struct("s", A.notNull(), list("l", members)), "null", "{'a': 1, 'l': null}", "{'a': 2, 'l': [null]}");

        assertThat(values("WHERE id = 0")).containsExactly("NULL");
        assertThat(values("WHERE id = 1")).containsExactly("{\"a\":1,\"l\":null}");
        assertThat(values("WHERE s.a = 2")).containsExactly("{\"a\":2,\"l\":[null]}");
        assertThat(values("WHERE s.a IS NULL")).containsExactly("NULL");
        assertThat(values("ORDER BY s.a LIMIT 1")).containsExactly("NULL");
    }

    @Test
    void aNullStructWithARequiredMemberIsCompacted() throws SQLException {
        NestedColumn place = struct("s", NestedColumn.of("lat", "float64").notNull());
        fragment(place, "{'lat': 1.5}", "null");
        fragment(place, "null", "{'lat': 2.5}");

        assertThat(compactedWithoutChange()).isEqualTo(2);

        assertThat(values("")).containsExactly("{\"lat\":1.5}", "NULL", "NULL", "{\"lat\":2.5}");
        assertThat(written.call("schema")
                        .at("/fields/1/type/children/0/nullable")
                        .asText())
                .isEqualTo("false");
    }

    @Test
    void aListOfLongValuesInANullStructIsRefusedAndLeftAlone() throws SQLException {
        NestedColumn texts = struct("s", list("l", NestedColumn.of("item", "text")));
        String[] values = {"null", "{'l': null}", "{'l': ['" + "x".repeat(300) + "', 'y']}", "{'l': []}"};
        fragment(texts, values);
        fragment(texts, values);

        assertThat(sql.attempt("SELECT s FROM " + table).message()).contains("would misread column s", "leave it out");
        assertThat(ids("id > 5")).containsExactly("6", "7");
        assertThat(compactedWithoutChange()).isZero();
    }

    @Test
    void aMemberThatIsAddedInsideAListIsRefusedAndLeftAlone() throws SQLException {
        fragment(list("s", struct("item", A)), "[{'a': 1}, null]");
        fragment(list("s", struct("item", A)), "[{'a': 2}]");
        written.addNulls(list("s", struct("item", C)));

        assertThat(sql.attempt("SELECT s FROM " + table).message()).contains("would misread column s");
        assertThat(compactedWithoutChange()).isZero();
    }

    /** Lance 7 writes such a column in pages that it cannot read. */
    @Test
    void aSparseListInANullStructIsLeftAlone() throws SQLException {
        NestedColumn flags = struct("s", list("l", NestedColumn.of("item", "bool")));
        for (int i = 0; i < 4; i++) {
            fragment(
                    flags,
                    many(6000, row -> row % 50 == 0 ? "{'l': [true, false]}" : row % 50 == 1 ? "null" : "{'l': null}"));
        }

        assertThat(compactedWithoutChange()).isZero();

        assertThat(warnings()).singleElement().asString().contains("4 fragments are left alone");
        assertThat(values("WHERE id < 3")).containsExactly("{\"l\":[true,false]}", "NULL", "{\"l\":null}");
    }

    /** Each fragment can be read, but not a file that holds them all. */
    @Test
    void aPolicyTriesOnlyOnceWhatLanceCannotRewrite() throws SQLException {
        NestedColumn texts = struct("s", list("l", NestedColumn.of("item", "text")));
        for (int i = 0; i < 8; i++) {
            fragment(texts, "null", "{'l': null}");
            fragment(texts, "{'l': ['" + "x".repeat(300) + i + "']}", "{'l': ['y']}");
        }
        JsonNode before = written.spelled();
        try {
            sql.run("ALTER TABLE " + table + " SET UPKEEP ('compact'='true')");
            Waiting.forThe("reason").until(() -> state().get("STATUS").equals("left_alone"));
            assertThat(state().get("DETAIL")).contains("16 fragments are left alone", "column s");
            assertThat(jobs.await("DiscardState", "DONE").get("ResultCode")).isEqualTo("IF_CONDITION_NOOP");
        } finally {
            sql.run("ALTER TABLE " + table + " UNSET UPKEEP");
        }
        assertThat(jobs.all()).hasSize(1);
        assertThat(written.spelled()).isEqualTo(before);
    }

    @Test
    void aTableWhoseStoredColumnsAreAllDroppedHoldsNulls() throws SQLException {
        fragment(struct("s", A), "null", "null");
        written.addNulls(C);
        written.call("dropColumns", List.of("id", "s"));

        assertThat(sql.column("c", "SELECT c FROM " + table)).containsExactly("NULL", "NULL");
        assertThat(sql.row("SELECT count(*) AS n FROM " + table + " WHERE c IS NULL")
                        .number("n"))
                .isEqualTo(2);
    }
}
