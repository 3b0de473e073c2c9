package io.squire.be.rows;

import com.google.common.base.Strings;
import com.google.common.base.Utf8;
import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Lance's names of Arrow types. */
public final class TypeNames {
    private TypeNames() {}

    /** Empty for a type that Lance does not store, or that Squire does not write. */
    public static Optional<String> logical(Field field) {
        ArrowType type = field.getType();
        if (JsonColumns.isJson(field)) {
            return Optional.of("json");
        }
        if (field.getDictionary() != null || field.getMetadata().containsKey(JsonColumns.EXTENSION)) {
            return Optional.empty();
        }
        return Optional.ofNullable(
                switch (type.getTypeID()) {
                    case Null -> "null";
                    case Bool -> "bool";
                    case Int ->
                        (((ArrowType.Int) type).getIsSigned() ? "int" : "uint") + ((ArrowType.Int) type).getBitWidth();
                    case FloatingPoint ->
                        switch (((ArrowType.FloatingPoint) type).getPrecision()) {
                            case HALF -> "halffloat";
                            case SINGLE -> "float";
                            case DOUBLE -> "double";
                        };
                    case Decimal -> decimal((ArrowType.Decimal) type);
                    case Utf8, Utf8View -> "string";
                    case LargeUtf8 -> "large_string";
                    case Binary, BinaryView -> "binary";
                    case LargeBinary -> "large_binary";
                    case FixedSizeBinary -> {
                        int width = ((ArrowType.FixedSizeBinary) type).getByteWidth();
                        yield width > 0 ? "fixed_size_binary:" + width : null;
                    }
                    case Date -> ((ArrowType.Date) type).getUnit() == DateUnit.DAY ? "date32:day" : "date64:ms";
                    case Time -> {
                        TimeUnit unit = ((ArrowType.Time) type).getUnit();
                        yield (unit.getFlatbufID() < 2 ? "time32:" : "time64:") + unit(unit);
                    }
                    case Timestamp -> timestamp((ArrowType.Timestamp) type);
                    case Duration -> "duration:" + unit(((ArrowType.Duration) type).getUnit());
                    case List -> list("list", field);
                    case LargeList -> list("large_list", field);
                    case FixedSizeList -> vector(field);
                    case Struct -> field.getChildren().isEmpty() ? null : "struct";
                    case Map ->
                        field.getChildren().size() == 1
                                        && field.getChildren()
                                                        .get(0)
                                                        .getChildren()
                                                        .size()
                                                == 2
                                ? "map"
                                : null;
                    default -> null;
                });
    }

    /** For a message. */
    public static String of(Field field) {
        return logical(field)
                .orElseGet(() -> field.getDictionary() != null
                        ? "dictionary"
                        : field.getMetadata()
                                .getOrDefault(
                                        JsonColumns.EXTENSION, field.getType().toString()));
    }

    private static @Nullable String decimal(ArrowType.Decimal type) {
        int most = type.getBitWidth() == 128 ? 38 : type.getBitWidth() == 256 ? 76 : 0;
        return type.getPrecision() < 1
                        || type.getPrecision() > most
                        || type.getScale() < 0
                        || type.getScale() > type.getPrecision()
                ? null
                : "decimal:%d:%d:%d".formatted(type.getBitWidth(), type.getPrecision(), type.getScale());
    }

    /** Lance 7 ends the process at a zone with a colon, such as +08:00. */
    private static @Nullable String timestamp(ArrowType.Timestamp type) {
        String zone = Strings.isNullOrEmpty(type.getTimezone()) ? "-" : type.getTimezone();
        return zone.contains(":") ? null : "timestamp:" + unit(type.getUnit()) + ":" + zone;
    }

    private static @Nullable String list(String name, Field field) {
        if (field.getChildren().size() != 1) {
            return null;
        }
        return field.getChildren().get(0).getType() instanceof ArrowType.Struct ? name + ".struct" : name;
    }

    private static @Nullable String vector(Field field) {
        int size = ((ArrowType.FixedSizeList) field.getType()).getListSize();
        return field.getChildren().stream()
                .filter(element -> size > 0
                        && (element.getType() instanceof ArrowType.Int
                                || element.getType() instanceof ArrowType.FloatingPoint))
                .flatMap(element -> logical(element).stream())
                .map(element -> "fixed_size_list:" + element + ":" + size)
                .findFirst()
                .orElse(null);
    }

    private static String unit(TimeUnit unit) {
        return List.of("s", "ms", "us", "ns").get(unit.getFlatbufID());
    }
}
