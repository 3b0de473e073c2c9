package io.squire.regression.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.squire.common.arrow.Span;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Arrow streams that other clients send, and that LanceDB for Node cannot make. Each has three rows of an id and a column c. */
class ArrowInputTest extends SharedClusterTest {
    private static final ArrowType.Int INT = new ArrowType.Int(Integer.SIZE, true);
    private static final DictionaryEncoding ENCODING = new DictionaryEncoding(0, false, INT);
    private static final int ROWS = 3;

    private String key;
    private int sent;

    @BeforeEach
    void makeKey() throws Exception {
        key = sql.row("CREATE API KEY " + table + " FOR root").get("ApiKey");
    }

    @Test
    void viewsOfText() throws Exception {
        assertThat(send("create", Field.nullable("c", ArrowType.Utf8View.INSTANCE), texts -> {
                    ((VariableWidthFieldVector) texts).setSafe(0, "too long to be inline".getBytes(UTF_8));
                    ((VariableWidthFieldVector) texts).setSafe(2, "short".getBytes(UTF_8));
                }))
                .contains("version");
        assertValues("too long to be inline", "NULL", "short");
    }

    @Test
    void largeLists() throws Exception {
        Field column = list(ArrowType.LargeList.INSTANCE);
        assertThat(send("create", column, lists -> {
                    ((IntVector) Span.append(lists, 0, 2).elements()).setSafe(1, 7);
                    Span.append(lists, 2, 0);
                }))
                .contains("version");
        assertThat(send("insert", column, lists -> {})).contains("version");
        assertValues("[null, 7]", "NULL", "[]", "NULL", "NULL", "NULL");
    }

    @Test
    void listsThatStartLateAndHideElementsUnderANull() throws Exception {
        assertThat(send("create", list(ArrowType.List.INSTANCE), lists -> {
                    for (int row = 0; row < ROWS; row++) {
                        Span span = Span.append(lists, row, 2);
                        ((IntVector) span.elements()).setSafe(span.start(), 2 * row);
                        ((IntVector) span.elements()).setSafe(span.start() + 1, 2 * row + 1);
                    }
                    ((ListVector) lists).getOffsetBuffer().setInt(0, 1);
                    lists.getValidityBuffer().setByte(0, 0b101);
                }))
                .contains("version");
        assertValues("[1]", "NULL", "[4, 5]");
    }

    /** Only a bitmap of 8 bytes lies between the values of the two members, so one of them is not aligned in the stream. */
    @Test
    void decimalsAtAnyPlaceInTheStream() throws Exception {
        Field column = new Field(
                "c",
                FieldType.nullable(ArrowType.Struct.INSTANCE),
                List.of(
                        Field.nullable("a", new ArrowType.Decimal(5, 2, 128)),
                        Field.nullable("b", new ArrowType.Decimal(5, 2, 128))));
        Consumer<FieldVector> fill = structs -> {
            ((StructVector) structs).setIndexDefined(0);
            structs.getChildrenFromFields()
                    .forEach(member -> ((DecimalVector) member).setSafe(0, new BigDecimal("1.25")));
        };
        assertThat(send("create", column, fill)).contains("version");
        assertThat(send("insert", column, fill)).contains("version");
        String both = "{\"a\":1.25, \"b\":1.25}";
        assertValues(both, "NULL", "NULL", both, "NULL", "NULL");
    }

    @Test
    void aDictionaryFillsAColumnOfTextAndDeclaresNone() throws Exception {
        Field column = new Field("c", new FieldType(true, INT, ENCODING), List.of());
        assertThat(send("create", column, keys -> {})).contains("does not write columns of type dictionary");
        assertThat(dataset).doesNotExist();

        sql.run("CREATE TABLE " + table + " (id INT, c STRING)");
        assertThat(send("insert", column, keys -> ((IntVector) keys).setSafe(1, 1)))
                .contains("Row 2 does not fit", "its dictionary lacks it");
        assertThat(send("insert", column, keys -> ((IntVector) keys).setSafe(1, 0)))
                .contains("version");
        assertValues("NULL", "word", "NULL");
    }

    private static Field list(ArrowType type) {
        return new Field("c", FieldType.nullable(type), List.of(Field.nullable("item", INT)));
    }

    /** An update writes them a second time, by another path. */
    private void assertValues(String... values) throws Exception {
        String select = "SELECT c FROM " + table + " ORDER BY id";
        assertThat(sql.column("c", select)).containsExactly(values);
        sql.run("UPDATE " + table + " SET id = id + 1");
        assertThat(sql.column("c", select)).containsExactly(values);
    }

    private String send(String route, Field column, Consumer<FieldVector> fill) throws Exception {
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        try (BufferAllocator allocator = new RootAllocator();
                VarCharVector words = new VarCharVector("words", allocator);
                VectorSchemaRoot rows =
                        VectorSchemaRoot.create(new Schema(List.of(Field.nullable("id", INT), column)), allocator)) {
            words.setSafe(0, "word".getBytes(UTF_8));
            words.setValueCount(1);
            rows.allocateNew();
            for (int row = 0; row < ROWS; row++) {
                ((IntVector) rows.getVector(0)).setSafe(row, sent++);
            }
            fill.accept(rows.getVector(1));
            rows.setRowCount(ROWS);
            try (ArrowStreamWriter writer = new ArrowStreamWriter(
                    rows, new DictionaryProvider.MapDictionaryProvider(new Dictionary(words, ENCODING)), stream)) {
                writer.writeBatch();
            }
        }
        return HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(
                                        URI.create(cluster.console()).resolve("/v1/table/" + table + "/" + route + "/"))
                                .header("x-api-key", key)
                                .header("x-lancedb-database", "lance")
                                .header("Content-Type", "application/vnd.apache.arrow.stream")
                                .POST(HttpRequest.BodyPublishers.ofByteArray(stream.toByteArray()))
                                .build(),
                        HttpResponse.BodyHandlers.ofString())
                .body();
    }
}
