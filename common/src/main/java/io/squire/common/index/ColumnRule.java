package io.squire.common.index;

import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.util.EnumSet;
import java.util.Set;

/** The column types that a family of indexes takes. */
enum ColumnRule {
    ORDERED("an integer, float, double, decimal, text, date, datetime or timestamptz column"),
    DISCRETE("a boolean, integer, text or date column"),
    PLAIN("an integer, float, double, text, date, datetime or timestamptz column"),
    TEXT("a text column"),
    TEXTS("a text column, or a list of texts"),
    LABELS("a list of booleans, integers, text or dates"),
    VECTOR("a fixed-size list of float16, float32 or float64"),
    BITS("a fixed-size list of uint8"),
    VECTORS("a list of fixed-size lists of float32");

    private final String needs;

    ColumnRule(String needs) {
        this.needs = needs;
    }

    String needs() {
        return needs;
    }

    /** The SQL type, with how it is stored where that type alone would seem to fit. */
    static String typeOf(TField field) {
        boolean list = field.getKind() == TTypeKind.ARRAY;
        TField value = list ? field.getChildren().get(0) : field;
        if (isDisguised(value)) {
            return field.getSql_type() + ", stored as " + value.getNative_type();
        }
        return field.getSql_type() + (field.isSetDimension() ? " of fixed size" : "");
    }

    /** These show as a type that they are not stored as. */
    private static boolean isDisguised(TField field) {
        return Set.of("duration", "dictionary", "bfloat16").contains(field.getNative_type());
    }

    boolean accepts(TField field) {
        if (isDisguised(field)) {
            return false;
        }
        TTypeKind kind = field.getKind();
        return switch (this) {
            case ORDERED -> kind == TTypeKind.DECIMAL || PLAIN.accepts(field);
            case DISCRETE -> kind == TTypeKind.BOOLEAN || isCountable(kind);
            case PLAIN ->
                isCountable(kind)
                        || EnumSet.of(TTypeKind.FLOAT, TTypeKind.DOUBLE, TTypeKind.DATETIME, TTypeKind.TIMESTAMPTZ)
                                .contains(kind);
            case TEXT -> kind == TTypeKind.TEXT;
            case TEXTS ->
                TEXT.accepts(
                        kind == TTypeKind.ARRAY && !field.isSetDimension()
                                ? field.getChildren().get(0)
                                : field);
            case LABELS ->
                kind == TTypeKind.ARRAY
                        && !field.isSetDimension()
                        && DISCRETE.accepts(field.getChildren().get(0));
            case VECTOR ->
                kind == TTypeKind.ARRAY
                        && field.isSetDimension()
                        && Set.of("float16", "float32", "float64")
                                .contains(field.getChildren().get(0).getNative_type());
            case BITS -> isVectorOf("uint<8>", field);
            case VECTORS ->
                kind == TTypeKind.ARRAY
                        && !field.isSetDimension()
                        && isVectorOf("float32", field.getChildren().get(0));
        };
    }

    private static boolean isVectorOf(String element, TField field) {
        return field.isSetDimension()
                && field.getChildren().get(0).getNative_type().equals(element);
    }

    private static boolean isCountable(TTypeKind kind) {
        return switch (kind) {
            case TINYINT, SMALLINT, INT, BIGINT, LARGEINT, TEXT, DATE -> true;
            default -> false;
        };
    }
}
