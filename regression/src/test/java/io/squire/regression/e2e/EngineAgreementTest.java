package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.data.Column;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.Table;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Dataset;

/** The engine must give what Lance gives by itself. Nothing is pushed into a subquery, so one forces the engine. */
class EngineAgreementTest extends SharedClusterTest {
    private static final int ROWS = 60;
    private static final List<String> WORDS = List.of("", "a", "A", "ab", "a%", "it's", "é", "b\\");

    @Test
    void everyTypeIsPrintedAndDescribedAlike() throws Exception {
        create();
        Map<String, String> columns = new TreeMap<>(Map.of(
                "half", "arrow_cast(CAST(a AS DOUBLE) / 4.0, 'Float16')",
                "halves", "arrow_cast(make_array(CAST(id AS DOUBLE), 0.5), 'FixedSizeList(2, Float16)')",
                "coded", "arrow_cast(word, 'Dictionary(Int32, Utf8)')",
                "long_text", "arrow_cast(word, 'LargeUtf8')",
                "bytes", "arrow_cast(word, 'Binary')",
                "nested",
                        "named_struct('Odd \"name', make_array(word, 'x'), 'at', arrow_cast(a, 'Timestamp(Second, None)'))",
                "truth", "a > 2"));
        for (String type : List.of(
                "Int8",
                "UInt8",
                "UInt32",
                "UInt64",
                "Decimal256(20, 3)",
                "Duration(Millisecond)",
                "Date64",
                "Time64(Nanosecond)",
                "Timestamp(Millisecond, None)",
                "Timestamp(Nanosecond, Some(\"Europe/Paris\"))")) {
            columns.put(
                    "c" + columns.size(),
                    "arrow_cast(a * " + (type.startsWith("Time") ? 1999 : 7) + ", '" + type + "')");
        }
        Datasets.derive(dataset, columns);
        sql.run("SET time_zone = '+05:30'");

        assertAgree("SELECT * FROM %s ORDER BY id");
        assertThat(types("SELECT * FROM (SELECT * FROM " + table + ") t")).isEqualTo(types("SELECT * FROM " + table));
    }

    @Test
    void aMapIsReadByKey() throws Exception {
        Field entries = new Field(
                "entries",
                FieldType.notNullable(ArrowType.Struct.INSTANCE),
                List.of(
                        Field.notNullable("key", ArrowType.Utf8.INSTANCE),
                        Field.nullable("value", new ArrowType.Int(64, true))));
        Schema schema =
                new Schema(List.of(new Field("m", FieldType.nullable(new ArrowType.Map(false)), List.of(entries))));
        try (BufferAllocator allocator = new RootAllocator();
                VectorSchemaRoot batch = VectorSchemaRoot.create(schema, allocator)) {
            batch.allocateNew();
            MapVector maps = (MapVector) batch.getVector(0);
            StructVector pairs = (StructVector) maps.getDataVector();
            pairs.setIndexDefined(maps.startNewValue(0));
            ((VarCharVector) pairs.getChild("key")).setSafe(0, new byte[] {'k'});
            ((BigIntVector) pairs.getChild("value")).setSafe(0, 7);
            maps.endValue(0, 1);
            batch.setRowCount(1);
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (ArrowStreamWriter writer = new ArrowStreamWriter(batch, null, bytes)) {
                writer.writeBatch();
            }
            try (ArrowReader rows = new ArrowStreamReader(new ByteArrayInputStream(bytes.toByteArray()), allocator)) {
                Dataset.write()
                        .allocator(allocator)
                        .uri(dataset.toString())
                        .reader(rows)
                        .dataStorageVersion("2.2")
                        .execute()
                        .close();
            }
        }

        assertAgree("SELECT m FROM %s");
        assertThat(sql.row("SELECT m['k'], m['x'], size(m), map_keys(m), map_values(m), map_contains_key(m, 'x') FROM "
                                + table)
                        .cells()
                        .values())
                .containsExactly("7", "NULL", "1", "[\"k\"]", "[7]", "0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"BTREE", "BITMAP"})
    void aggregatesLeaveNullOutWithAndWithoutAnIndex(String type) throws Exception {
        Table.of(
                        Column.bigint("id", row -> row + 1),
                        Column.bigint("x", row -> row == 2 ? null : row * 4 + 1).nullable())
                .create(dataset, 3);
        for (String step :
                List.of("DROP INDEX IF EXISTS i ON " + table, "CREATE INDEX i ON " + table + " (x) USING " + type)) {
            sql.run(step);
            Map<String, String> expected = Map.of(
                    "NOT (x < 2)", "1 1 2", "x != 7", "2 2 1,2", "x IN (1, NULL)", "1 1 1", "x IS NULL", "1 0 3");
            for (Map.Entry<String, String> entry : expected.entrySet()) {
                String from = " FROM " + table + " WHERE " + entry.getKey();
                assertThat(sql.row("SELECT concat_ws(' ', count(*), count(x), group_concat(id ORDER BY id)) r" + from)
                                .get("r"))
                        .as(from)
                        .isEqualTo(entry.getValue());
                assertThat(entry.getValue())
                        .as(from)
                        .startsWith(sql.row("SELECT count(*) r" + from).get("r"));
            }
        }
        assertThat(explain("SELECT sum(id) FROM " + table + " WHERE x = 5")).contains("index=i", "Engine");
    }

    private void create() throws IOException {
        Table.of(
                        Column.bigint("id", row -> row),
                        Column.bigint("a", row -> row % 7 == 0 ? null : row % 7).nullable(),
                        Column.bigint("b", row -> row % 5 == 0 ? null : row % 5).nullable(),
                        Column.text("word", row -> row % 9 == WORDS.size() ? null : WORDS.get((int) row % 9))
                                .nullable(),
                        Column.vector("v", 4))
                .inFragmentsOf(25)
                .create(dataset, ROWS);
    }

    private void assertAgree(String template) throws SQLException {
        String pushed = template.replace("FROM %s", "FROM " + table);
        String computed = template.replace("FROM %s", "FROM (SELECT * FROM " + table + ") t");
        assertThat(explain(pushed)).as(pushed).doesNotContain("Engine");
        assertThat(sql.rows(computed)).as(pushed).isEqualTo(sql.rows(pushed));
    }

    private String explain(String query) throws SQLException {
        return String.join("\n", sql.column("Explain String", "EXPLAIN " + query));
    }

    private List<String> types(String query) throws SQLException {
        try (Statement statement = sql.connection().createStatement()) {
            ResultSetMetaData columns = statement.executeQuery(query).getMetaData();
            List<String> types = new ArrayList<>();
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                types.add(columns.getColumnLabel(i) + " " + columns.getColumnTypeName(i) + " " + columns.getPrecision(i)
                        + " " + columns.getScale(i));
            }
            return types;
        }
    }
}
