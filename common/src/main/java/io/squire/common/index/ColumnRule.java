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
    VECTOR("a fixed-size list of float16, float32 or float64");

    private final String needs;

    ColumnRule(String needs) {
        this.needs = needs;
    }

    String needs() {
        return needs;
    }

    boolean accepts(TField field) {
        // These print as integers without being stored as such.
        if (Set.of("duration", "dictionary").contains(field.getNative_type())) {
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
        };
    }

    private static boolean isCountable(TTypeKind kind) {
        return switch (kind) {
            case TINYINT, SMALLINT, INT, BIGINT, LARGEINT, TEXT, DATE -> true;
            default -> false;
        };
    }
}
