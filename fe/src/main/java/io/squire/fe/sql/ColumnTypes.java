package io.squire.fe.sql;

import com.google.common.collect.ImmutableMap;
import io.squire.fe.sql.grammar.SqlParser;
import java.util.List;
import java.util.Locale;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** The Arrow types of the columns that SQL declares. */
public final class ColumnTypes {
    /** The metadata that makes a column of text one of JSON. */
    public static final ImmutableMap<String, String> JSON = ImmutableMap.of("ARROW:extension:name", "arrow.json");

    private static final int MAX_DIMENSION = 1 << 20;
    private static final int MAX_DIGITS = 76;
    private static final int NARROW_DIGITS = 38;
    private static final int DEFAULT_DIGITS = 10;
    private static final int MICROS = 6;
    private static final int NANOS = 9;

    private ColumnTypes() {}

    static Field field(String name, SqlParser.DataTypeContext type, boolean nullable) {
        String word = type.getStart().getText().toLowerCase(Locale.ROOT);
        if (type.nested != null) {
            return nested(name, word, type, nullable);
        }
        List<Long> sizes = type.INTEGER().stream()
                .map(size -> Tokens.integer(size.getSymbol()))
                .toList();
        if (word.equals("vector")) {
            if (sizes.isEmpty()) {
                throw SyntaxErrors.at(type.getStart(), "give the dimension, as in VECTOR(384)");
            }
            return new Field(
                    name,
                    new FieldType(nullable, new ArrowType.FixedSizeList(size(type, sizes, 0, 1, MAX_DIMENSION)), null),
                    List.of(Field.nullable("item", new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE))));
        }
        return new Field(
                name,
                new FieldType(nullable, scalar(word, sizes, type), null, word.equals("json") ? JSON : null),
                List.of());
    }

    /** As a backend takes a list of columns. */
    public static byte[] message(List<Field> columns) {
        return new Schema(columns).serializeAsMessage();
    }

    private static ArrowType scalar(String word, List<Long> sizes, SqlParser.DataTypeContext type) {
        boolean signed = type.UNSIGNED() == null;
        return switch (word) {
            case "boolean", "bool" -> ArrowType.Bool.INSTANCE;
            case "tinyint" -> new ArrowType.Int(Byte.SIZE, signed);
            case "smallint" -> new ArrowType.Int(Short.SIZE, signed);
            case "int", "integer", "mediumint" -> new ArrowType.Int(Integer.SIZE, signed);
            case "bigint" -> new ArrowType.Int(Long.SIZE, signed);
            case "float" -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
            case "double", "real" -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
            case "decimal", "numeric" -> {
                int digits = sizes.isEmpty() ? DEFAULT_DIGITS : size(type, sizes, 0, 1, MAX_DIGITS);
                yield new ArrowType.Decimal(
                        digits,
                        sizes.size() < 2 ? 0 : size(type, sizes, 1, 0, digits),
                        digits > NARROW_DIGITS ? 256 : 128);
            }
            case "string", "text", "tinytext", "mediumtext", "longtext", "varchar", "char", "json" ->
                ArrowType.Utf8.INSTANCE;
            case "varbinary", "blob", "tinyblob", "mediumblob", "longblob" -> ArrowType.Binary.INSTANCE;
            case "binary" ->
                sizes.isEmpty()
                        ? ArrowType.Binary.INSTANCE
                        : new ArrowType.FixedSizeBinary(size(type, sizes, 0, 1, MAX_DIMENSION));
            case "date" -> new ArrowType.Date(DateUnit.DAY);
            case "time" ->
                new ArrowType.Time(
                        unit(type, sizes),
                        unit(type, sizes).compareTo(TimeUnit.MILLISECOND) > 0 ? Long.SIZE : Integer.SIZE);
            case "datetime" -> new ArrowType.Timestamp(unit(type, sizes), null);
            case "timestamp", "timestamptz" -> new ArrowType.Timestamp(unit(type, sizes), "UTC");
            default ->
                throw SyntaxErrors.at(
                        type.getStart(),
                        "unknown type; use BOOLEAN, INT, BIGINT, FLOAT, DOUBLE, DECIMAL(p, s), STRING, VARBINARY, JSON, DATE, TIME, DATETIME, TIMESTAMP, VECTOR(n), ARRAY<t>, STRUCT<a: t> or MAP<k, v>");
        };
    }

    private static Field nested(String name, String word, SqlParser.DataTypeContext type, boolean nullable) {
        List<SqlParser.MemberContext> members = type.member();
        boolean struct = word.equals("struct");
        if (members.stream().anyMatch(member -> (member.identifier() != null) != struct)
                || (!struct && members.size() != (word.equals("map") ? 2 : 1))) {
            throw SyntaxErrors.at(
                    type.getStart(), "write ARRAY<type>, MAP<key type, value type> or STRUCT<name: type, ...>");
        }
        if (struct) {
            return new Field(
                    name,
                    new FieldType(nullable, ArrowType.Struct.INSTANCE, null),
                    members.stream()
                            .map(member -> field(Tokens.identifier(member.identifier()), member.dataType(), true))
                            .toList());
        }
        if (members.size() == 1) {
            return new Field(
                    name,
                    new FieldType(nullable, ArrowType.List.INSTANCE, null),
                    List.of(field("item", members.get(0).dataType(), true)));
        }
        Field entries = new Field(
                "entries",
                FieldType.notNullable(ArrowType.Struct.INSTANCE),
                List.of(
                        field("key", members.get(0).dataType(), false),
                        field("value", members.get(1).dataType(), true)));
        return new Field(name, new FieldType(nullable, new ArrowType.Map(false), null), List.of(entries));
    }

    /** Without a size it has microseconds, which drivers send. */
    private static TimeUnit unit(SqlParser.DataTypeContext type, List<Long> sizes) {
        return TimeUnit.fromFlatbufID((short) (((sizes.isEmpty() ? MICROS : size(type, sizes, 0, 0, NANOS)) + 2) / 3));
    }

    private static int size(SqlParser.DataTypeContext type, List<Long> sizes, int position, int least, int most) {
        if (sizes.get(position) < least || sizes.get(position) > most) {
            throw SyntaxErrors.at(type.INTEGER(position).getSymbol(), "expected a size from " + least + " to " + most);
        }
        return sizes.get(position).intValue();
    }
}
