package io.squire.be.query;

import static io.squire.be.testing.Client.assertStatus;
import static io.squire.be.testing.Client.at;
import static io.squire.be.testing.Client.nearest;
import static io.squire.be.testing.Tables.field;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.testing.BackendTestBase;
import io.squire.be.testing.Client;
import io.squire.be.testing.Tables;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TEngineRequest;
import io.squire.thrift.TField;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TStatusCode;
import java.io.IOException;
import java.time.ZoneId;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.LargeVarBinaryVector;
import org.apache.arrow.vector.LargeVarCharVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.lance.Dataset;

/** Each type, with one value and one NULL, as DESC and as a query print it. */
class TypesTest extends BackendTestBase {
    private static final ArrowType TEXT = new ArrowType.Utf8();
    private static final DictionaryEncoding COLOURS = new DictionaryEncoding(1, false, new ArrowType.Int(32, true));

    static Stream<Arguments> types() {
        Field entries = new Field(
                "entries",
                FieldType.notNullable(new ArrowType.Struct()),
                List.of(Field.notNullable("key", Tables.INT), field("value", TEXT)));
        return Stream.of(
                type(field("c", new ArrowType.Bool()), "boolean", "1", (BitVector v) -> v.setSafe(0, 1)),
                bits(new ArrowType.Int(8, true), -1, "tinyint", "-1"),
                bits(new ArrowType.Int(16, true), -1, "smallint", "-1"),
                bits(new ArrowType.Int(64, true), Long.MIN_VALUE, "bigint", "-9223372036854775808"),
                bits(new ArrowType.Int(8, false), -1, "smallint", "255"),
                bits(new ArrowType.Int(16, false), -1, "int", "65535"),
                bits(new ArrowType.Int(32, false), -1, "bigint", "4294967295"),
                bits(new ArrowType.Int(64, false), -1, "largeint", "18446744073709551615"),
                bits(new ArrowType.FloatingPoint(FloatingPointPrecision.HALF), 0x3e00, "float", "1.5"),
                bits(Tables.FLOAT, Float.floatToIntBits(0.0001f), "float", "0.0001"),
                bits(Tables.FLOAT, Float.floatToIntBits(Float.NaN), "float", "NaN"),
                bits(
                        new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE),
                        Double.doubleToLongBits(2.5e20),
                        "double",
                        "2.5e20"),
                bits(new ArrowType.Date(DateUnit.DAY), -1, "date", "1969-12-31"),
                bits(new ArrowType.Date(DateUnit.MILLISECOND), 86_400_000, "date", "1970-01-02"),
                bits(new ArrowType.Time(TimeUnit.SECOND, 32), 3600, "time", "01:00:00"),
                bits(new ArrowType.Time(TimeUnit.MILLISECOND, 32), 1001, "time(3)", "00:00:01.001"),
                bits(new ArrowType.Time(TimeUnit.NANOSECOND, 64), 1999, "time(6)", "00:00:00.000001"),
                bits(new ArrowType.Timestamp(TimeUnit.SECOND, null), 1, "datetime", "1970-01-01 00:00:01"),
                bits(
                        new ArrowType.Timestamp(TimeUnit.MICROSECOND, null),
                        -1,
                        "datetime(6)",
                        "1969-12-31 23:59:59.999999"),
                bits(
                        new ArrowType.Timestamp(TimeUnit.MILLISECOND, "UTC"),
                        5,
                        "timestamptz(3)",
                        "1970-01-01 02:00:00.005"),
                bits(new ArrowType.Timestamp(TimeUnit.SECOND, "Asia/Tokyo"), 5, "timestamptz", "1970-01-01 02:00:05"),
                bits(new ArrowType.Duration(TimeUnit.MILLISECOND), 90, "bigint", "90"),
                bits(new ArrowType.Decimal(10, 2, 128), 150, "decimal(10,2)", "1.50"),
                bits(new ArrowType.Decimal(50, 9, 256), 1, "decimal(50,9)", "0.000000001"),
                bits(new ArrowType.FixedSizeBinary(2), 0x6261, "varbinary(2)", "ab"),
                type(field("c", TEXT), "text", "é\"", (VarCharVector v) -> v.setSafe(0, "é\"".getBytes(UTF_8))),
                type(
                        field("c", new ArrowType.LargeUtf8()),
                        "text",
                        "",
                        (LargeVarCharVector v) -> v.setSafe(0, new byte[0])),
                type(
                        field("c", new ArrowType.LargeBinary()),
                        "varbinary(2147483647)",
                        "a",
                        (LargeVarBinaryVector v) -> v.setSafe(0, new byte[] {'a'})),
                type(
                        extension(TEXT, "arrow.json"),
                        "json",
                        "{\"a\":1}",
                        (VarCharVector v) -> v.setSafe(0, "{\"a\": 1}".getBytes(UTF_8))),
                // Lance 7 converts no JSON within a struct, so this is what a later one stores for it.
                type(
                        field("c", new ArrowType.Struct(), extension(new ArrowType.LargeBinary(), "lance.json")),
                        "struct<c:json>",
                        "{\"c\":true}",
                        (StructVector v) -> {
                            v.setIndexDefined(0);
                            ((LargeVarBinaryVector) v.getChild("c"))
                                    .setSafe(0, HexFormat.of().parseHex("2000000040000000"));
                        }),
                type(field("c", new ArrowType.Null()), "null_type", "NULL", (FieldVector v) -> {}),
                type(
                        new Field("c", new FieldType(true, Tables.INT, COLOURS), null),
                        "text",
                        "red",
                        (IntVector v) -> v.setSafe(0, 0)),
                type(
                        Tables.vectors("c", Tables.FLOAT, 2),
                        "array<float>",
                        "[1, 0.1]",
                        (FieldVector v) -> Tables.setVector(v, 0, 1, 0.1f)),
                type(
                        field(
                                "c",
                                new ArrowType.FixedSizeList(1),
                                extension(new ArrowType.FixedSizeBinary(2), "lance.bfloat16")),
                        "array<float>",
                        "[-2]",
                        (FixedSizeListVector v) -> {
                            v.setNotNull(0);
                            setBits(v.getDataVector(), 0xc000);
                        }),
                type(
                        field("c", new ArrowType.List(), field("item", TEXT)),
                        "array<text>",
                        "[\"a\\\"\", null]",
                        (ListVector v) -> {
                            ((VarCharVector) v.getDataVector()).setSafe(v.startNewValue(0), "a\"".getBytes(UTF_8));
                            v.endValue(0, 2);
                        }),
                type(
                        field("c", new ArrowType.LargeList(), field("item", new ArrowType.Bool())),
                        "array<boolean>",
                        "[true]",
                        (LargeListVector v) -> {
                            ((BitVector) v.getDataVector()).setSafe((int) v.startNewValue(0), 1);
                            v.endValue(0, 1);
                        }),
                type(
                        field(
                                "c",
                                new ArrowType.Struct(),
                                field("a", new ArrowType.Date(DateUnit.DAY)),
                                field("b", Tables.INT)),
                        "struct<a:date,b:int>",
                        "{\"a\":\"1970-01-01\", \"b\":null}",
                        (StructVector v) -> {
                            v.setIndexDefined(0);
                            setBits(v.getChild("a"), 0);
                        }),
                type(field("c", new ArrowType.Map(false), entries), "map<int,text>", "{\"7\":null}", (ListVector v) -> {
                    StructVector pairs = (StructVector) v.getDataVector();
                    pairs.setIndexDefined(v.startNewValue(0));
                    setBits(pairs.getChild("key"), 7);
                    v.endValue(0, 1);
                }));
    }

    @ParameterizedTest(name = "{1} {2}")
    @MethodSource("types")
    void aTypeIsDescribedAndPrinted(Field column, String sqlType, String text, Consumer<FieldVector> set) {
        write(column, set);
        assertThat(be.describe(table).getFields().get(0).getSql_type()).isEqualTo(sqlType);
        TScanRequest request = be.select(table, "c").setTime_zone("+02:00");
        assertThat(be.rows(request)).containsExactly(text, "NULL");
        assertThat(be.rows(request.setSearch(nearest("v", new float[] {0}, 2, "l2"))
                        .setFilter("_distance >= 0")))
                .as("among hits that are filtered again")
                .containsExactly(text, "NULL");
    }

    @ParameterizedTest(name = "{1} {2}")
    @MethodSource("types")
    void aTypePassesThroughTheEngine(Field column, String sqlType, String text, Consumer<FieldVector> set) {
        assumeFalse(sqlType.equals("decimal(50,9)"), "the frontend refuses more than 38 digits");
        write(column, set);
        TField type = be.describe(table).getFields().get(0);
        // As the frontend does, so that each result has the Arrow type of its kind.
        String value = switch (type.getKind()) {
            case SMALLINT, INT, BIGINT -> "CAST(c0 AS BIGINT)";
            case DATETIME, TIMESTAMPTZ -> "CAST(c0 AS TIMESTAMP)";
            default -> "c0";
        };
        TScanRequest scan = be.select(table, "c");
        TEngineRequest request = new TEngineRequest(
                scan.getScan_id(),
                scan.getDeadline_ms(),
                "SELECT " + value + " FROM scan_0",
                List.of(scan),
                List.of(),
                List.of(computed(type.deepCopy())),
                "+02:00");

        TScanPage page = be.call(client -> client.engine_query_open(request.setArrow(true)));

        assertStatus(page.getStatus(), TStatusCode.OK);
        assertThat(Client.rows(page, List.of(type), ZoneId.of("+02:00"))).containsExactly(text, "NULL");

        // As a frontend of 0.2.0 asks during a rolling upgrade.
        TScanPage values = be.call(client -> client.engine_query_open(
                request.setScan_id(UUID.randomUUID().toString()).setArrow(false)));
        assertThat(values.getValues().get(0).stream().map(Client::text)).containsExactly(text, "NULL");
    }

    @Test
    void anUnknownExtensionIsShownAsUnsupportedAndSparesTheOtherColumns() {
        write(extension(Tables.INT, "some.type"), vector -> {});
        assertThat(be.describe(table).getFields().get(0).getSql_type()).isEqualTo("unknown type: UNSUPPORTED_TYPE");
        assertStatus(
                be.open(be.select(table, "c")).getStatus(), TStatusCode.INVALID_ARGUMENT, "list the other columns");
        assertThat(be.rows(be.select(table, "v"))).containsExactly("[0]", "[1]");
    }

    @Test
    void aTypeThatWouldAbortLanceIsRefusedInstead() throws IOException {
        write(field("c", new ArrowType.Timestamp(TimeUnit.SECOND, "Israel")), vector -> {});
        Tables.patchManifest(table, "Israel", "+02:00");

        assertStatus(
                be.call(client -> client.lance_describe(new TDescribeRequest(at(table))))
                        .getStatus(),
                TStatusCode.INVALID_ARGUMENT,
                "timestamp:s:+02:00");
    }

    private void write(Field column, Consumer<FieldVector> set) {
        try (VarCharVector colours = new VarCharVector("colours", Tables.ALLOCATOR)) {
            colours.setSafe(0, "red".getBytes(UTF_8));
            colours.setValueCount(1);
            DictionaryProvider dictionaries =
                    new DictionaryProvider.MapDictionaryProvider(new Dictionary(colours, COLOURS));
            Dataset.write()
                    .allocator(Tables.ALLOCATOR)
                    .uri(table.toString())
                    .dataStorageVersion("2.2")
                    .reader(Tables.reader(
                            List.of(column, Tables.vectors("v", Tables.FLOAT, 1)), 2, dictionaries, (root, row) -> {
                                Tables.setVector(root.getVector(1), row, row);
                                if (row == 0) {
                                    set.accept(root.getVector(0));
                                }
                            }))
                    .execute()
                    .close();
        }
    }

    private static Field extension(ArrowType storage, String name) {
        return new Field("c", new FieldType(true, storage, null, Map.of("ARROW:extension:name", name)), null);
    }

    private static <V extends FieldVector> Arguments type(Field column, String sqlType, String text, Consumer<V> set) {
        return Arguments.of(column, sqlType, text, set);
    }

    private static Arguments bits(ArrowType type, long bits, String sqlType, String text) {
        return type(field("c", type), sqlType, text, vector -> setBits(vector, bits));
    }

    private static void setBits(FieldVector vector, long bits) {
        ((BaseFixedWidthVector) vector).setIndexDefined(0);
        vector.getDataBuffer().setLong(0, bits);
    }

    /** The frontend describes a result of the engine by its kind alone. */
    @CanIgnoreReturnValue
    private static TField computed(TField type) {
        type.unsetLogical_type();
        type.unsetDimension();
        Stream.ofNullable(type.getChildren()).flatMap(List::stream).forEach(TypesTest::computed);
        return type;
    }
}
