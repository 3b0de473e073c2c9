package io.squire.be.manifest;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Maps Lance's logical types, such as {@code timestamp:us:UTC}, to SQL types and the schema contract's spelling. */
final class ColumnTypes {
    private static final int MAX_PRECISION = 76;
    private static final String UNKNOWN = "unknown";
    private static final String UNBOUNDED_BINARY = "varbinary(" + Integer.MAX_VALUE + ")";

    private ColumnTypes() {}

    /** A field that still lacks its id, name and nullability. */
    static TField of(String logical, List<TField> children) {
        TField field = typed(logical, children);
        return field.isSetChildren() || field.isSetLogical_type() ? field : field.setLogical_type(logical);
    }

    private static TField typed(String logical, List<TField> children) {
        int colon = logical.indexOf(':');
        String family = colon < 0 ? logical : logical.substring(0, colon);
        String details = logical.substring(colon + 1);
        return switch (family) {
            case "null" -> plain(TTypeKind.NULL_TYPE, "null");
            case "bool" -> plain(TTypeKind.BOOLEAN, "bool");
            case "int8" -> plain(TTypeKind.TINYINT, "int<8>");
            case "int16" -> plain(TTypeKind.SMALLINT, "int<16>");
            case "int32" -> plain(TTypeKind.INT, "int<32>");
            case "int64" -> plain(TTypeKind.BIGINT, "int<64>");
            case "uint8" -> plain(TTypeKind.SMALLINT, "uint<8>");
            case "uint16" -> plain(TTypeKind.INT, "uint<16>");
            case "uint32" -> plain(TTypeKind.BIGINT, "uint<32>");
            case "uint64" -> plain(TTypeKind.LARGEINT, "uint<64>");
            case "halffloat" -> plain(TTypeKind.FLOAT, "float16");
            case "lance.bfloat16" -> plain(TTypeKind.FLOAT, "bfloat16");
            case "float" -> plain(TTypeKind.FLOAT, "float32");
            case "double" -> plain(TTypeKind.DOUBLE, "float64");
            case "decimal" -> decimal(Splitter.on(':').splitToList(details));
            case "string" -> plain(TTypeKind.TEXT, "utf8");
            case "large_string" -> plain(TTypeKind.TEXT, "large_utf8");
            case "binary", "large_binary" -> type(TTypeKind.VARBINARY, UNBOUNDED_BINARY, family);
            case "fixed_size_binary" -> type(TTypeKind.VARBINARY, "varbinary(" + details + ")", family);
            case "date32" -> plain(TTypeKind.DATE, "date<day>");
            case "date64" -> plain(TTypeKind.DATE, "date<ms>");
            case "time32", "time64" -> timed(TTypeKind.TIME, details, "time");
            case "timestamp" -> timestamp(Splitter.on(':').limit(2).splitToList(details));
            case "duration" -> plain(TTypeKind.BIGINT, family);
            case "json" -> plain(TTypeKind.JSON, family);
            case "dict" -> dictionary(Splitter.on(':').splitToList(details));
            case "list", "list.struct" -> array("list", children);
            case "large_list", "large_list.struct" -> array("large_list", children);
            case "fixed_size_list" -> fixedSizeList(details, children);
            case "struct" -> struct(children);
            case "map" -> map(children);
            case "blob" -> unsupported(family);
            default -> unsupported(UNKNOWN);
        };
    }

    /** Lance panics at a type that it does not know, and at a time zone with a colon, such as +08:00. */
    static boolean crashesLance(String logical) {
        TField type = of(logical, List.of());
        return type.getNative_type().equals(UNKNOWN)
                || (type.getKind() == TTypeKind.TIMESTAMPTZ
                        && type.getNative_type().contains(":"));
    }

    static TField unsupported(String nativeType) {
        return type(TTypeKind.UNSUPPORTED, "unknown type: UNSUPPORTED_TYPE", nativeType);
    }

    private static TField decimal(List<String> parts) {
        Integer precision = parts.size() == 3 ? Ints.tryParse(parts.get(1)) : null;
        Integer scale = parts.size() == 3 ? Ints.tryParse(parts.get(2)) : null;
        if (precision == null || scale == null || precision > MAX_PRECISION || scale < 0 || scale > precision) {
            return unsupported("decimal");
        }
        String digits = "(" + precision + "," + scale + ")";
        return type(TTypeKind.DECIMAL, "decimal" + digits, "decimal<" + parts.get(0) + ">" + digits)
                .setPrecision(precision)
                .setScale(scale);
    }

    private static TField timestamp(List<String> parts) {
        String unit = parts.get(0);
        String zone = parts.size() == 1 || parts.get(1).equals("-") ? "" : parts.get(1);
        return timed(
                zone.isEmpty() ? TTypeKind.DATETIME : TTypeKind.TIMESTAMPTZ,
                unit,
                "timestamp<%s,tz=\"%s\">".formatted(unit.equals("s") ? "sec" : unit, zone));
    }

    private static TField timed(TTypeKind kind, String unit, String nativeType) {
        int scale = unit.equals("s") ? 0 : unit.equals("ms") ? 3 : 6;
        TField field = plain(kind, nativeType).setScale(scale);
        return scale == 0 ? field : field.setSql_type(field.getSql_type() + "(" + scale + ")");
    }

    /** Shows as its values, which is what a query returns. The last two parts are the key type and an order flag. */
    private static TField dictionary(List<String> parts) {
        String values = String.join(":", parts.subList(0, Math.max(0, parts.size() - 2)));
        return of(values, List.of()).setNative_type("dictionary");
    }

    private static TField fixedSizeList(String details, List<TField> children) {
        int colon = details.lastIndexOf(':');
        Integer dimension = Ints.tryParse(details.substring(colon + 1));
        if (colon < 0 || dimension == null) {
            return unsupported("fixed_size_list");
        }
        List<TField> element = children.isEmpty()
                ? List.of(of(details.substring(0, colon), children)
                        .setId(-1)
                        .setName("item")
                        .setNullable(true))
                : children;
        TField list = array("fixed_size_list", element);
        return list.isSetChildren() ? list.setDimension(dimension) : list;
    }

    private static TField array(String nativeType, List<TField> children) {
        return children.size() == 1
                ? nested(TTypeKind.ARRAY, nativeType, children, TField::getSql_type)
                : unsupported(nativeType);
    }

    private static TField struct(List<TField> members) {
        return nested(TTypeKind.STRUCT, "struct", members, member -> member.getName() + ":" + member.getSql_type());
    }

    private static TField map(List<TField> children) {
        return children.size() == 1 && children.get(0).getChildrenSize() == 2
                ? nested(TTypeKind.MAP, "map", children.get(0).getChildren(), TField::getSql_type)
                : unsupported("map");
    }

    private static TField nested(
            TTypeKind kind, String nativeType, List<TField> children, Function<TField, String> show) {
        if (children.stream().anyMatch(child -> child.getKind() == TTypeKind.UNSUPPORTED)) {
            return unsupported(nativeType);
        }
        TField field = plain(kind, nativeType).setChildren(children);
        return field.setSql_type(
                children.stream().map(show).collect(Collectors.joining(",", field.getSql_type() + "<", ">")));
    }

    private static TField plain(TTypeKind kind, String nativeType) {
        return type(kind, kind.name().toLowerCase(Locale.ROOT), nativeType);
    }

    private static TField type(TTypeKind kind, String sqlType, String nativeType) {
        return new TField().setKind(kind).setSql_type(sqlType).setNative_type(nativeType);
    }
}
