package io.squire.common.arrow;

import com.google.common.base.Splitter;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** A column's type in Arrow, and in Lance's spelling. A dictionary is given as its values, JSON as text and bfloat16 as floats. */
public final class ArrowTypes {
    private ArrowTypes() {}

    public static Field field(String name, TField field) {
        return new Field(
                name,
                new FieldType(field.isNullable(), type(field), null),
                children(field).stream()
                        .map(child -> field(child.getName(), child))
                        .toList());
    }

    /** Arrow has a struct between a map and its key and value. */
    public static List<TField> children(TField field) {
        if (field.getKind() != TTypeKind.MAP) {
            return Objects.requireNonNullElse(field.getChildren(), List.of());
        }
        return List.of(new TField(-1, "entries", false, TTypeKind.STRUCT, "", "struct")
                .setChildren(List.of(
                        field.getChildren().get(0).deepCopy().setNullable(false),
                        field.getChildren().get(1))));
    }

    /** What the engine has computed has only a kind. */
    public static String logical(TField field) {
        if (field.isSetLogical_type()
                && field.getKind() != TTypeKind.JSON
                && !field.getLogical_type().equals("lance.bfloat16")) {
            return field.getLogical_type();
        }
        return switch (field.getKind()) {
            case NULL_TYPE, UNSUPPORTED -> "null";
            case BOOLEAN -> "bool";
            case TINYINT -> "int8";
            case SMALLINT -> "int16";
            case INT -> "int32";
            case BIGINT -> "int64";
            case LARGEINT -> "uint64";
            case FLOAT -> "float";
            case DOUBLE -> "double";
            case DECIMAL -> "decimal:128:" + field.getPrecision() + ":" + field.getScale();
            case TEXT, JSON -> "string";
            case VARBINARY -> "binary";
            case DATE -> "date32:day";
            case TIME -> "time64:us";
            case DATETIME -> "timestamp:us:-";
            case TIMESTAMPTZ -> "timestamp:us:UTC";
            case ARRAY ->
                field.isSetDimension()
                        ? "fixed_size_list"
                        : "large_list".equals(field.getNative_type()) ? "large_list" : "list";
            case STRUCT -> "struct";
            case MAP -> "map";
        };
    }

    public static ArrowType type(TField field) {
        List<String> parts = Splitter.on(':').splitToList(logical(field));
        String family = parts.get(0);
        return switch (family) {
            case "bool" -> ArrowType.Bool.INSTANCE;
            case "int8", "int16", "int32", "int64" -> new ArrowType.Int(Integer.parseInt(family.substring(3)), true);
            case "uint8", "uint16", "uint32", "uint64" ->
                new ArrowType.Int(Integer.parseInt(family.substring(4)), false);
            case "halffloat" -> new ArrowType.FloatingPoint(FloatingPointPrecision.HALF);
            case "float" -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
            case "double" -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
            case "decimal" ->
                new ArrowType.Decimal(field.getPrecision(), field.getScale(), Integer.parseInt(parts.get(1)));
            case "string" -> ArrowType.Utf8.INSTANCE;
            case "large_string" -> ArrowType.LargeUtf8.INSTANCE;
            case "binary" -> ArrowType.Binary.INSTANCE;
            case "large_binary" -> ArrowType.LargeBinary.INSTANCE;
            case "fixed_size_binary" -> new ArrowType.FixedSizeBinary(Integer.parseInt(parts.get(1)));
            case "date32" -> new ArrowType.Date(DateUnit.DAY);
            case "date64" -> new ArrowType.Date(DateUnit.MILLISECOND);
            case "time32" -> new ArrowType.Time(unit(parts.get(1)), Integer.SIZE);
            case "time64" -> new ArrowType.Time(unit(parts.get(1)), Long.SIZE);
            case "timestamp" ->
                new ArrowType.Timestamp(
                        unit(parts.get(1)),
                        field.getKind() == TTypeKind.TIMESTAMPTZ
                                ? String.join(":", parts.subList(2, parts.size()))
                                : null);
            case "duration" -> new ArrowType.Duration(unit(parts.get(1)));
            case "list" -> ArrowType.List.INSTANCE;
            case "large_list" -> ArrowType.LargeList.INSTANCE;
            case "fixed_size_list" -> new ArrowType.FixedSizeList(field.getDimension());
            case "struct" -> ArrowType.Struct.INSTANCE;
            case "map" -> new ArrowType.Map(false);
            default -> ArrowType.Null.INSTANCE;
        };
    }

    private static TimeUnit unit(String name) {
        return switch (name) {
            case "s" -> TimeUnit.SECOND;
            case "ms" -> TimeUnit.MILLISECOND;
            case "us" -> TimeUnit.MICROSECOND;
            default -> TimeUnit.NANOSECOND;
        };
    }
}
