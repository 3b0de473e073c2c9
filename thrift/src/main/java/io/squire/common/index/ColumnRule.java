package io.squire.common.index;

import io.squire.thrift.TField;
import java.util.Set;

/** The column types that a family of indexes takes. */
enum ColumnRule {
    ORDERED("an integer, float, double, decimal, text, date, datetime or timestamptz column"),
    DISCRETE("a boolean, integer, text or date column"),
    VECTOR("a fixed-size list of float16 or float32");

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
        return switch (field.getKind()) {
            case TINYINT, SMALLINT, INT, BIGINT, LARGEINT, TEXT, DATE -> this == ORDERED || this == DISCRETE;
            case FLOAT, DOUBLE, DECIMAL, DATETIME, TIMESTAMPTZ -> this == ORDERED;
            case BOOLEAN -> this == DISCRETE;
            case ARRAY ->
                this == VECTOR
                        && field.isSetDimension()
                        && Set.of("float16", "float32")
                                .contains(field.getChildren().get(0).getNative_type());
            default -> false;
        };
    }
}
